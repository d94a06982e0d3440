"""Options that are declared once, as fields of a dataclass. Keywords, flags, forms and docs are made from them."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class ValueType(NamedTuple):
    """What an option holds."""

    flag_type: Any  # str, int, float, bool or list[str]; None if the command line cannot give it
    metavar: str = ""
    allowed: str = ""  # the range, in words
    choices: tuple[Any, ...] = ()
    check: Callable[[str, Any], Any] = lambda name, value: value  # returns it normalised, or raises InputError
    from_text: Callable[[str], Any] | None = None  # for a list, it returns the items that one flag gives


@dataclass(frozen=True)
class OptionDeclaration:
    type: ValueType
    default: Any
    help: str
    details: str = ""  # follows the help where there is room: in the docs and in tooltips
    default_text: str = ""  # for a default that is not a plain value
    group: str = ""  # its heading in --help
    aliases: tuple[str, ...] = ()  # other spellings of its flag
    formats: tuple[str, ...] = ()  # the kinds of format, or the suffixes, that take it
    needs: str = ""  # a switch without which it has no meaning
    placeholder: str = ""  # what a form shows while it is unset, if not `default_text`
    leads_form: bool = False

    @property
    def full_help(self) -> str:
        return f"{self.help} {self.details}".strip()

    def flag(self, name: str) -> str:
        """A switch that is on by default gets the flag that turns it off."""
        return f"--{'no-' * (self.default is True)}{name.replace('_', '-')}"


def option(type: ValueType, default: Any, help: str, **more: Any) -> Any:
    """Declares a field of an `OptionSet`. `more` are the other fields of `OptionDeclaration`."""
    return field(default=default, metadata={"option": OptionDeclaration(type, default, help, **more)})


@dataclass(frozen=True, kw_only=True)
class OptionSet:
    """Making one checks each value."""

    @classmethod
    def from_keywords(cls, function: str, keywords: Mapping[str, Any]) -> Self:
        """An unknown keyword is blamed on the function that was called."""
        for name in keywords:
            if name not in options_of(cls):
                raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
        return cls(**keywords)

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            if (value := getattr(self, name)) is not declared.default:
                object.__setattr__(self, name, declared.type.check(name, value))


def options_of(option_set: type) -> Mapping[str, OptionDeclaration]:
    return {each.name: each.metadata["option"] for each in fields(option_set)}


def number_in(text: str) -> float | str:
    """Text that is no number is left for the option's own check, which knows the units."""
    try:
        return int(text) if text.strip().isdecimal() else float(text)
    except ValueError:
        return text


def with_keywords(option_set: type[OptionSet]) -> Callable[[Function], Function]:
    """Spells out a function's `**options` for `help` and `inspect.signature`."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        last = next((at for at, each in enumerate(own) if each.name == "progress"), len(own))
        own[last:last] = inspect.signature(option_set).parameters.values()
        function.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
        return function

    return decorate
