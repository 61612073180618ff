"""`--interpret`: calls a function, and prints what `--run` would."""

from __future__ import annotations

import sys

from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.dialects.common.functions import FunctionLike
from pyopt.interpreter.console import Console
from pyopt.interpreter.data import defined, is_number, representation
from pyopt.interpreter.library import print_number
from pyopt.interpreter.machine import Limits, Machine, located
from pyopt.interpreter.plugins import interpretable
from pyopt.ir import Error, Operation
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.symbols import Symbols


def interpret(
    module: Operation,
    entry: str = "main",
    vscale: int = 1,
    max_steps: int | None = None,
    console: Console | None = None,
) -> None:
    """Runs `entry` and prints each scalar that it returns. A fault is raised as an `Error`, after the output so far."""
    function = _entry_function(interpretable(module), entry)
    console = console or Console(lambda text: sys.stdout.buffer.write(text.encode(errors="surrogateescape")))
    try:
        results = Machine(console, vscale, Limits(max_steps) if max_steps else None).call(function)
        for number, (type, datum) in enumerate(zip(map(representation, function.return_types), results)):
            if is_number(type):
                print_number(console, defined(datum, f"result #{number}"), type, "e")
                console.text("\n")
    except UndefinedBehaviorError as fault:
        raise located(fault, function) from None
    finally:
        sys.stdout.flush()


def _entry_function(module: Operation, entry: str) -> FunctionLike:
    table = Symbols().table(module) if module.is_symbol_table else {}
    functions = {name: op for name, op in table.items() if isinstance(op, FunctionLike) and not op.is_declaration}
    if entry not in functions:
        advice = suggestion(entry, functions) or "; name the function to run with -e" * bool(functions)
        raise Error(f"there is no function '@{entry}' with a body to run{advice}", module.loc)
    if functions[entry].argument_types:
        raise Error(f"'@{entry}' cannot be run, because it takes arguments", functions[entry].loc)
    return functions[entry]
