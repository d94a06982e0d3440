"""Frozen dataclasses that share their methods.

`dataclass` compiles six methods for each class. For all sections of the schema, that would be a tenth of `check`.
"""

from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class Frozen:
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    _defaults: ClassVar[dict[str, Any]]
    _compared: ClassVar["attrgetter[Any]"]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would take its time to write one
        own = fields(dataclass(cls, init=False, repr=False, eq=False, kw_only=True))
        cls._defaults = {each.name: each.default for each in own}
        cls._compared = attrgetter("__class__", *(each.name for each in own if each.compare))

    def __init__(self, **values: Any) -> None:
        vars(self).update(self._defaults, **values)
        if wrong := [name for name, value in vars(self).items() if value is MISSING or name not in self._defaults]:
            raise TypeError(f"{type(self).__name__} lacks or does not take {', '.join(wrong)}")

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(f"cannot delete field {name!r}")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._compared(self) == self._compared(other)

    def __hash__(self) -> int:
        return hash(self._compared(self))

    def __repr__(self) -> str:
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
        return f"{type(self).__qualname__}({', '.join(shown)})"
