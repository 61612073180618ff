"""The builtin dialect: the module, and the cast that stands between two halves of a conversion."""

from pyopt.dialects.builtin.ops import ModuleOp, UnrealizedConversionCastOp

__all__ = ["ModuleOp", "UnrealizedConversionCastOp"]
