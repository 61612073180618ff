"""CPython before 3.11.5, as in Debian 12, loses its place when a trip of `(?:...)*+` fails. `(?>...)*+` is safe."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?[:>])?|\)(?:[*+?]\+)?")


def unsafe_groups(line):
    """Where each starts."""
    opened = []
    for piece in PIECE.finditer(line):
        if piece[0][0] == "(":
            opened.append(piece)
        elif piece[0][0] == ")" and opened and (start := opened.pop())[0] != "(?>" and piece[0] != ")":
            yield start.start()


def test_the_search_finds_one():
    assert list(unsafe_groups(r"(?>a[(]\()*+ (?:b(c)*)++ (?:d)*")) == [13]


def test_each_possessive_group_is_atomic():
    files = [*ROOT.glob("pyopt/**/*.py"), *ROOT.glob("grammar/*.lark")]
    assert [line for file in files for line in file.read_text().splitlines() if list(unsafe_groups(line))] == []
