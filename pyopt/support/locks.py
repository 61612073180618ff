"""Locks that are safe in a program which both has threads and forks."""

import os
from _thread import RLock  # `threading` is slow to import.


def held_across_fork(lock: RLock) -> RLock:
    """Makes a fork wait for `lock`, so that no child inherits it from a thread which that child lacks."""

    def release() -> None:
        try:  # noqa: SIM105
            lock.release()
        except RuntimeError:  # The fork had begun before the lock was made.
            pass

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=release, after_in_child=release)
    return lock


def new_lock() -> RLock:
    return held_across_fork(RLock())
