"""Tests of private modules need the dialects and passes registered too."""

import pyopt.api  # noqa: F401
