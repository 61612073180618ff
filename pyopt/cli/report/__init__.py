"""`--report`: one HTML page that shows what each pass did."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pyopt.cli import files
from pyopt.cli.options import Arguments
from pyopt.cli.report.page import render_page
from pyopt.cli.report.recorder import Recorder
from pyopt.passes.base import UsageError

__all__ = ["Recorder", "writing_report"]


@contextmanager
def writing_report(recorder: Recorder, arguments: Arguments) -> Iterator[None]:
    """Writes the page at the end, however the work ends. A file that cannot be written is refused at the start."""
    if not arguments.report or os.path.realpath(arguments.report) in map(
        os.path.realpath, (arguments.file, arguments.output)
    ):
        raise UsageError("'--report' needs a file of its own, other than the input and the output")
    output = files.Output(arguments.report)
    try:
        try:
            yield
        finally:
            title = "<stdin>" if arguments.file == "-" else os.path.basename(arguments.file)
            page = render_page(title, shlex.join(["pyopt", *sys.argv[1:]]), recorder.steps)
            output.stream.write(page.encode("utf-8", "replace"))
            output.commit()
    finally:
        output.discard()
