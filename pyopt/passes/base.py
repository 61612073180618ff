"""How a pass and its options are declared."""

import sys
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, overload

from pyopt.define.registry import vet
from pyopt.ir import Operation
from pyopt.ir.diagnostics import Diagnostic, about, emit
from pyopt.ir.locations import Origin

if TYPE_CHECKING:
    from pyopt.passes.manager import PassManager

T = TypeVar("T")


class UsageError(ValueError):
    """A pass, an option or a pipeline is not written as it must be."""


class UsageWarning(UserWarning):
    """Something that was asked for has no effect."""

    def __init__(self, message: str, loc: Origin | None = None) -> None:
        self.diagnostic = Diagnostic(message, loc, "warning")
        super().__init__(str(self.diagnostic) if loc else message)


def warn_unused(message: str, loc: Origin | None = None) -> None:
    """This is about the request and not the IR, so `-verify-diagnostics` does not see it."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pyopt."):
        frame, level = frame.f_back, level + 1
    warnings.warn(UsageWarning(message, loc), stacklevel=level)


class Settings(NamedTuple):
    """What the whole run asks for, as opposed to one pass."""

    optimization: int = 3
    match_upstream: bool = False
    target: str | None = None
    cpu: str | None = None
    features: str | None = None
    threads: int = 1
    vscale: int | None = None
    """For scalable vectors on a target that has none."""
    exact_floats: bool = False
    """Whether every -O level must give the bits that -O0 gives."""
    runtime_checks: bool = False
    """Whether compiled code stops at sizes that disagree and at a failed allocation."""
    explain_loops: bool = False
    """Whether a loop pass says why it leaves a loop alone."""


class Option(Generic[T]):
    """An option of a pass, of its default's type: bool, int, float, str, or a tuple of `item`s.

    In its name `_` is written `-`, and dropped at the end: `name_` declares an option `name`.
    """

    def __init__(
        self, default: T, help: str, choices: Sequence[str] = (), item: type = str, *, least: int | None = None
    ) -> None:
        self.default, self.help, self.choices, self.item, self.least = default, help, choices, item, least

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: Any) -> Self: ...
    @overload
    def __get__(self, instance: "Pass", owner: Any) -> T: ...
    def __get__(self, instance: "Pass | None", owner: Any) -> Any:
        return self if instance is None else instance.values.get(self.name, self.default)

    def parse(self, text: str | None) -> Any:
        """The value for what stood after `=`. Raises ValueError with what was expected."""
        if isinstance(self.default, tuple):
            return tuple(self._scalar(self.item, item.strip()) for item in (text or "").split(",") if item.strip())
        return self._scalar(type(self.default), text)

    def _scalar(self, kind: type, text: str | None) -> Any:
        if kind is bool:
            if (text or "1").lower() not in ("true", "1", "false", "0"):
                raise ValueError("true or false")
            return (text or "1").lower() in ("true", "1")
        if self.choices and text not in self.choices:
            raise ValueError(f"one of {', '.join(self.choices)}")
        try:
            value = kind(text or "")
        except ValueError:
            raise ValueError("a number") from None
        if self.least is not None and not value >= self.least:
            raise ValueError(f"a number from {self.least} on")
        return value


class InertOption(Option[T]):
    """An option of MLIR's pass that pyopt does not act on. A value that would matter gets a warning.

    `reason` says what pyopt does instead, and `harmless` lists the values that ask for just that.
    """

    def __init__(self, default: T, reason: str, harmless: Sequence[T] | None = None) -> None:
        super().__init__(default, f"Has no effect: {reason}")
        self.reason, self.harmless = reason, (default,) if harmless is None else harmless


class Statistic:
    """A count that a pass declares as a member, for `-mlir-pass-statistics`. `combine` makes one count of two."""

    def __init__(self, name: str, help: str, combine: Callable[[int, int], int] = int.__add__) -> None:
        self.name, self.help, self.combine = name, help, combine

    def add(self, step: "Pass", amount: int = 1) -> None:
        for observer in step.manager.observers:
            observer.counted(self, amount)


PASSES: dict[str, type["Pass"]] = {}


class Pass:
    """Subclass this with `name="my-pass"` and a `run`. The docstring's first line is what `--help` shows."""

    name: ClassVar[str]
    options: ClassVar[dict[str, Option[Any]]] = {}
    """By the name that the command line uses."""
    reads_target: ClassVar[bool] = False
    """Whether it asks the settings what to compile for, or how well."""
    rounds_differently: ClassVar[bool] = False
    """Whether it may reorder or fuse float operations, which `--check-passes` then allows."""
    explains_loops: ClassVar[bool] = False
    """Whether it heeds `--explain-loops`."""

    def __init_subclass__(cls, name: str | None = None, aliases: Sequence[str] = ()) -> None:
        own = {key: value for key, value in vars(cls).items() if isinstance(value, Option)}
        cls.options = cls.options | {key.rstrip("_").replace("_", "-"): value for key, value in own.items()}
        if name is not None:
            cls.name = name
            for each in (name, *aliases):
                vet(each, cls)
                PASSES[each] = cls

    def __init__(self, **values: Any) -> None:
        self.values = values
        self.manager: PassManager

    @property
    def settings(self) -> Settings:
        return self.manager.settings

    def can_schedule_on(self, kind: type[Operation]) -> bool:
        """Whether the pass can do its job on such an op. A pipeline that asks for more is refused."""
        return True

    def run(self, op: Operation) -> None:
        """Changes what is inside `op`, usually a module. Raises a located `Error` for input that it cannot take."""
        raise NotImplementedError

    def warn(self, op: Operation, message: str) -> None:
        """Shows a warning at an op, and goes on. MLIR: emitWarning."""
        emit(about(op, Diagnostic(message, op.loc, "warning")))

    def remark(self, op: Operation, message: str) -> None:
        emit(about(op, Diagnostic(message, op.loc, "remark")))

    def run_pipeline(self, op: Operation, pipeline: str) -> None:
        """Runs other passes as steps of this one. Each is verified, printed and timed like any other."""
        self.manager.run_text(op, pipeline)


class ModulePass(Pass):
    """A pass whose work is on the symbols of a module, so that on one function it would do nothing."""

    def can_schedule_on(self, kind: type[Operation]) -> bool:
        return kind.is_symbol_table


class TuningPass(Pass):
    """A step of what -O2 and -O3 do for a target."""

    reads_target = True
    rounds_differently = True
