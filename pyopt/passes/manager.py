"""Runs pipelines, verifying the IR after each pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from pyopt.ir import Error, Operation, verify
from pyopt.ir.diagnostics import InternalError
from pyopt.passes.anchors import children, steps_on, warn_of_idle
from pyopt.passes.base import Pass, Settings, Statistic, UsageError, UsageWarning
from pyopt.passes.pipeline import ANY, Nest, Step, parse_pipeline
from pyopt.passes.releasing import WeightHolders
from pyopt.syntax.printer import PrintOptions

_MANY_OPS = 1500
"""With more ops than this, a pass that is made of steps is verified only as a whole. It may have fifty of them."""


class PassInstrumentation:
    """Is told of each pass that runs, the steps of a larger pass included."""

    examines_steps = True
    """Whether it is there to look into the passes. Then each step is verified, however large the module."""

    def before(self, step: Pass, op: Operation) -> None:
        pass

    def after(self, step: Pass, op: Operation) -> None:
        pass

    def failed(self, step: Pass, op: Operation) -> None:
        pass

    def entered(self, nest: Nest) -> None:
        """The steps of a nest are about to run on one op."""

    def left(self, nest: Nest) -> None:
        pass

    def counted(self, statistic: Statistic, amount: int) -> None:
        """By the pass that is running."""

    def around_stage(self, title: str, op: Operation | None) -> AbstractContextManager[None]:
        """Goes around work that is no pass, and that may change `op`."""
        return nullcontext()


class PassManager:
    def __init__(
        self, settings: Settings | None = None, observers: Sequence[PassInstrumentation] = (), verify_each: bool = True
    ) -> None:
        self.settings, self.observers, self.verify_each = settings or Settings(), observers, verify_each
        self.print_options = PrintOptions()
        """For the passes that print IR."""
        self._depth, self._skips_steps = 0, False
        self._holders = WeightHolders()

    @contextmanager
    def as_default(self) -> Iterator[None]:
        """Lends this manager's observers to `run_pipeline`, through which the back end lowers."""
        token = _default.set(self)
        try:
            yield
        finally:
            _default.reset(token)

    def run_text(self, op: Operation, pipeline: str) -> None:
        self.run(op, steps_on(op, parse_pipeline(pipeline)))

    def run(self, op: Operation, steps: Sequence[Step]) -> None:
        ran: set[int] = set()
        self._run_steps(op, steps, ran)
        warn_of_idle(op, steps, ran)

    def _run_steps(self, op: Operation, steps: Sequence[Step], ran: set[int]) -> None:
        for step in steps:
            if isinstance(step, Pass):
                if step.can_schedule_on(type(op)):  # Only under `any` can it fail to.
                    ran.add(id(step))
                    self._run_pass(op, step)
                continue
            for inner in children(op):
                if inner.name == step.anchor and not inner.is_isolated:
                    raise inner.error("cannot have passes run on it, as it is not isolated from above")
                if inner.is_isolated and step.anchor in (inner.name, ANY):
                    ran.add(id(step))
                    self._run_nest(inner, step, ran)

    def _run_nest(self, op: Operation, nest: Nest, ran: set[int]) -> None:
        for observer in self.observers:
            observer.entered(nest)
        try:
            self._run_steps(op, nest.steps, ran)
        finally:
            for observer in reversed(self.observers):
                observer.left(nest)

    def _run_pass(self, op: Operation, step: Pass) -> None:
        step.manager = self
        for observer in self.observers:
            observer.before(step, op)
        is_step = self._depth > 0
        if is_step:
            self._holders.before_step(op)
        else:
            self._holders = WeightHolders()
        self._depth += 1
        try:
            step.run(op)
            self._holders.release_erased()
            if self.verify_each and not (is_step and self._skips_steps):
                _verify_after(step, op)
                is_examined = any(observer.examines_steps for observer in self.observers)
                self._skips_steps = is_step and not is_examined and len(op.walk()) > _MANY_OPS
        except Exception as fault:
            for observer in reversed(self.observers):
                observer.failed(step, op)
            if isinstance(fault, Error | InternalError | UsageError | UsageWarning | BrokenPipeError):
                raise
            raise InternalError(f"in pass '{step.name}': {type(fault).__name__}: {fault}") from fault
        finally:
            self._depth -= 1
        for observer in reversed(self.observers):
            observer.after(step, op)


_default: ContextVar[PassManager | None] = ContextVar("default_manager", default=None)


def default_observers() -> Sequence[PassInstrumentation]:
    manager = _default.get()
    return manager.observers if manager else ()


def _verify_after(step: Pass, op: Operation) -> None:
    try:
        verify(op)
    except Error as error:
        raise InternalError(f"pass '{step.name}' made invalid IR: {error}") from error


def run_pipeline(op: Operation, pipeline: str, settings: Settings | None = None) -> None:
    outer = _default.get() or PassManager()
    PassManager(settings, outer.observers, outer.verify_each).run_text(op, pipeline)
