"""Damages the project's test files and feeds them to the parser, the verifier, the printer and `-canonicalize`.

Each input must give a located error, or IR that prints and reads back the same. Anything else is reported.
"""

import argparse
import random
import re
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import AnyStr

import pyopt
from pyopt.ir.diagnostics import handling_reports

TESTS = Path(__file__).resolve().parents[1] / "test"
TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|[%@#!^][\w.$-]+|[a-zA-Z_][\w.]*(?=<|\W)|\d+(?:\.\d+)?|->|\s+|.', re.DOTALL)
ODD = [
    "0", "1", "-1", "?", "*", "[1]", "9223372036854775807", "-9223372036854775808", "1" * 30, "0x", "1.0e999",
    '""', '"\\', "\0", "\xe9", "i0", "i1", "none", "index", "f32", "ui8", "tensor<*xf32>", "vector<f32>", "memref<f32>",
    "unit", "[]", "{}", "()", "{", "}", "(", ")", "<", ">", ",", ":", "=", "^bb0:", "array<i32>", "array<i64: -1>",
    "affine_map<() -> ()>",
]  # fmt: skip
SECONDS = 20


def kind_of(token: str) -> str:
    if token[0].isalpha():
        return "type" if re.fullmatch(r"(x|[us]?i|b?f)\d.*|index", token) else "op" if "." in token else "word"
    return "number" if token[0].isdigit() else token[0]


def seeds(paths: list[Path]) -> Iterator[str]:
    """Each function of the test files on its own where it can stand so, in custom and in generic form."""
    for path in paths:
        for chunk in path.read_text(errors="replace").split("// -----"):
            chunk = re.sub(r"(?m)^\s*//.*\n", "", chunk)
            aliases = "".join(re.findall(r"(?m)^[#!]\w+ = .*\n", chunk))
            for function in re.findall(r"(?ms)^[\w.\"][^\n]*\{\n.*?^\}[^\n]*\n", chunk):
                used = "".join(line for line in aliases.splitlines(True) if line.split()[0] in function)
                if len(text := used + function) < 3000:
                    yield text
                    with handling_reports(lambda _: None):
                        try:
                            yield pyopt.print_ir(pyopt.parse(text, allow_unregistered=True), generic=True)
                        except pyopt.Error:
                            continue


def damage(tokens: list[str], pools: dict[str, list[str]], rng: random.Random) -> str:
    tokens = list(tokens)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        at = rng.choice([at for at, token in enumerate(tokens) if not token.isspace()] or [0])
        kind, choice = kind_of(tokens[at]), rng.random()
        if choice < 0.35:
            tokens[at] = rng.choice([token for token in tokens if kind_of(token) == kind])
        elif choice < 0.6:
            tokens[at] = rng.choice(pools.get(kind, ODD))
        elif choice < 0.75:
            tokens[at] = rng.choice(ODD)
        elif choice < 0.88:
            tokens[at : at + rng.choice([1, 1, 2, 3, 5, 9])] = [" "]
        elif choice < 0.98:
            tokens[at:at] = tokens[at : at + rng.choice([1, 2, 3, 5, 9])]
        else:
            del tokens[at + 1 :]
    return "".join(tokens)


def exercise(text: str) -> bool:
    """Whether the text is valid. Raises if pyopt mishandles it."""
    try:
        module = pyopt.parse(text, allow_unregistered=True)
    except pyopt.Error as error:
        assert error.position is not None, f"no location: {error}"
        return False
    generic = pyopt.print_ir(module, generic=True)
    assert pyopt.print_ir(pyopt.parse(generic, allow_unregistered=True), generic=True) == generic, (
        "generic form changed"
    )
    custom = str(module)
    assert str(pyopt.parse(custom, allow_unregistered=True)) == custom, "custom form changed"
    pyopt.run_passes(module, "canonicalize,cse")
    return True


def on_alarm(*_: object) -> None:
    raise TimeoutError(f"no answer in {SECONDS} s of CPU time")


def fuzz(count: int, seed: int, paths: list[Path]) -> tuple[int, dict[str, str]]:
    """How many inputs were valid, and the shortest input for each distinct fault."""
    rng = random.Random(seed)
    corpus = [TOKEN.findall(text) for text in seeds(paths)]
    pools: dict[str, list[str]] = {}
    for token in sorted({token for tokens in corpus for token in tokens}):
        pools.setdefault(kind_of(token), []).append(token)
    return find_faults((damage(rng.choice(corpus), pools, rng) for _ in range(count)), exercise)


def find_faults(inputs: Iterable[AnyStr], exercise: Callable[[AnyStr], bool]) -> tuple[int, dict[str, AnyStr]]:
    valid, faults = 0, {}
    signal.signal(signal.SIGVTALRM, on_alarm)
    for text in inputs:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        try:
            with handling_reports(lambda _: None):
                valid += exercise(text)
        except Exception as fault:
            cause = fault.__cause__ or fault
            frame = traceback.extract_tb(cause.__traceback__)[-1]
            message = re.sub(r"\d+|'[^']*'", "_", str(cause))[:120]
            place = f"{Path(frame.filename).parent.name}/{Path(frame.filename).name}:{frame.lineno}"
            key = f"{place} {type(cause).__name__}: {message}"
            faults[key] = min(text, faults.get(key, text), key=len)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return valid, faults


def main(fuzz: Callable[[int, int, list[Path]], tuple[int, dict]], description: str | None) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    valid, faults = fuzz(options.count, options.seed, sorted(TESTS.rglob("*.mlir")))
    for key, text in sorted(faults.items()):
        print(f"=== {key}\n{text}")
    print(f"{options.count} inputs, {valid} of them valid, {len(faults)} distinct faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(fuzz, __doc__))
