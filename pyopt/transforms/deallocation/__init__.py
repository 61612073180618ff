"""Frees buffers by their ownership, as MLIR does."""
