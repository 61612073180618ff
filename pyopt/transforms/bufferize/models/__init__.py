"""The models, a module for each dialect. Those that go by an interface serve any dialect, so they are always loaded."""

from pyopt.transforms.bufferize.models import branches, declared, functions, regions

__all__ = ["branches", "declared", "functions", "regions"]
