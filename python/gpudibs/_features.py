"""Features, in the shape of mxnet.runtime."""

from collections import OrderedDict
from typing import Any

from . import _core
from ._results import Feature
from ._target import Target, encoded


class UnknownFeatureError(_core.InputError, RuntimeError):
    """A name that is in no feature list."""


def feature_list(of: Target | None = None) -> list[Feature]:
    """List what this process can use or, given a path or a module, what that was compiled with."""
    return _core.feature_list(None if of is None else encoded(of))


class Features(OrderedDict[str, Feature]):
    """`feature_list(of)`, by name."""

    def __init__(self, of: Target | None = None) -> None:
        super().__init__((feature.name, feature) for feature in feature_list(of))

    def __repr__(self) -> str:
        return repr(list(self.values()))

    # OrderedDict would rebuild a copy through __init__, and so ask about this process.
    def __reduce__(self) -> tuple[Any, ...]:
        return OrderedDict.__new__, (type(self),), None, None, iter(self.items())

    def copy(self) -> "Features":
        duplicate = OrderedDict.__new__(Features)
        duplicate.update(self)
        return duplicate

    def is_enabled(self, name: str) -> bool:
        """Whether the named feature is on, in any letter case. Raises RuntimeError for an unknown one."""
        try:
            return _core.is_enabled([(feature.name, feature.enabled) for feature in self.values()], name)
        except _core.InputError as error:
            unknown = UnknownFeatureError(*error.args)
            vars(unknown).update(vars(error))
            raise unknown from None
