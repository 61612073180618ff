"""The models of the tensor dialect."""

from pyopt.transforms.bufferize.models.tensor import creation, elements, views

__all__ = ["creation", "elements", "views"]
