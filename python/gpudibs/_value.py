"""The base of the values that the extension returns.

It stands in for a frozen dataclass because importing `dataclasses` takes several times as long as a pick.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from typing_extensions import Self, dataclass_transform
else:

    def dataclass_transform(**_: object) -> object:
        return lambda cls: cls


def _field(name: str) -> property:
    def read(self: object) -> object:
        value = vars(self)[name]
        return value.copy() if isinstance(value, list | dict) else value

    return property(read)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Value:
    """Read-only, hashable and picklable. A subclass annotates its fields; lists and dicts are read as copies."""

    _fields: "ClassVar[tuple[str, ...]]" = ()
    _shown: "ClassVar[tuple[str, ...]]" = ()  # the fields in the repr, if not all

    def __init_subclass__(cls) -> None:
        for name in cls.__annotations__:
            cls._fields += (name,)
            setattr(cls, name, _field(name))

    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise TypeError(f"only gpudibs makes a {type(self).__name__}")

    @classmethod
    def _from_fields(cls, fields: dict[str, object]) -> "Self":
        value = object.__new__(cls)
        vars(value).update(fields)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"can't set {name!r}: a {type(self).__name__} is read-only")

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(item for item in vars(self).items() if not isinstance(item[1], list | dict)))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown or self._fields)
        return f"{type(self).__name__}({fields})"
