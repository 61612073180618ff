"""Lowers the memref dialect. The lowerings are in a module for each subject."""

from pyopt.passes.to_llvm import memref_access, memref_allocation, memref_views

__all__ = ["memref_access", "memref_allocation", "memref_views"]
