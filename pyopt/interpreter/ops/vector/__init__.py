"""What the ops of vector do."""

from pyopt.interpreter.ops.vector import lanes, memory, reductions

__all__ = ["lanes", "memory", "reductions"]
