"""What the ops of each dialect do. A module is imported when an op of its dialect first runs."""

from pyopt.interpreter.ops import declared, func, scalars, shapes

__all__ = ["declared", "func", "scalars", "shapes"]  # These serve several dialects.
