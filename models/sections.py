"""Storing an object that is split into sections as one flat map.

The controller's state and each task's are split by job in memory. Snapshots store their fields side
by side, so that moving a field from one section to another does not change the stored format.
"""

from functools import cache
from typing import Any, get_type_hints

import msgspec
from msgspec import Struct


class Section(Struct):
    """A group of fields that is stored directly in the map of the object that holds it."""


def flatten(value: Any) -> dict[str, Any]:
    """Return an object's attributes by name, with each `Section` replaced by its fields.

    This is an `enc_hook` for msgspec, which calls it for plain classes.
    """
    stored: dict[str, Any] = {}
    for name, attribute in vars(value).items():
        if isinstance(attribute, Section):
            values = msgspec.structs.astuple(attribute)
            stored.update(zip(attribute.__struct_encode_fields__, values, strict=True))
        else:
            stored[name] = attribute
    return stored


def unflatten(kind: Any, stored: Any) -> Any:
    """Rebuild an object from the map that `flatten` made. This is a `dec_hook` for msgspec."""
    value = kind()
    for name, hint in _attribute_types(kind).items():
        if isinstance(getattr(value, name), Section):
            setattr(value, name, msgspec.convert(stored, hint, dec_hook=unflatten))
        elif name in stored:
            setattr(value, name, msgspec.convert(stored[name], hint, dec_hook=unflatten))
    return value


_attribute_types = cache(get_type_hints)
