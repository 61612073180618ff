"""Ops that slide a window over an image: their layout, and kernels that do no needless work."""
