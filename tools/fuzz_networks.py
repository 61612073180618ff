"""Writes random neural networks, and compares their tuned code with the plain loops of -O0.

Tuned results must be close to those of -O0. With two threads they must not change, and with exact floats they must
have the bits of -O0. The networks also take several other CPUs in turn.

python tools/fuzz_networks.py --count 1000     the networks with seeds from 0 on
python tools/fuzz_networks.py --show 123       the text of one
"""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from fuzz_networks_layers import write_network
from fuzz_networks_writer import DTYPES, Network
from fuzz_programs import load_everything
from fuzz_programs_cpus import CPUS, Call, EmulatorFault, run
from numpy.typing import NDArray

import pyopt
from pyopt.passes.base import Settings
from pyopt.support.isolation import isolated

Results = Sequence[NDArray[Any]]
_TOLERANCES = {"float32": 1e-4, "float64": 1e-11}
"""As a share of the largest element."""


def _in_process(net: Network, **settings: Any) -> Results:
    arguments = [each.copy() for each in net.arguments.values()]
    function = pyopt.jit(net.text, **settings).network
    function(*arguments)  # The second call gets memory that is not fresh.
    results = function(*arguments)
    if any(mine.tobytes() != given.tobytes() for mine, given in zip(arguments, net.arguments.values())):
        raise AssertionError("it writes to an argument")
    return results if isinstance(results, tuple) else [results]


def _on_cpu(net: Network, cpu: str) -> Results | None:
    call = Call("network", [each.view(f"u{each.itemsize}") for each in net.arguments.values()])
    try:
        found = run(pyopt.parse(net.text), [call], CPUS[cpu], Settings(3))
    except EmulatorFault:
        return None
    return found and [bits.view(DTYPES[result.element]) for bits, result in zip(found[0], net.results)]


def _difference(found: Results, expected: Results, is_exact: bool) -> str | None:
    for at, (mine, right) in enumerate(zip(found, expected, strict=True)):
        if mine.shape != right.shape:
            return f"result #{at} has the shape {mine.shape}, not {right.shape}"
        slack = 0 if is_exact else _TOLERANCES.get(right.dtype.name, 0)
        slack *= np.abs(right[np.isfinite(right)]).max(initial=1)
        is_wrong = ~np.isclose(mine, right, 0, slack, equal_nan=True)
        if is_exact:
            is_wrong |= (np.signbit(mine) != np.signbit(right)) & (right == 0)
        if is_wrong.any():
            place = tuple(np.argwhere(is_wrong)[0].tolist())
            return f"result #{at} is {mine[place]} at {place}, not {right[place]}; {is_wrong.sum()} elements differ"
    return None


def _attempt(work: Callable[[], Results | None]) -> Results | str | None:
    """In a child process. A text says how it failed."""

    def guarded() -> tuple[Results | str | None]:
        try:
            return (work(),)
        except Exception as fault:
            return (f"{type(fault).__name__}: {fault}",)

    outcome = isolated(guarded)
    return outcome.value[0] if outcome.value else f"it crashes, with status {outcome.status}"


def findings(seed: int, cpus: Sequence[str]) -> Iterator[str]:
    net = write_network(seed)
    plain, tuned = (_attempt(partial(_in_process, net, optimization=level)) for level in (0, 3))
    rounds, turn = divmod(seed, 4)
    cpu = cpus[(seed // 2) % len(cpus)]
    checks = [("-O0", plain, plain, True), ("-O3", tuned, plain, False)]
    if turn == 0:
        checks.append(("with two threads", _attempt(partial(_in_process, net, threads=2)), tuned, True))
    elif turn == 2:
        exact = partial(_in_process, net, exact_floats=True, threads=1 + rounds % 2)
        checks.append(("with exact floats", _attempt(exact), plain, True))
    else:
        checks.append((f"for {cpu}", _attempt(partial(_on_cpu, net, cpu)), plain, False))
    for stage, found, expected, is_exact in checks:
        if isinstance(found, str):
            yield f"{stage}: {found}"
        elif found and expected and not isinstance(expected, str) and (what := _difference(found, expected, is_exact)):
            yield f"{stage}: {what}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=50, help="how many networks to try")
    parser.add_argument("--start", type=int, default=0, help="the seed of the first")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one network, and stop")
    parser.add_argument("--cpu", action="append", choices=CPUS, help="compile for this CPU, not for each in turn")
    arguments = parser.parse_args()
    if arguments.show is not None:
        print(write_network(arguments.show).text, end="")
        return 0
    gc.set_threshold(200_000)  # IR is many small objects, nearly all alive.
    load_everything()
    count = 0
    for seed in range(arguments.start, arguments.start + arguments.count):
        for finding in findings(seed, arguments.cpu or list(CPUS)):
            count += 1
            print(f"seed {seed} {finding}", flush=True)
    print(f"{arguments.count} compared, {count} findings")
    return int(count > 0)


if __name__ == "__main__":
    sys.exit(main())
