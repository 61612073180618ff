"""Passes on the memref dialect."""
