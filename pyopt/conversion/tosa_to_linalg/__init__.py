"""Lowers the ops of tosa that compute to linalg on tensors."""
