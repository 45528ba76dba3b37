"""Checks for the test suites of plugins."""

from ergmx_authoring.testing import check_constraint, check_distribution, check_proposal, check_term

__all__ = ["check_constraint", "check_distribution", "check_proposal", "check_term"]
