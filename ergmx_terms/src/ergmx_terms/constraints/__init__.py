"""Constraints on the sample space, and the proposal that keeps the dyad-dependent ones."""
