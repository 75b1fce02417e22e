"""The base class of every result.

It stands in for a frozen dataclass because importing `dataclasses` takes several times as long as a pick.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_: object) -> object:
        return lambda cls: cls


@dataclass_transform(frozen_default=True)
class Value:
    """Read-only, comparable, hashable and picklable. An attribute of None is unknown or absent."""

    _fields: "ClassVar[dict[str, str]]"  # each field's annotation
    _shown: "ClassVar[list[str]]"  # the fields in the repr, if not all

    def __init__(self, *arguments: object, **keywords: object) -> None:
        """Take the fields in order or by name. One that can be None may be left out."""
        optional = [name for name, annotation in self._fields.items() if annotation.endswith("| None")]
        given = dict(**dict(zip(self._fields, arguments, strict=False)), **keywords)
        vars(self).update(dict.fromkeys(optional) | given)
        if vars(self).keys() != self._fields.keys() or len(arguments) > len(self._fields):
            raise TypeError(f"{type(self).__name__} takes {', '.join(self._fields)}")

    def _compared(self) -> dict[str, object]:
        return vars(self)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"can't set {name!r}: a {type(self).__name__} is read-only")

    def __eq__(self, other: object) -> bool:
        return self._compared() == other._compared() if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(
            frozenset(item for item in self._compared().items() if not isinstance(item[1], list | dict))
        )

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown or self._fields)
        return f"{type(self).__name__}({fields})"


def field(name: str) -> property:
    """A read-only attribute. A list or a dict is read as a copy, so that the value can't be changed through it."""

    def read(self: object) -> object:
        value = vars(self)[name]
        return value.copy() if isinstance(value, list | dict) else value

    return property(read)
