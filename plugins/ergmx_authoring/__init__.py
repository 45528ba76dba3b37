"""Terms written in Python, their compilation, and the checks that plugins should pass."""
