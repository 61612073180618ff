"""The roots of types and attributes: immutable objects that are equal only when they are the same object."""

from __future__ import annotations

from collections.abc import Callable, MutableMapping
from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform(eq_default=False)
class Interned:
    """A record whose annotated fields identify it: calling the class twice with equal fields gives one object.

    Fields must be hashable (tuples, never lists) and are never assigned to. Compare instances with `is`.
    """

    __slots__ = ()
    field_names: ClassVar[tuple[str, ...]] = ()
    _instances: ClassVar[MutableMapping[tuple[Any, ...], Any]]

    def __init_subclass__(cls) -> None:
        own = [name for name, hint in cls.__annotations__.items() if "ClassVar" not in str(hint)]
        cls.field_names += tuple(name for name in own if name not in cls.field_names)
        cls._instances = {}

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
                self = cls._instances[normal] = object.__new__(cls)
                vars(self).update(zip(cls.field_names, normal))
            cls._instances[values] = self
        return self

    @classmethod
    def normalize(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        """The one form of fields that can be written in several ways."""
        return values

    def replace_fields(self, **changes: Any) -> Self:
        return type(self)(*(changes.get(name, getattr(self, name)) for name in self.field_names))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self.field_names)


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
        return self.spell(str)

    def __repr__(self) -> str:
        return str(self)


Speller = Callable[[Spelled], str]


class Type(Spelled):
    """The type of a value."""

    __slots__ = ()


class Attribute(Spelled):
    """Constant data on an op."""

    __slots__ = ()

    def spell_briefly(self, nested: Speller) -> str:
        """The text where a number's default type goes without saying, as in an array."""
        return nested(self)
