"""Damages and cuts short the project's test files, and asks of them all that an editor asks of `pyopt-lsp`.

It must find an error just where `pyopt` does, answer every request, and rename without changing the IR.
"""

import argparse
import random
import sys
import traceback
from pathlib import Path

from fuzz_parser import TESTS, TOKEN, damage, kind_of, seeds

import pyopt
from pyopt.ir.diagnostics import handling_reports
from pyopt.ir.limits import DEEP_RECURSION
from pyopt.lsp import completion, hover, outline, renaming
from pyopt.lsp.reading import File
from pyopt.lsp.text import Text

FRESH = "fresh_name"


def generic_form(text: str) -> str | None:
    try:
        with handling_reports(lambda _: None):
            return pyopt.print_ir(pyopt.parse(text, allow_unregistered=True), generic=True)
    except pyopt.Error:
        return None


def edit(tokens: list[str], pools: dict[str, list[str]], rng: random.Random) -> str:
    """As a person's typing leaves it: cut short, with half a line, without a line, or with wrong tokens."""
    text, choice = "".join(tokens), rng.random()
    at = rng.randrange(len(text))
    if choice < 0.1:
        return text
    if choice < 0.25:
        return text[:at]
    if choice < 0.45:
        return text[:at] + text[text.find("\n", at) :]
    if choice < 0.55:
        return text[: text.rfind("\n", 0, at) + 1] + text[text.find("\n", at) + 1 :]
    return damage(tokens, pools, rng)


def exercise(text: str, rng: random.Random) -> None:
    file = File(Text(text).readable, True, lambda: None)
    (piece,) = file.pieces
    names, before = piece.names, generic_form(text)
    assert (before is None) == (piece.errors > 0), "the verdict is not that of pyopt"
    for problem in piece.problems:
        assert 0 <= problem.span.start <= problem.span.end <= len(text), "a problem is outside the text"
        assert "internal error" not in problem.message, problem.message
    for entry in outline.outline(names, piece.spans):
        assert entry.whole.start <= entry.title.start <= entry.title.end <= entry.whole.end, "a title is misplaced"
    for offset in [rng.randrange(len(text) + 1) for _ in range(5)]:
        hover.hover(names, offset)
    for mention in rng.sample(names.mentions, min(2, len(names.mentions))):
        completion.complete(piece.text, mention.start + 1, lambda: (0, names))
    if names.definitions:
        mention = rng.choice(list(names.definitions))
        try:
            renamed = renaming.applied(text, renaming.rename(file, piece, mention.start, FRESH))
        except renaming.Refusal:
            assert before is None, f"{mention.text[0]} cannot get a fresh name"
            return
        if before is not None and mention.text[0] in "%^":
            assert generic_form(renamed) == before, "renaming has changed the IR"


def fuzz(count: int, seed: int, paths: list[Path]) -> dict[str, str]:
    """The shortest input for each distinct fault."""
    rng = random.Random(seed)
    corpus = [TOKEN.findall(text) for text in seeds(paths)]
    pools: dict[str, list[str]] = {}
    for token in sorted({token for tokens in corpus for token in tokens}):
        pools.setdefault(kind_of(token), []).append(token)
    faults: dict[str, str] = {}
    for _ in range(count):
        text = edit(rng.choice(corpus), pools, rng)
        try:
            with DEEP_RECURSION:
                exercise(text, rng)
        except Exception as fault:
            frame = traceback.extract_tb(fault.__traceback__)[-1]
            key = f"{Path(frame.filename).name}:{frame.lineno} {type(fault).__name__}: {str(fault)[:80]}"
            faults[key] = min(text, faults.get(key, text), key=len)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    faults = fuzz(options.count, options.seed, sorted(TESTS.rglob("*.mlir")))
    for key, text in sorted(faults.items()):
        print(f"=== {key}\n{text}")
    print(f"{options.count} inputs, {len(faults)} distinct faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
