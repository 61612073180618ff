"""`-verify-roundtrip`: writes the input in each form, reads that, and compares."""

from collections.abc import Callable

from pyopt.bytecode import bytecode_chunks
from pyopt.bytecode.writer import as_stored
from pyopt.ir import Error, Operation
from pyopt.ir.diagnostics import InternalError, advise, handling_reports
from pyopt.ir.locations import Source
from pyopt.older.reading import ReadOptions, read_module
from pyopt.syntax.inputs import input_of
from pyopt.syntax.printer import PrintOptions, print_chunks

_NAME = "<round trip>"


def verify_round_trip(module: Operation, options: ReadOptions) -> None:
    def check(form: str, source: Source, spell: Callable[[Operation], str], expected: str) -> None:
        try:
            with handling_reports(lambda _: None):  # The first reading has given its warnings.
                again = read_module(source, options.replace_fields(older_syntax="refuse")).module
        except Error as error:
            raise InternalError(f"{form} cannot be read back: {error}") from error
        if spell(again) != expected:
            raise Error(f"writing {form} and reading it again changes the IR", module.loc)

    # Custom forms drop what makes no difference, such as an unused dimension, so they need only print the same.
    for form, spell in ("the custom form", _custom), ("the generic form", _generic):
        text = spell(module)
        check(form, Source(text, _NAME), spell, text)
    try:
        written = b"".join(bytecode_chunks(module))
    except Error as error:
        advise(f"only the text makes the round trip, since {error.message}", error.loc)
    else:
        check("bytecode", input_of(written, _NAME), _generic, _generic(as_stored(module)))


def _custom(op: Operation) -> str:
    return "".join(print_chunks(op, PrintOptions()))


def _generic(op: Operation) -> str:
    return "".join(print_chunks(op, PrintOptions(generic=True)))
