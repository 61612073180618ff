"""pyopt's own way to find its modules gives what Python's would."""

import os
import py_compile
import shutil
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import cache_from_source, module_from_spec

import pytest

from pyopt.cli.module_finder import OwnModuleFinder


def compiled(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    py_compile.compile(str(path), invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    return path


def load(folder):
    spec = OwnModuleFinder.find_spec("pyopt.probe", [str(folder)])
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("file", ["probe.py", "probe/__init__.py"])
def test_the_spec_is_that_of_python(tmp_path, file):
    compiled(tmp_path / file, "")
    ours, usual = (finder.find_spec("pyopt.probe", [str(tmp_path)]) for finder in (OwnModuleFinder, PathFinder))
    for part in ("name", "origin", "cached", "parent", "has_location", "submodule_search_locations"):
        assert getattr(ours, part) == getattr(usual, part)


def test_other_modules_are_left_to_python(tmp_path):
    compiled(tmp_path / "probe.py", "")
    assert OwnModuleFinder.find_spec("pyoptimal.probe", [str(tmp_path)]) is None
    assert OwnModuleFinder.find_spec("pyopt.absent", [str(tmp_path)]) is None


def test_fresh_bytecode_is_used(tmp_path, monkeypatch):
    compiled(tmp_path / "probe.py", "answer = 1")
    monkeypatch.setattr(SourceFileLoader, "get_code", None)
    assert load(tmp_path).answer == 1


@pytest.mark.parametrize(("text", "seconds_later"), [("answer = 2", 5), ("answer = 1 + 1", 0)])
def test_an_edit_counts(tmp_path, text, seconds_later):
    path = compiled(tmp_path / "probe.py", "answer = 1")
    edited = path.stat().st_mtime + seconds_later
    path.write_text(text)
    os.utime(path, (edited, edited))
    assert load(tmp_path).answer == 2


def test_bytecode_may_be_missing(tmp_path):
    os.remove(cache_from_source(compiled(tmp_path / "probe.py", "answer = 1")))
    assert load(tmp_path).answer == 1


def test_tracebacks_follow_a_moved_package(tmp_path):
    compiled(tmp_path / "before" / "probe.py", "def function(): pass")
    shutil.move(tmp_path / "before", tmp_path / "after")
    assert load(tmp_path / "after").function.__code__.co_filename == str(tmp_path / "after" / "probe.py")
