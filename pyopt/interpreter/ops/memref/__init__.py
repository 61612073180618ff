"""What the ops of memref do."""

from pyopt.interpreter.ops.memref import access, views

__all__ = ["access", "views"]
