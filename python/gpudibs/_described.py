"""A class for each value that src/model/fields describes. `make generated` writes their stub."""

from ._core import value_classes
from ._value import Value, field

for _name, (_doc, _shown, _fields) in value_classes().items():
    _members = {key: field(key) for key in _fields}
    _annotations = {key: annotation for key, (annotation, _) in _fields.items()}
    _about = {"__doc__": _doc, "__module__": __name__, "_fields": _annotations, "_shown": _shown.split()}
    globals()[_name] = type(_name, (Value,), _members | _about)
