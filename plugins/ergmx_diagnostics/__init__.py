"""Describing networks, and checking, comparing and reporting any fitted model."""
