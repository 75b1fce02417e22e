"""From the JSON of a report to its dataclass."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Report = TypeVar("Report", bound="DataclassInstance")


def from_json(cls: type[Report], document: Mapping[str, Any], **converted: Any) -> Report:
    """Take each field from `converted`, or else from the document. Keys that are not fields are ignored."""
    values = {**document, **converted}
    return cls(**{field.name: values[field.name] for field in fields(cls)})
