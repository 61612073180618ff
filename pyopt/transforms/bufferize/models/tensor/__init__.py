"""The models of the tensor dialect."""

from pyopt.transforms.bufferize.models.tensor import creation, elements, joining, views

__all__ = ["creation", "elements", "joining", "views"]
