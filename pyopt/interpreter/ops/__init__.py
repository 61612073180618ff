"""What the ops of each dialect do. A module is imported when an op of its dialect first runs."""

from pyopt.interpreter.ops import scalars, shapes

__all__ = ["scalars", "shapes"]  # These serve several dialects.
