"""The vocabulary of formulas: R's terms and constraints, declared over shared kernels."""
