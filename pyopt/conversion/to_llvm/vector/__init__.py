"""vector to llvm."""

from pyopt.conversion.to_llvm.vector import lanes, memory, printing, reductions

__all__ = ["lanes", "memory", "printing", "reductions"]
