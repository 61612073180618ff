"""Python's recursion limit belongs to the host program, so pyopt raises it only while it works."""

import sys

from pyopt.support.locks import new_lock

_lock = new_lock()


class RecursionRoom:
    """Within `with`, calls may nest `frames` deep. The limit is one for all threads, so the last to leave resets it."""

    _users = _hosts_limit = _own_limit = 0

    def __init__(self, frames: int) -> None:
        self.frames = frames

    def __enter__(self) -> None:
        with _lock:
            limit = sys.getrecursionlimit()
            if not RecursionRoom._users or limit != RecursionRoom._own_limit:
                RecursionRoom._hosts_limit = limit
            RecursionRoom._users += 1
            RecursionRoom._own_limit = max(limit, self.frames)
            sys.setrecursionlimit(RecursionRoom._own_limit)

    def __exit__(self, *fault: object) -> None:
        with _lock:
            RecursionRoom._users -= 1
            if not RecursionRoom._users and sys.getrecursionlimit() == RecursionRoom._own_limit:
                sys.setrecursionlimit(RecursionRoom._hosts_limit)
