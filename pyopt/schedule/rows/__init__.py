"""Chains of ops on tensors that work row by row, such as a softmax, a norm or attention."""
