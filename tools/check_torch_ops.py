"""Runs PyTorch's own operator samples (`op_db`) through `torch.compile(backend="pyopt")`, and compares with eager.

Needs the `torch` extra and `expecttest`. Each outcome is a line of the results file, and a run goes on from what is
there. The exit status is 1 if a sample gave a wrong value or killed its process.

A sample must become one graph, with falling back forbidden. Its results are copied inside that graph, so that a view
is compiled too. Several samples of an op share a graph, and each is tried alone unless they all come out right.
"""

import argparse
import fnmatch
import gc
import json
import os
import random
import re
import signal
import sys
import traceback
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import torch
from torch import Tensor
from torch.testing._internal import common_methods_invocations
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

import pyopt
import pyopt.api

RIGHT, FELL_BACK, NOT_CAPTURED, WRONG, CRASHED = "right", "fell back", "not captured", "wrong", "crashed"
NOT_RUN = "fails in eager"
SECONDS = 300
TOLERANCES = {torch.float16: (1e-2, 1e-3), torch.bfloat16: (4e-2, 1e-2), torch.float64: (1e-9, 1e-10)}
TOLERANCE = 1e-4, 1e-5
"""Relative and absolute."""
UNINITIALIZED = re.compile(r"(new_)?empty.*|resize_|resize_as_")
"""Ops whose values are not specified."""

Outcome = tuple[str, str]
Call = tuple[tuple[Any, ...], dict[str, Any]]


class Sample(NamedTuple):
    number: int
    call: Call

    def copied(self, change: Callable[[Tensor], Tensor] = lambda tensor: tensor) -> Call:
        """With the same strides, as some ops write to their arguments."""

        def copy(tensor: Tensor) -> Tensor:
            if tensor.layout != torch.strided or tensor.is_conj():
                return tensor
            whole = torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage().clone())
            return change(whole).as_strided(tensor.shape, tensor.stride(), tensor.storage_offset()).detach()

        return tree_map_only(Tensor, copy, self.call)

    def __str__(self) -> str:
        return str(tree_map_only(Tensor, lambda x: f"{str(x.dtype)[6:]}{list(x.shape)}", self.call)).replace("'", "")


def chosen_samples(op: Any, options: argparse.Namespace) -> list[Sample]:
    """In a shuffled order, so that the first few are varied, and a larger choice holds a smaller one."""
    generate = (options.reference and op.reference_inputs_func) or op.sample_inputs_func
    for seed in torch.manual_seed, random.seed, np.random.seed:
        seed(0)
    inputs = generate(op, "cpu", options.dtype, False)
    samples = [Sample(at, ((each.input, *each.args), dict(each.kwargs))) for at, each in enumerate(inputs)]
    random.Random(0).shuffle(samples)
    return samples[: options.samples]


def run(op: Any, calls: Sequence[Call], compile: Callable[..., Any] = lambda function: function) -> list[Any]:
    """For each call, its results and then its arguments as they are afterwards."""

    def call_all(calls: Sequence[Call]) -> list[Any]:
        return [tree_map_only(Tensor, torch.clone, op.op(*arguments, **named)) for arguments, named in calls]

    torch.default_generator.manual_seed(0)
    return [tree_leaves(pair) for pair in zip(compile(call_all)(calls), calls)]


def difference(op: Any, sample: Sample, found: list[Any], expected: list[Any]) -> str | None:
    """A float beyond the tolerance is still right if it is within that of the value in float64."""
    if len(found) != len(expected):
        return "the number of results differs"
    for at, (value, right) in enumerate(zip(found, expected)):
        if not isinstance(right, Tensor):
            if isinstance(right, int | float) and value != right and right == right:
                return f"result {at} is {value}, not {right}"
            continue
        if (value.dtype, value.shape) != (right.dtype, right.shape):
            return f"result {at} is {value.dtype}{list(value.shape)}, not {right.dtype}{list(right.shape)}"
        if UNINITIALIZED.fullmatch(op.name):
            continue
        value, right = value.to_dense(), right.to_dense()
        is_good = is_close(value, right)
        if not is_good.all() and right.is_floating_point() and (exact := in_doubles(op, sample, right.dtype)):
            is_good |= is_close(value, exact[at].to(right.dtype))
        if not is_good.all():
            first = f"{value[~is_good][0].item()}, not {right[~is_good][0].item()}"
            return f"result {at} differs in {int((~is_good).sum())} of {right.numel()}: {first}"
    return None


