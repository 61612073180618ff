"""`--report`: one HTML page that shows what each pass did."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pyopt.cli import files
from pyopt.cli.parameters import Arguments
from pyopt.cli.report.page import render_page
from pyopt.cli.report.recorder import Recorder
from pyopt.passes.base import UsageError

__all__ = ["Recorder", "writing_report"]


@contextmanager
def writing_report(recorder: Recorder, arguments: Arguments) -> Iterator[None]:
    """Writes the page when the work ends, well or badly. A file that cannot be written is refused at the start."""
    path = arguments.report
    shares_stream = path == arguments.output == "-"
    if not path or shares_stream or any(files.is_same_file(path, each) for each in (arguments.file, arguments.output)):
        raise UsageError("'--report' needs a file of its own, other than the input and the output")

    def write_page() -> None:
        title = "<stdin>" if arguments.file == "-" else os.path.basename(arguments.file)
        page = render_page(title, shlex.join(["pyopt", *sys.argv[1:]]), recorder.steps)
        output.write([page.encode("utf-8", "replace")])
        output.commit()

    with files.Output(path).opened() as output:
        try:
            yield
        except Exception:  # Not an interruption, which leaves every file as it was.
            write_page()
            raise
        write_page()
