"""Rewrites of the ops on tensors: constants, fusion, reshapes, and where each result goes."""
