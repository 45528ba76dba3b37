"""Likelihood-based fitting: exact, pseudo-likelihood and Monte Carlo estimates."""
