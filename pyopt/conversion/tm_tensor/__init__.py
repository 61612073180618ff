"""Lowers tm_tensor: attention to linalg, and the other ops to loops over memrefs."""
