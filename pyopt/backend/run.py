"""Compiles a module and runs one of its functions, in a child process so that a crash can be reported."""

import ctypes
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pyopt.backend import scalars
from pyopt.backend.entries import Entry, compile_entries
from pyopt.backend.loader import Library, defines, open_libraries, process
from pyopt.backend.signatures import Signature, signatures
from pyopt.backend.weights import Memory, Weights
from pyopt.ir.diagnostics import Error, suggestion
from pyopt.ir.interned import Type
from pyopt.ir.operation import Operation
from pyopt.passes.base import Settings, warn_unused
from pyopt.passes.child import describe_end, in_child
from pyopt.support.isolation import reply

_STACK_BYTES = 1 << 30  # Programs keep large buffers on the stack. Only the pages that are touched cost memory.
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT, signal.SIGTRAP)
_ON_CRASH = "pyopt.flush_and_raise"
_LINE_BUFFERED = 1
_BUILT_IN = ("runner_utils", "c_runner_utils", "float16_utils")


class _Ending(NamedTuple):
    """How a program ended, other than by a crash."""

    site: int  # the number of the place at which it gave up, or 0
    lost_output: bool


def run(module: Operation, entry: str, shared_libs: Sequence[str], settings: Settings) -> int:
    """Lowers `module`, calls `entry` and prints its scalar results. Returns 0.

    After the output so far, a failed assertion, a crash or a failed write is raised as an `Error`, and a call of `exit`
    with another status as `SystemExit`.
    """
    signature, shared_libs = entry_signature(module, entry), _worth_loading(shared_libs)
    signature.op.attrs.pop("sym_visibility", None)  # Or it might be dropped as unused.
    compiled = compile_entries(module, [entry], settings, open_libraries(shared_libs), [_ON_CRASH])

    if sys.stdout:
        sys.stdout.flush()
    process().fflush(None)
    if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:  # It is inherited, and would discard the exit status.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    work = partial(
        _execute, compiled.code, compiled.weights, compiled.entries[entry], signature.results, list(shared_libs)
    )
    ending, status, _ = in_child(work, capture_errors=False)
    if status == -signal.SIGPIPE:
        raise BrokenPipeError
    if status < 0:
        raise Error(f"the program crashed: it {describe_end(status)}", signature.op.loc)
    if ending and ending.site:
        raise compiled.failures[ending.site - 1]
    if ending and ending.lost_output:
        raise Error("cannot write the program's output to standard output")
    if status:
        raise SystemExit(status)
    return 0


def _worth_loading(paths: Sequence[str]) -> list[str]:
    """Without those of MLIR's own libraries that are not installed. pyopt has the functions of the usual ones."""
    kept = []
    for path in paths:
        own = re.fullmatch(r"(?:lib)?mlir_(\w+)\.(?:so|dylib|dll)[.\d]*", os.path.basename(path))
        if not own or os.path.exists(path):
            kept.append(path)
        elif own[1] not in _BUILT_IN:
            warn_unused(f"the library '{path}' is left out, as there is no such file")
    return kept


def entry_signature(module: Operation, entry: str) -> Signature:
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


def _execute(code: bytes, weights: Weights, entry: str, results: Sequence[Type], shared_libs: list[str]) -> _Ending:
    open_libraries(shared_libs)
    library, libc = Library(code, [entry, _ON_CRASH], data=Memory.holding(weights)), process()
    # Whole lines survive even a stack overflow, which no handler does.
    stdout = ctypes.c_void_p.in_dll(libc, "__stdoutp" if sys.platform == "darwin" else "stdout")
    libc.setvbuf(stdout, None, _LINE_BUFFERED, ctypes.c_size_t(0))
    libc.clearerr(stdout)
    for crash in _CRASHES:
        libc.signal(int(crash), ctypes.c_void_p(library.address(_ON_CRASH)))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    def finish(site: int, text: str) -> _Ending:
        library.stop()
        libc.fputs(text.encode(), stdout)
        libc.fflush(None)
        return _Ending(site, bool(libc.ferror(stdout)))

    on_exit = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: reply(finish(0, "")))
    libc["__cxa_atexit"](on_exit, None, None)

    words = (ctypes.c_int64 * sum(map(scalars.word_count, results)))()
    site = _with_large_stack(partial(Entry(library.address(entry)), words))
    return finish(site, "" if site else _spell_results(results, list(words)))


def _spell_results(types: Sequence[Type], words: list[int]) -> str:
    text = ""
    for type in types:
        count = scalars.word_count(type)
        own, words = words[:count], words[count:]
        if scalars.is_scalar(type):
            text += _spell(scalars.decode(own, type)) + "\n"
    return text


def _with_large_stack(function: Callable[[], int]) -> int:
    """Calls `function` on a thread with a large stack, which the threads that it starts get too."""
    results = []

    def call() -> None:
        _set_usual_stack(_STACK_BYTES)
        results.append(function())

    try:
        threading.stack_size(_STACK_BYTES)
        (thread := threading.Thread(target=call)).start()
    except RuntimeError:  # The address space is limited.
        return function()
    thread.join()
    return results[0]


def _set_usual_stack(size: int) -> None:
    libc, attributes = process(), (ctypes.c_int64 * 16)()
    if defines(libc, "pthread_setattr_default_np"):
        libc.pthread_attr_init(attributes)
        libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(size))
        libc.pthread_setattr_default_np(attributes)
