"""`typing.NamedTuple` at half the cost of declaring one, for the modules that every run loads.

The original compiles each field's annotation, which nothing reads at run time. Type checkers see the original.
"""

from collections import namedtuple
from typing import TYPE_CHECKING

__all__ = ["NamedTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple
else:

    class _MakesNamedTuples(type):
        def __new__(cls, name, bases, members):
            if not bases:
                return super().__new__(cls, name, bases, members)
            fields = members["__annotations__"]
            defaults = [members[field] for field in fields if field in members]
            kind = namedtuple(name, fields, defaults=defaults, module=members["__module__"])
            for key in members.keys() - fields:
                setattr(kind, key, members[key])
            return kind

    class NamedTuple(metaclass=_MakesNamedTuples):
        pass
