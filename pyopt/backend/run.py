"""Compiles a module and runs one of its functions, in a child process so that a crash can be reported."""

import ctypes
import signal
import sys
import threading
from collections.abc import Sequence
from functools import partial

from pyopt.backend import scalars
from pyopt.backend.codegen import describe_end
from pyopt.backend.entries import Entry, compile_entries
from pyopt.backend.loader import Library, open_libraries, process
from pyopt.backend.signatures import Signature, signatures
from pyopt.ir.diagnostics import Error, suggestion
from pyopt.ir.operation import Operation
from pyopt.passes.base import Settings
from pyopt.passes.isolation import isolated

_STACK_BYTES = 1 << 30  # Programs keep large buffers on the stack. Only the pages that are touched cost memory.
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT, signal.SIGTRAP)
_ON_CRASH = "pyopt.flush_and_raise"
_LINE_BUFFERED = 1


def run(module: Operation, entry: str, shared_libs: Sequence[str], settings: Settings) -> int:
    """Lowers `module`, calls `entry` and prints its scalar results. Returns the exit status.

    A failed assertion or a crash is raised as an `Error`, after the output so far.
    """
    signature = _entry_signature(module, entry)
    signature.op.attrs.pop("sym_visibility", None)  # Or it might be dropped as unused.
    compiled = compile_entries(module, [entry], settings, open_libraries(shared_libs), [_ON_CRASH])
    counts = [scalars.word_count(type) for type in signature.results]

    sys.stdout.flush()
    process().fflush(None)
    work = partial(_execute, compiled.code, compiled.entries[entry], sum(counts), list(shared_libs))
    outcome = isolated(work, capture_errors=False)
    if outcome.value is None:
        if outcome.status >= 0:  # The program called `exit`.
            return outcome.status
        if outcome.status == -signal.SIGPIPE:
            raise BrokenPipeError
        raise Error(f"the program crashed: it {describe_end(outcome.status)}", signature.op.loc)
    site, *words = outcome.value
    if site:
        raise compiled.failures[site - 1]
    for type, count in zip(signature.results, counts):
        own, words = words[:count], words[count:]
        if scalars.is_scalar(type):
            print(_spell(scalars.decode(own, type)))
    return 0


def _entry_signature(module: Operation, entry: str) -> Signature:
    functions = signatures(module)
    if entry not in functions:
        advice = suggestion(entry, functions) or "; name the function to run with -e" * bool(functions)
        raise Error(f"there is no function '@{entry}' with a body to run{advice}", module.loc)
    if functions[entry].inputs:
        raise Error(f"'@{entry}' cannot be run, because it takes arguments", functions[entry].op.loc)
    return functions[entry]


def _spell(value: scalars.Scalar) -> str:
    if isinstance(value, complex):
        return f"({value.real:e},{value.imag:e})"
    return f"{value:e}" if isinstance(value, float) else str(int(value))


def _execute(code: bytes, entry: str, word_count: int, shared_libs: list[str]) -> list[int]:
    """What the entry returns, then the words of the results."""
    open_libraries(shared_libs)
    library, libc = Library(code, [entry, _ON_CRASH]), process()
    # Whole lines survive even a stack overflow, which no handler does.
    stdout = ctypes.c_void_p.in_dll(libc, "__stdoutp" if sys.platform == "darwin" else "stdout")
    libc.setvbuf(stdout, None, _LINE_BUFFERED, ctypes.c_size_t(0))
    for crash in _CRASHES:
        libc.signal(int(crash), ctypes.c_void_p(library.address(_ON_CRASH)))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    words = (ctypes.c_int64 * (1 + word_count))()

    def call() -> None:
        words[0] = Entry(library.address(entry))(ctypes.addressof(words) + 8)

    try:
        threading.stack_size(_STACK_BYTES)
        (thread := threading.Thread(target=call)).start()
    except RuntimeError:  # The address space is limited.
        call()
    else:
        thread.join()
    library.stop()
    libc.fflush(None)
    return list(words)
