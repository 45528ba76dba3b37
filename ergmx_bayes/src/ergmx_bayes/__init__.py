"""Bayesian ERGMs: priors, the fitters of posteriors, and their result."""
