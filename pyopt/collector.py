"""Keeps Python's cycle collector out of the way while pyopt loads."""

import gc


class PausedCollector:
    """For code that makes many objects and no garbage. Searching them would take a twentieth of a small run."""

    def __enter__(self) -> None:
        self.was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *fault: object) -> None:
        if self.was_enabled:
            if not gc.get_freeze_count():  # Ages the objects at once, or the next allocation would search them all.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
