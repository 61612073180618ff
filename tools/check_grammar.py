"""Has stock Lark build the whole grammar and parse the given files with it.

pyopt builds a table for each op, so it cannot see a conflict between two of them. This can.
"""

import sys
from pathlib import Path

import lark

import pyopt
import pyopt.dialects  # It registers them.
from pyopt.syntax.whole_grammar import whole_grammar


def main(paths: list[str]) -> int:
    parser = lark.Lark(whole_grammar(), parser="lalr", start="file")
    passed = failed = 0
    for path in paths:
        for chunk in Path(path).read_text(errors="replace").split("// -----"):
            try:
                printed = str(pyopt.parse(chunk, allow_unregistered=True))
            except pyopt.Error:
                continue  # Wrong on purpose.
            try:
                parser.parse(printed)
                passed += 1
            except lark.UnexpectedInput as error:
                print(f"{path}: stock Lark stops here:\n{error.get_context(printed, 80)}")
                failed += 1
    print(f"grammar: {passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
