"""The ops of tosa, as its specification defines them. Their folds and lowerings are checked against this."""

from pyopt.interpreter.ops.tosa import control, elementwise, layout, products, windows

__all__ = ["control", "elementwise", "layout", "products", "windows"]
