"""memref to llvm."""

from pyopt.conversion.to_llvm.memref import access, allocation, views

__all__ = ["access", "allocation", "views"]
