"""Loads object code into this process, with LLVM's ORC linker."""

import ctypes
import itertools
import os
import weakref
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

import llvmlite.binding as llvm

from pyopt.backend.features import lacking_features
from pyopt.backend.unit import START, STOP
from pyopt.backend.weights import Memory
from pyopt.ir.diagnostics import Error
from pyopt.passes.target import Target
from pyopt.support.locks import held_across_fork

_serial_numbers = itertools.count()

_llvm_lock = held_across_fork(llvm.ffi.lib._lock._lock)  # llvmlite takes it for each call.


@cache
def process() -> ctypes.CDLL:
    """The symbols that loaded code can use: those of the C library, and of libraries opened for all."""
    for name in ("libm.so.6", "libgcc_s.so.1"):  # The second has the arithmetic of f80 and f128.
        with suppress(OSError):
            ctypes.CDLL(name, os.RTLD_GLOBAL)
    return ctypes.CDLL(None)


def defines(library: ctypes.CDLL, symbol: str) -> bool:
    try:
        library[symbol]
    except (AttributeError, ValueError):
        return False
    return True


def open_libraries(paths: Iterable[str]) -> list[ctypes.CDLL]:
    """Makes the symbols of shared libraries available to the code that is loaded later."""
    try:
        return [ctypes.CDLL(os.path.abspath(path) if os.path.exists(path) else path, os.RTLD_GLOBAL) for path in paths]
    except OSError as error:
        raise Error(f"cannot load a shared library: {error}") from None


def require_runnable(target: Target) -> None:
    """Raises unless this machine can run code for `target`."""
    if not target.is_host:
        raise Error(f"cannot run code for '{target.triple}' on this machine; use --emit=obj")
    if lacking := lacking_features(target, Target.resolve()):
        raise Error(f"cannot run code for CPU '{target.cpu}': this machine lacks {', '.join(lacking)}")


@cache
def _linker() -> llvm.LLJIT:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # JITLink maps an object in one piece. The older linker puts each section anywhere, and aborts if that is too far.
    return llvm.create_lljit_compiler(use_jit_link=True)


@cache
def _failure_key() -> ctypes.c_ulong:
    key = ctypes.c_ulong()
    process().pthread_key_create(ctypes.byref(key), None)
    return key


class Library:
    """Loaded code. It is unloaded with this object, so whoever holds one of its addresses must hold the object too."""

    def __init__(
        self, code: bytes, exports: Iterable[str], imports: Mapping[str, int] | None = None, data: Memory | None = None
    ) -> None:
        builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
        with _llvm_lock:  # Or two threads might each make one.
            linker, failure_key = _linker(), _failure_key()
        builder.import_symbol("pyopt.failure.key", ctypes.addressof(failure_key))
        for name, address in {**(imports or {}), **(data.addresses if data else {})}.items():
            builder.import_symbol(name, address)
        for name in (*exports, START, STOP):
            builder.export_symbol(name)
        try:
            self._tracker = builder.link(linker, f"pyopt{next(_serial_numbers)}")
        except RuntimeError as error:
            raise Error(f"cannot load the compiled code: {error}") from None
        _call(self._tracker[START])
        weakref.finalize(self, _unload, self._tracker, data).atexit = False

    def address(self, name: str) -> int:
        return int(self._tracker[name])

    def stop(self) -> None:
        """Runs the destructors now, for a process that is about to end."""
        _call(self._tracker[STOP])


def _call(address: int) -> None:
    ctypes.CFUNCTYPE(None)(address)()


def _unload(tracker: llvm.ResourceTracker, data: Memory | None) -> None:
    """`data` is only held until now, for the code and its destructors."""
    _call(tracker[STOP])
    tracker.close()
