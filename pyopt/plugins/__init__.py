"""Dialects and passes that are declared outside pyopt: how they are found, checked, and blamed for their faults."""

from pyopt.define import registry
from pyopt.plugins.loading import load_installed, load_plugin

__all__ = ["load_installed", "load_plugin"]


def _check_declaration(kind: type, name: str) -> None:
    from pyopt.plugins.declarations import check_declaration  # A run without plugins does not pay for it.

    check_declaration(kind, name)


registry.ON_PLUGIN_DECLARATION.append(_check_declaration)
registry.ON_UNKNOWN_NAME.append(load_installed)
