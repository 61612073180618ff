"""The `pyopt` command."""

from __future__ import annotations

import gc
import re
import sys
import traceback
from typing import Any

import click

from pyopt.ir import Error
from pyopt.ir.locations import Source
from pyopt.passes import Settings
from pyopt.passes.catalog import pass_names
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import make_pass
from pyopt.reading import read_module
from pyopt.syntax.printer import PrintOptions, print_chunks


@click.command()
@click.argument("file", default="-")
@click.option("-o", "output", default="-")
@click.option("-O", "optimization", default=3)
@click.option("-e", "entry", default="main")
@click.option("--emit", default="mlir")
@click.option("--run", is_flag=True)
@click.option("--target")
@click.option("--cpu")
@click.option("--features")
@click.option("--threads", default=1)
@click.option("--pass-pipeline")
@click.option("--traceback", is_flag=True)
@click.option("--match-upstream", is_flag=True)
@click.option("--split-input-file", is_flag=True)
@click.option("--allow-unregistered-dialect", is_flag=True)
@click.option("--mlir-print-op-generic", is_flag=True)
@click.pass_obj
def command(passes: list[tuple[str, str]], file: str, output: str, **flags: Any) -> int:
    text = sys.stdin.read() if file == "-" else open(file).read()
    settings = Settings(**{key: flags[key] for key in Settings._fields if key in flags})
    status, line, out = 0, 1, []
    for number, chunk in enumerate(re.split(r"// -----", text) if flags["split_input_file"] else [text]):
        source = Source(chunk, file, line)
        line += chunk.count("\n")
        out.append(b"// -----\n" * (number > 0))
        try:
            module = read_module(source, flags["allow_unregistered_dialect"])
            manager = PassManager(settings)
            manager.run(module, [make_pass(*each) for each in passes])
            manager.run_text(module, flags["pass_pipeline"] or "")
            if flags["run"]:
                from pyopt.backend.run import run

                status |= run(module, flags["entry"], [], settings)
            elif flags["emit"] != "mlir":
                from pyopt.backend.emit import emit

                out.append(emit(module, flags["emit"], settings))
            else:
                out.append(
                    ("".join(print_chunks(module, PrintOptions(flags["mlir_print_op_generic"]))) + "\n").encode()
                )
        except Error as error:
            print(error, error.position and source.line(error.position.line), sep="\n", file=sys.stderr)
            status = 1
        except Exception as fault:
            print(f"internal error: {fault!r}", file=sys.stderr)
            if flags["traceback"]:
                traceback.print_exc()
            status = 1
    with click.open_file(output, "wb") as stream:
        stream.writelines(out)
    return status


def main() -> None:
    gc.disable()
    passes, rest, known = [], [], pass_names()
    for word in sys.argv[1:]:
        name, _, options = word.lstrip("-").partition("=")
        if word.startswith("-") and name in known:
            passes.append((name, options))
        else:
            rest.append(f"-{word}" if re.match(r"-[a-z][\w-]+", word) else word)
    sys.exit(command.main(rest, obj=passes, standalone_mode=False))
