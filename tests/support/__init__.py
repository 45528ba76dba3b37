"""Truth from outside the code: R's values, definitions by brute force, and exact enumeration."""