def is_close(value: Tensor, right: Tensor) -> Tensor:
    if not (right.is_floating_point() or right.is_complex()):
        return value == right
    wide = torch.complex128 if right.is_complex() else torch.float64
    return torch.isclose(value.to(wide), right.to(wide), *TOLERANCES.get(right.dtype, TOLERANCE), equal_nan=True)


def in_doubles(op: Any, sample: Sample, dtype: torch.dtype) -> list[Any] | None:
    try:
        return run(op, [sample.copied(lambda x: x.double() if x.dtype is dtype else x)])[0]
    except Exception:
        return None


def judge(op: Any, samples: Sequence[Sample], options: argparse.Namespace) -> Outcome:
    """The first fault among some samples, in one graph."""
    try:
        expected = run(op, [sample.copied() for sample in samples])
    except Exception as failure:
        return NOT_RUN, type(failure).__name__
    if not all(any(isinstance(each, Tensor) for each in tree_leaves(results(op, sample))) for sample in samples):
        return NOT_CAPTURED, "it gives no tensor"
    torch._dynamo.reset_code_caches()
    compile = torch.compile(backend="pyopt", fullgraph=True, dynamic=options.dynamic, options={"fallback": False})
    try:
        with mock.patch.object(pyopt.api, "jit", wraps=pyopt.api.jit) as jit:
            found = run(op, [sample.copied() for sample in samples], compile)
    except torch._dynamo.exc.BackendCompilerFailed as failure:
        if options.verbose > 1:
            traceback.print_exc()
        return FELL_BACK, first_line(failure.inner_exception).rpartition("compile this graph: ")[2]
    except Exception as failure:
        if jit.called:
            return WRONG, f"it raises {type(failure).__name__}: {first_line(failure)}"
        return NOT_CAPTURED, first_line(failure)
    for each in zip(samples, found, expected):
        if fault := difference(op, *each):
            return WRONG, fault
    return (RIGHT, "") if jit.called else (NOT_CAPTURED, "no graph reached pyopt")


def results(op: Any, sample: Sample) -> Any:
    arguments, named = sample.copied()
    return op.op(*arguments, **named)


def first_line(failure: BaseException) -> str:
    return str(failure).strip().partition("\n")[0][:300]


class Results:
    """The file. A later line for a sample replaces an earlier one."""

    def __init__(self, path: Path) -> None:
        self.path, self.read = path, 0
        self.by_op: dict[str, dict[int, Outcome]] = defaultdict(dict)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self.refresh()

    def refresh(self) -> None:
        with self.path.open() as file:
            file.seek(self.read)
            for op, number, kind, detail in map(json.loads, file.readlines()):
                self.by_op[op][number] = kind, detail
            self.read = file.tell()

    def add(self, op: str, samples: Sequence[Sample], outcome: Outcome) -> None:
        with self.path.open("a") as file:
            file.writelines(json.dumps([op, sample.number, *outcome]) + "\n" for sample in samples)


def in_child(work: Callable[[], None]) -> str | None:
    """How the child was killed, if it was."""
    sys.stdout.flush()
    if not (child := os.fork()):
        try:
            work()
            sys.stdout.flush()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return None if status == 0 else signal.strsignal(-status) if status < 0 else f"status {status}"


