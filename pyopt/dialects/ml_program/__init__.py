"""The globals of the ml_program dialect, in which exported models keep weights and state."""

from pyopt.dialects.ml_program.ops import ExternAttr, GlobalLoadConstOp, GlobalLoadOp, GlobalOp, GlobalStoreOp

__all__ = ["ExternAttr", "GlobalLoadConstOp", "GlobalLoadOp", "GlobalOp", "GlobalStoreOp"]
