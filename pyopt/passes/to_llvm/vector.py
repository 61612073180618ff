"""Lowers the vector dialect's ops on single rows. `pyopt.passes.vector.lower` brings all others to that form."""

from __future__ import annotations

from pyopt.passes.to_llvm import vector_lanes, vector_memory, vector_print, vector_reductions

__all__ = ["vector_lanes", "vector_memory", "vector_print", "vector_reductions"]
