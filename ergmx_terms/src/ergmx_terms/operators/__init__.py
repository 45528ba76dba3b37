"""Operators, which take other terms, anyone's, as their arguments."""
