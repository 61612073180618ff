"""Interprets a small function before and after a pass. Numbers are bit patterns."""

import pyopt
from pyopt.dialects import func
from pyopt.interpreter import Machine, ProgramError
from pyopt.interpreter.data import first_undefined


def function_of(statement, arguments, result):
    """`statement` defines `%r` from `%a`, `%b` and `%c`."""
    listed = ", ".join(f"%{name}: {type}" for name, type in zip("abc", arguments))
    return f"func.func @f({listed}) -> {result} {{\n{statement}\nreturn %r : {result}\n}}"


def interpreted(text, pipeline=None):
    """A Python function that gives None for poison and for undefined behaviour."""
    module = pyopt.parse(text)
    if pipeline:
        pyopt.run_passes(module, pipeline)
    function = next(each for each in module.find(func.FuncOp) if each.sym_name == "f")

    def call(*arguments):
        try:
            (result,) = Machine().call(function, arguments)
        except ProgramError:
            return None
        return None if first_undefined(result) else result

    call.text = str(module)
    return call


def assert_same(before, after, rows):
    """Where the first is defined."""
    defined = [(row, wanted) for row in rows if (wanted := before(*row)) is not None]
    assert defined
    for row, wanted in defined:
        assert after(*row) == wanted, row
