"""tosa before version 1.0 of its specification, which turned many attributes into operands."""

from pyopt.older.ops.tosa import operands, quantized, repairs

__all__ = ["operands", "quantized", "repairs"]
