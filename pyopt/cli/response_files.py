"""`@FILE` on a command line stands for the words in that file. LLVM: response files."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence

from pyopt.passes.base import UsageError

_MOST_FILES = 1000
"""Files may name each other, in a circle too."""


def expand(words: Sequence[str]) -> list[str]:
    """A word stays as it is if there is no such file, as `@main` may, or if it comes after `--`."""
    done: list[str] = []
    waiting, files = list(reversed(words)), 0
    while waiting and waiting[-1] != "--":
        word = waiting.pop()
        if not word.startswith("@") or not os.path.exists(word[1:]):
            done.append(word)
        elif (files := files + 1) > _MOST_FILES:
            raise UsageError(f"'{word}' includes itself, or more than {_MOST_FILES} files of arguments are read")
        else:
            waiting += reversed(_words_in(word[1:]))
    return [*done, *reversed(waiting)]


def _words_in(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
        if "\0" not in text:
            return shlex.split(text.replace("\\\n", ""))
        reason = "it is not text"
    except OSError as fault:
        reason = str(fault.strerror)
    except UnicodeDecodeError:
        reason = "it is not UTF-8 text"
    except ValueError as fault:
        reason = str(fault).lower()
    raise UsageError(f"cannot read arguments from '{path}': {reason}")
