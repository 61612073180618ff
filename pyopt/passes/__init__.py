"""The pass manager, and the passes by subject."""

from pyopt.passes.base import Option, Pass, Settings

__all__ = ["Option", "Pass", "Settings"]
