"""Fitted models as flat dictionaries of arrays and JSON values, which is what caches hold."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")


def flatten(value: Any, name: str = "model") -> dict[str, Any]:
    """Each array under the path of fields, keys and places in tuples that leads to it."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, tuple):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {name: value}
    flat: dict[str, Any] = {name: list(value)}
    for key, part in value.items():
        flat |= flatten(part, f"{name}/{key}")
    return flat


def restore(kind: type[T], flat: Mapping[str, Any]) -> T:
    """The inverse of `flatten`. Classes come from `kind`'s annotations, never from the data.

    Of a union, only the first class and None come back.
    """
    return _restore(kind, flat, "model")


def _restore(kind: Any, flat: Mapping[str, Any], name: str) -> Any:
    if flat[name] is None:
        return None
    if isinstance(kind, UnionType):
        kind = get_args(kind)[0]
    if get_origin(kind) is tuple:
        return tuple(_restore(get_args(kind)[0], flat, f"{name}/{key}") for key in flat[name])
    if get_origin(kind) is dict:
        return {key: _restore(get_args(kind)[1], flat, f"{name}/{key}") for key in flat[name]}
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{key: _restore(hint, flat, f"{name}/{key}") for key, hint in hints.items()})
    return flat[name]
