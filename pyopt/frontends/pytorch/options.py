"""What `torch.compile(..., options={...})` may say."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch

from pyopt import api
from pyopt.backend.jit import CompiledModule
from pyopt.dialects.builtin import ModuleOp
from pyopt.ir.diagnostics import suggestion


class Options(NamedTuple):
    fallback: bool = True
    freeze: bool = False
    exact_floats: bool = False
    threads: int | None = None
    cache: str | os.PathLike[str] | None = None

    @staticmethod
    def of(given: Mapping[str, Any]) -> "Options":
        """Raises at once for a wrong one, which would otherwise look like a graph that cannot be compiled."""
        for name, value in given.items():
            if name not in Options._fields:
                known = suggestion(str(name), Options._fields) or f"; it has {', '.join(Options._fields)}"
                raise ValueError(f"the pyopt back end has no option {name!r}{known}")
            if name == "threads":
                is_right, wanted = type(value) is int and 1 <= value <= 1024, "a whole number from 1 to 1024"
            elif name == "cache":
                is_right, wanted = isinstance(value, str | os.PathLike) and value != "", "the path of a folder"
            else:
                is_right, wanted = isinstance(value, bool), "True or False"
            if not is_right and value is not Options._field_defaults[name]:
                raise ValueError(f"the pyopt back end's option '{name}' must be {wanted}, not {value!r}")
        return Options(**given)

    def jit(self, module: ModuleOp) -> CompiledModule:
        threads = self.threads or torch.get_num_threads()  # PyTorch compiles again when that changes.
        return api.jit(module, threads=threads, exact_floats=self.exact_floats, cache=self.cache)
