"""How a step says that it cannot take a graph."""

from pyopt.ir import Error


class Unsupported(Error):
    """The message names the cause, and reads well after "pyopt cannot compile this graph: "."""
