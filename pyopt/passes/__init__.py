"""The pass manager, and the passes by subject."""

from pyopt.passes.base import InertOption, Option, Pass, Settings

__all__ = ["InertOption", "Option", "Pass", "Settings"]
