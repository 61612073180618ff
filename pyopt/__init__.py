"""pyopt reads, optimizes, compiles and runs MLIR. docs/python-api.md says what is public; all else may change.

The names come from `pyopt.api` when one is first used, so that the command can start without them.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyopt.api import *  # noqa: F403
    from pyopt.api import __version__ as __version__
else:

    def __getattr__(name):
        from pyopt.support.loading import LazyModule

        api = LazyModule("pyopt.api", __name__).load()
        globals().update({each: getattr(api, each) for each in api.__all__}, __all__=api.__all__)
        if name not in globals():
            raise AttributeError(f"module 'pyopt' has no attribute '{name}'")
        return globals()[name]

    def __dir__():
        return sorted({*__getattr__("__all__"), *globals()})
