"""The func dialect: functions and calls."""

from pyopt.dialects.func.ops import CallIndirectOp, CallOp, ConstantOp, FuncOp, ReturnOp, materialize_constant

__all__ = ["CallIndirectOp", "CallOp", "ConstantOp", "FuncOp", "ReturnOp", "materialize_constant"]
