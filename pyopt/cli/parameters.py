"""How an option of a command is declared, and what its value is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Self

from pyopt.passes.base import UsageError, warn_unused


class Parameter:
    """An option. `names` are its spellings, and perhaps that of its attribute. One without a `metavar` is a flag.

    `implied` is its value if no `=` follows. Whoever repeats one that is `single` most likely wants both values, and is
    warned.
    """

    def __init__(
        self,
        names: str,
        metavar: str | None,
        help: str,
        default: object = None,
        *,
        choices: Sequence[str] = (),
        bounds: tuple[int, int | None] | None = None,
        implied: str | None = None,
        multiple: bool = False,
        single: bool = False,
        hidden: bool = False,
    ) -> None:
        self.names, self.metavar, self.help = names.split(), metavar, help
        self.default, self.choices, self.bounds = () if multiple else default, choices, bounds
        self.implied, self.multiple, self.single, self.hidden = implied, multiple, single, hidden
        self.spellings = [name for name in self.names if name[0] == "-"]
        named = [name for name in self.names if name[0] != "-"] or [max(self.spellings, key=len)]
        self.attribute = named[0].lstrip("-").replace("-", "_")

    def as_hidden(self) -> Self:
        """A copy that `--help` and completion leave out."""
        from copy import copy  # `pyopt` itself starts without it.

        hidden = copy(self)
        hidden.hidden = True
        return hidden

    def read(self, name: str, text: str | None, rest: Iterator[str]) -> object:
        """`text` is what stood after `=`. An option that needs a value and has none there takes the next word."""
        if self.metavar is None:
            if (text or "1").lower() not in ("1", "true", "0", "false"):
                raise UsageError(f"'{name}' takes true or false, not '{text}'")
            return (text or "1").lower() in ("1", "true")
        if self.implied is not None:
            text = text or self.implied
        if text is None and (text := next(rest, None)) is None:
            raise UsageError(f"option '{name}' requires an argument")
        return self._convert(name, text)

    def _convert(self, name: str, text: str) -> object:
        if self.choices and text not in self.choices:
            raise UsageError(f"invalid value for '{name}': '{text}' is not one of {', '.join(self.choices)}")
        if self.bounds is None:
            return text
        try:
            number, (least, most) = int(text), self.bounds
        except ValueError:
            raise UsageError(f"invalid value for '{name}': '{text}' is not a whole number") from None
        if number < least or (most is not None and number > most):
            limits = f"from {least} on" if most is None else f"from {least} to {most}"
            raise UsageError(f"invalid value for '{name}': {number} is not in the range {limits}")
        return number


def flag(name: str, help: str, default: bool = False) -> Parameter:
    return Parameter(f"--{name}", None, help, default)


def choice(name: str, choices: str, help: str) -> Parameter:
    """The first of the `choices`, which have `|` between them, is the default."""
    return Parameter(f"--{name}", choices, help, choices.partition("|")[0], choices=choices.split("|"))


class Arguments(SimpleNamespace):
    """An attribute for each parameter, the input `file`, and in `given` the parameters that were named."""

    def warn_of(self, attributes: str, reason: str) -> None:
        """Says of each of these options, unless it is at its default, that it has no effect."""
        for each in self.given:
            if each.attribute in attributes.split() and getattr(self, each.attribute) != each.default:
                warn_unused(f"'{each.spellings[0]}' has no effect {reason}")