def check_op(op: Any, log: Results, options: argparse.Namespace) -> None:
    known, name = log.by_op[op.full_name], op.full_name
    samples = chosen_samples(op, options)
    pending = [each for each in samples if each.number not in known or known[each.number][0] in options.again]

    def check(group: Sequence[Sample]) -> None:
        signal.alarm(SECONDS)
        outcome = judge(op, group, options)
        if outcome[0] == RIGHT or len(group) == 1:
            log.add(name, group, outcome)
            if outcome[0] == WRONG or (options.verbose and outcome[0] != RIGHT):
                print(f"{name} #{group[0].number} {outcome[0]}: {outcome[1]}\n    {group[0]}"[:600], flush=True)
        else:
            for sample in group:
                check([sample])

    def check_all() -> None:
        for at in range(0, len(pending), options.together):
            check(pending[at : at + options.together])

    if pending and in_child(check_all):
        for sample in pending:
            if ending := in_child(lambda sample=sample: check([sample])):
                log.add(name, [sample], (CRASHED, ending))
                print(f"{name} #{sample.number} {CRASHED}: {ending}\n    {sample}"[:600], flush=True)


def warm_up() -> None:
    """What the children would each import and cache."""

    def model(x: Tensor) -> Any:
        return torch.conv1d(x, x).softmax(-1) @ x[:, :1].sin().cumsum(-1).sort().values

    torch.compile(model, backend="pyopt")(torch.ones(4, 4, 8))
    gc.freeze()


def report(ops: Sequence[Any], log: Results, verbose: int) -> bool:
    """Whether no sample is wrong or crashed."""
    outcomes = [(op.full_name, *outcome) for op in ops for outcome in log.by_op[op.full_name].values()]
    counts = Counter(kind for _, kind, _ in outcomes)
    causes: dict[Outcome, list[str]] = defaultdict(list)
    for name, kind, detail in outcomes:
        causes[kind, re.sub(r"\b\d+\b", "N", detail)].append(name)
    for (kind, cause), names in sorted(causes.items(), key=lambda item: (item[0][0], -len(item[1]))):
        if kind in (WRONG, CRASHED) or (verbose and kind != RIGHT):
            print(f"{len(names):5} {kind}: {cause}  [{' '.join(dict.fromkeys(names))}]")
    for kind in (RIGHT, FELL_BACK, NOT_CAPTURED, NOT_RUN, WRONG, CRASHED):
        print(f"{counts[kind]:6} {counts[kind] / max(len(outcomes), 1):6.1%} {kind}")
    kinds = [{kind for kind, _ in log.by_op[op.full_name].values()} for op in ops]
    whole, some = sum(each == {RIGHT} for each in kinds), sum(RIGHT in each for each in kinds)
    print(f"{len(outcomes)} samples of {sum(map(bool, kinds))} ops; all compile for {whole} ops, and some for {some}")
    return not (counts[WRONG] or counts[CRASHED])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("ops", nargs="*", default=["*"], help="names or patterns, such as 'nn.functional.*pool*'")
    add("--results", type=Path, default=Path("build/torch-ops.jsonl"), help="use one for each kind of samples")
    add("--samples", type=int, help="at most so many of each op; 0 only reports")
    add("--together", type=int, default=8, help="how many samples share a graph")
    add("--again", action="append", default=[], choices=[RIGHT, FELL_BACK, NOT_CAPTURED, WRONG, CRASHED])
    add("--dtype", type=lambda name: getattr(torch, name), default=torch.float32)
    add("--reference", action="store_true", help="the larger set, with infinities, NaNs and odd strides")
    add("--dynamic", action="store_true", help="compile for symbolic sizes")
    add("-v", "--verbose", action="count", default=0, help="show why samples do not compile")
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    torch.set_num_threads(1)  # A child could not use the threads of its parent.
    torch.set_grad_enabled(False)
    # `run` sets the seed itself, as PyTorch cannot capture this wrapper.
    common_methods_invocations.wrapper_set_seed = lambda op, *arguments, **named: op(*arguments, **named)
    ops = [op for op in op_db if any(fnmatch.fnmatchcase(op.full_name, pattern) for pattern in options.ops)]
    ops = [op for op in ops if op.supports_dtype(options.dtype, "cpu")]
    if not ops:
        parser.error("no op has such a name and that dtype")
    log = Results(options.results)
    if options.samples != 0:
        warm_up()
        for op in ops:
            check_op(op, log, options)
        log.refresh()
    return 0 if report(ops, log, options.verbose) else 1


if __name__ == "__main__":
    sys.exit(main())
