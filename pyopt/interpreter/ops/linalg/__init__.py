"""What the ops of linalg do."""

from pyopt.interpreter.ops.linalg import structured, views

__all__ = ["structured", "views"]
