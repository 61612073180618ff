"""Runs a function in a child process. LLVM answers bad input by aborting, which must not end the caller."""

import gc
import os
import pickle
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Generic, NamedTuple, NoReturn, TypeVar

T = TypeVar("T")

_SET_PARENT_DEATH_SIGNAL = 1
_answer: IO[bytes]
"""In a child, the file that its parent reads."""


class CannotIsolate(Exception):
    """No child process can be started. The message says why."""


class Outcome(NamedTuple, Generic[T]):
    """What became of an isolated call."""

    value: T | None  # None if the child ended without an answer
    status: int  # the exit status, or minus the signal that ended the child; 0 if the host program reaped it first
    errors: str  # what the child wrote to its standard error, if that was captured


def isolated(work: Callable[[], T], *, capture_errors: bool = True) -> Outcome[T]:
    """Calls `work`, which must be picklable, in a child. Its result comes back, and its exception is raised here."""
    if os.name != "posix":
        raise CannotIsolate("generating code needs a POSIX system, such as Linux")
    with _scratch_file() as answer, _scratch_file() as errors:
        errors_to = errors.fileno() if capture_errors else None
        child = _fork(work, answer, errors_to)
        status = _spawn(work, answer, errors_to) if child is None else _wait(child)
        errors.seek(0)
        answer.seek(0)
        text = errors.read().decode(errors="replace")
        try:
            value = pickle.load(answer)
        except (EOFError, pickle.UnpicklingError):
            value = None
    if isinstance(value, BaseException):
        raise value
    return Outcome(value, status, text)


def reply(value: object) -> None:
    """Gives the result of the isolated call, for a child that ends before its function returns."""
    pickle.dump(value, _answer)
    _answer.flush()


def _scratch_file() -> IO[bytes]:
    """In memory where that can be, so that no folder need be writable. It never stands in for a closed stream."""
    import fcntl

    with open(os.memfd_create("pyopt"), "w+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile() as file:
        return open(fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 3), "w+b")


def _fork(work: Callable[[], object], answer: IO[bytes], errors: int | None) -> int | None:
    """The child's id, or None if this process cannot fork now. Forking is much quicker than a new interpreter."""
    if not hasattr(os, "fork") or len(sys._current_frames()) > 1:  # Another thread's locks would never be released.
        return None
    parent = os.getpid()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # About idle native threads, such as those of a BLAS.
        try:
            child = os.fork()
        except (OSError, RuntimeError):  # There is no memory for a copy, or the interpreter forbids it.
            return None
    if not child:
        try:
            if errors is not None:
                os.dup2(errors, 2)
            _serve(work, answer, parent)
        finally:
            os._exit(1)
    return child


def _wait(child: int) -> int:
    try:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except ChildProcessError:  # It has ended, and the host ignores SIGCHLD or has a handler that reaps.
        return 0
    except BaseException:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        raise


def _spawn(work: Callable[[], object], answer: IO[bytes], errors: int | None) -> int:
    import subprocess

    with _scratch_file() as request:
        pickle.dump(sys.path, request)
        pickle.dump(work, request)
        request.seek(0)
        script = (
            f"import pickle, sys; request = open({request.fileno()}, 'rb'); sys.path[:] = pickle.load(request);"
            f"from {__name__} import _serve; _serve(pickle.load(request), open({answer.fileno()}, 'wb'), {os.getpid()})"
        )
        command = [sys.executable or "", "-P", "-c", script]
        try:
            child = subprocess.Popen(command, stderr=errors, pass_fds=[request.fileno(), answer.fileno()])
        except OSError as error:
            reason = f"it cannot fork here, nor start sys.executable, {sys.executable!r} ({error.strerror})"
            raise CannotIsolate(f"pyopt runs LLVM in a child process, but {reason}") from None
    try:
        return _wait(child.pid)
    finally:
        child.poll()  # Tells the object that its process is gone.


def _serve(work: Callable[[], object], answer: IO[bytes], parent: int) -> NoReturn:
    """The child's whole life. It leaves without the clean-up that belongs to its parent."""
    global _answer
    gc.disable()  # The finalizers of inherited garbage are the parent's too.
    import ctypes
    import faulthandler
    import resource

    if sys.platform == "linux":  # A program that never ends must not outlive a parent that is killed.
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.SIG_DFL)
    _answer = answer
    try:
        value = work()
    except Exception as error:
        value = error
    reply(value)
    os._exit(0)
