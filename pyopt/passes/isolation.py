"""Runs a function in a child process. LLVM answers bad input by aborting, which must not end the caller."""

import os
import pickle
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from typing import IO, Generic, NamedTuple, TypeVar

T = TypeVar("T")

_SET_PARENT_DEATH_SIGNAL = 1


class Outcome(NamedTuple, Generic[T]):
    """What became of an isolated call."""

    value: T | None  # None if the child died
    status: int  # the exit status, or minus the signal that ended the child
    errors: str  # what the child wrote to its standard error, if that was captured


def isolated(work: Callable[[], T], *, capture_errors: bool = True) -> Outcome[T]:
    """Calls `work`, which must be picklable, in a child. Its result comes back, and its exception is raised here."""
    with _scratch_file() as answer, _scratch_file() as errors:
        # Forking is much quicker than a new interpreter, but a lock that another thread holds would never be released.
        start = _fork if threading.active_count() == 1 else _spawn
        status = start(work, answer, errors.fileno() if capture_errors else 2)
        errors.seek(0)
        answer.seek(0)
        text = errors.read().decode(errors="replace")
        if status or not os.fstat(answer.fileno()).st_size:
            return Outcome(None, status, text)
        value = pickle.load(answer)
    if isinstance(value, BaseException):
        raise value
    return Outcome(value, 0, text)


def _scratch_file() -> IO[bytes]:
    """In memory where that can be, so that no folder need be writable."""
    return open(os.memfd_create("pyopt"), "w+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile()


def _fork(work: Callable[[], object], answer: IO[bytes], errors: int) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # About idle native threads, such as those of a BLAS.
        child = os.fork()
    if not child:
        try:
            os.dup2(errors, 2)
            _serve(work, answer)
        finally:
            os._exit(1)
    try:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except BaseException:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        raise


def _spawn(work: Callable[[], object], answer: IO[bytes], errors: int) -> int:
    import subprocess

    script = (
        "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer);"
        f"from {__name__} import _serve; _serve(pickle.load(sys.stdin.buffer), open({answer.fileno()}, 'wb'))"
    )
    request = pickle.dumps(sys.path) + pickle.dumps(work)
    command = [sys.executable, "-P", "-c", script]
    return subprocess.run(command, input=request, stderr=errors, pass_fds=[answer.fileno()]).returncode


def _serve(work: Callable[[], object], answer: IO[bytes]) -> None:
    """The child's whole life. It leaves without the clean-up that belongs to its parent."""
    import ctypes
    import faulthandler
    import resource

    if sys.platform == "linux":  # A program that never ends must not outlive a parent that is killed.
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL))
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        value = work()
    except Exception as error:
        value = error
    pickle.dump(value, answer)
    answer.flush()
    os._exit(0)
