"""Writes the project's test files as bytecode, damages that, and feeds it to the reader.

Each input must give a located error, or IR that comes back the same from bytecode and from text. Anything else is
reported, with the input as a Python literal. If mlir-opt-22 is on PATH, it writes some of the files.
"""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fuzz_parser import find_faults, main, seeds

import pyopt
from pyopt.ir.diagnostics import handling_reports

LARGE_NUMBERS = [b"\0" + b"\xff" * 8, b"\0" * 8 + b"\x40", b"\x10\0\0\0\x80", b"\xf8\xff\xff\xff", b"\xfe\xff"]
RELEASES = [b"MLIR%d" % release for release in (16, 17, 19, 21, 24)]
HEADER = 8
"""Damage to the magic number would only make it text."""


def files(paths: list[Path], rng: random.Random) -> Iterator[bytes]:
    """The samples beside the tests of bytecode count many times, since they have the rare attributes."""
    samples = [path for path in paths if path.parent.name == "bytecode"]
    wholes = [chunk for path in samples for chunk in path.read_text().split("// -----")]
    functions = list(seeds(paths))[::2]
    for text in functions + wholes * (1 + len(functions) // (2 * len(wholes) + 1)):
        try:
            yield pyopt.to_bytecode(pyopt.parse(text, allow_unregistered=True), version=min(rng.randrange(10), 6))
        except pyopt.Error:
            continue
    for text in wholes if shutil.which("mlir-opt-22") else ():
        command = ["mlir-opt-22", "-allow-unregistered-dialect", "--emit-bytecode"]
        yield from [subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout] * (
            1 + len(functions) // 50
        )


def damage(original: bytes, rng: random.Random) -> bytes:
    """Most changes keep the length, since any other is caught at the first section."""
    data = bytearray(original.replace(b"MLIR22", rng.choice(RELEASES)) if rng.random() < 0.1 else original)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        at, choice = rng.randrange(HEADER, len(data)), rng.random()
        if choice < 0.35:
            data[at] = 2 * rng.randrange(rng.choice([4, 16, 64])) + 1  # A small number.
        elif choice < 0.6:
            data[at] = (data[at] + rng.choice([-4, -2, 2, 4])) % 256
        elif choice < 0.75:
            data[at] ^= 1 << rng.randrange(8)
        elif choice < 0.96:
            other = rng.randrange(len(data))
            new = rng.choice(LARGE_NUMBERS) if choice < 0.87 else data[other : other + rng.randrange(1, 9)]
            data[at : at + len(new)] = new
        else:
            data[at : at + rng.choice([1, 2, len(data)])] = b"\1"
    return bytes(data)


def exercise(data: bytes) -> bool:
    """Whether the bytecode is valid. Raises if pyopt mishandles it."""
    try:
        module = pyopt.parse(data, allow_unregistered=True)
    except pyopt.Error as error:
        assert error.position is not None, f"no location: {error}"
        return False
    written = pyopt.to_bytecode(module)
    assert pyopt.to_bytecode(pyopt.parse(written, allow_unregistered=True)) == written, "bytecode changed"
    text = str(module)
    assert str(pyopt.parse(text, allow_unregistered=True)) == text or "fused" in text, "text changed"  # It merges them.
    return True


def fuzz(count: int, seed: int, paths: list[Path]) -> tuple[int, dict[str, bytes]]:
    """How many inputs were valid, and the shortest input for each distinct fault."""
    rng = random.Random(seed)
    with handling_reports(lambda _: None):
        corpus = list(files(paths, rng))
    return find_faults((damage(rng.choice(corpus), rng) for _ in range(count)), exercise)


if __name__ == "__main__":
    sys.exit(main(fuzz, __doc__))
