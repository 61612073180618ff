"""The roots of types and attributes: immutable objects that are equal only when they are the same object."""

from __future__ import annotations

import struct
from collections.abc import Callable, Hashable, MutableMapping
from typing import Any, ClassVar, Generic, Self, TypeVar, cast, dataclass_transform

from pyopt.ir.limits import DEEP_RECURSION
from pyopt.support.locks import new_lock

T = TypeVar("T")
Fields = tuple[Any, ...]


class Table(dict[Any, Any]):
    """The instances of a class, by their fields. It keeps the recent ones alive, and the others only while in use."""

    capacity = 1 << 16

    def __init__(self) -> None:
        self._older: MutableMapping[Any, Any] = {}

    def store(self, fields: Any, new: Any) -> Any:
        """The one instance that has these fields: `new`, unless there is another."""
        with _storing:
            found = super().get(fields)
            if found is None:
                found = self[fields] = self._older.get(fields, new)
                if len(self) > self.capacity or self.is_heavy(fields):
                    self._age()
            return found

    def is_heavy(self, fields: Any) -> bool:
        """Whether an entry is too large to outlive its last use."""
        return False

    def _age(self) -> None:
        from weakref import WeakValueDictionary  # Few runs get this far.

        if isinstance(self._older, dict):
            self._older = WeakValueDictionary()
        self._older.update(self)
        self.clear()


class _ExactTable(Table):
    """For fields that may hold any number. Python takes `0.0` for `-0.0`, and `1` for `1.0` and `True`."""

    def get(self, fields: Any, default: Any = None, /) -> Any:
        return super().get(_exact(fields), default)

    def store(self, fields: Any, new: Any) -> Any:
        return super().store(_exact(fields), new)


_storing = new_lock()


def _exact(value: Any) -> Hashable:
    if isinstance(value, tuple):
        return tuple(map(_exact, value))
    if isinstance(value, frozenset):
        return frozenset(map(_exact, value))
    if isinstance(value, bool):
        return bool, value
    if hasattr(value, "imag") and not hasattr(value, "__index__"):  # A float or a complex number, NumPy's too.
        return float, struct.pack("dd", value.real, value.imag), value if value == value else None
    key: Hashable = value
    return key


def _plain(value: Any) -> Any:
    """An `int` for a number that equals one, such as `True` or `2.0`, which would else be what later callers get."""
    if isinstance(value, tuple):
        return value if {int}.issuperset(map(type, value)) else tuple(map(_plain, value))
    return int(value) if hasattr(value, "imag") and value % 1 == 0 else value


@dataclass_transform(eq_default=False)
class Interned:
    """A record whose annotated fields identify it: calling the class twice with equal fields gives one object.

    Fields must be hashable (tuples, never lists) and are never assigned to. Compare instances with `is`.

    MLIR: StorageUniquer.
    """

    __slots__ = ()
    field_names: ClassVar[tuple[str, ...]] = ()
    _integer_fields: ClassVar[tuple[str, ...]] = ()
    _instances: ClassVar[Table]

    def __init_subclass__(cls) -> None:
        own = [name for name, hint in cls.__annotations__.items() if "ClassVar" not in str(hint)]
        cls.field_names += tuple(name for name in own if name not in cls.field_names)
        if cls.__module__.startswith(
            "pyopt."
        ):  # These hold floats as bit patterns, so equal fields are the same fields.
            cls._integer_fields += tuple(
                name for name in own if cls.__annotations__[name] in ("int", "tuple[int, ...]")
            )
            cls._instances = Table()
        else:
            cls._instances = _ExactTable()

    def __new__(cls, *values: Any, **named: Any) -> Self:
        if named or len(values) < len(cls.field_names):
            values += tuple(named.pop(n) if n in named else getattr(cls, n) for n in cls.field_names[len(values) :])
        self: Self | None = cls._instances.get(values)
        if self is None or named:
            if named or len(values) > len(cls.field_names):
                raise TypeError(f"{cls.__name__} takes the fields {', '.join(cls.field_names)}")
            normal = cls.normalize(*values)
            self = cls._instances.get(normal)
            if self is None:
                new = object.__new__(cls)
                fields = vars(new)
                fields.update(zip(cls.field_names, normal))
                for name in cls._integer_fields:
                    if type(fields[name]) is not int:
                        fields[name] = _plain(fields[name])
                new._derive()
                self = cast(Self, cls._instances.store(normal, new))  # Only now can another thread see it.
            if normal is not values and normal != values:
                cls._instances.store(values, self)
        return self

    def _derive(self) -> None:
        """Sets what follows from the fields of a new instance."""

    @classmethod
    def normalize(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        """The one form of fields that can be written in several ways."""
        return values

    def replace_fields(self, **changes: Any) -> Self:
        return type(self)(*(changes.get(name, getattr(self, name)) for name in self.field_names))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self.field_names)


class derived(Generic[T]):
    """As `functools.cached_property`, without the lock that it has in Python 3.11, which a fork could leave held."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, kind: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = vars(instance).setdefault(self.compute.__name__, self.compute(instance))
        return value


class Spelled(Interned):
    """Something with a textual form: a type or an attribute."""

    __slots__ = ()
    alias: ClassVar[str | None] = None
    """The printer hoists instances to the top of the file as `#alias`, `#alias1`, ..."""

    def alias_stem(self) -> str | None:
        return self.alias

    def spell(self, nested: Speller) -> str:
        """The text in full. Parts are spelled through `nested`, which may shorten them to aliases."""
        raise NotImplementedError

    def __str__(self) -> str:
        with DEEP_RECURSION:
            return self.spell(_in_full)

    def __repr__(self) -> str:
        return str(self)


Speller = Callable[[Spelled], str]


def _in_full(part: object) -> str:
    return part.spell(_in_full) if isinstance(part, Spelled) else str(part)


class Type(Spelled):
    """The type of a value."""

    __slots__ = ()


class Attribute(Spelled):
    """Constant data on an op."""

    __slots__ = ()

    def spell_briefly(self, nested: Speller) -> str:
        """The text where a number's default type goes without saying, as in an array."""
        return nested(self)
