"""The ops of tosa, as its specification defines them. Nothing here is shared with their folds or lowerings."""

from pyopt.interpreter.ops.tosa import control, elementwise, layout, products, windows

__all__ = ["control", "elementwise", "layout", "products", "windows"]
