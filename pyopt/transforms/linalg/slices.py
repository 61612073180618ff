"""The patterns on slices that tiling and vectorization use."""

from pyopt.transforms.tensor.bubbling import BUBBLE_UP_SLICES
from pyopt.transforms.tensor.subsets import SLICES_INTO_TRANSFERS, slice_of_slice

__all__ = ["BUBBLE_UP_SLICES", "SLICES_INTO_TRANSFERS", "slice_of_slice"]
