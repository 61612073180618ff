"""Configures lit. `pyopt` and `filecheck` are taken from beside the Python that runs it."""

import os
import shutil
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
config.name = "pyopt"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(Path(__file__).parents[1] / "build" / "lit")

config.environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
config.environment.update({name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME") if name in os.environ})
config.substitutions += [(r"\bFileCheck\b", "filecheck"), ("%python", sys.executable)]

if shutil.which("cc"):
    config.available_features.add("cc")
for architecture in ("aarch64", "riscv64"):
    if shutil.which(f"qemu-{architecture}") and shutil.which(f"{architecture}-linux-gnu-gcc"):
        config.available_features.add(f"qemu-{architecture}")
