"""Ways to compute with references, and the nested parts of a block."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar, Union, overload

from ._values import (
    Bool,
    BoolLike,
    Collection,
    Encodable,
    Items,
    Map,
    Node,
    Number,
    NumberLike,
    R,
    Ref,
    String,
    StringLike,
    T,
    Untyped,
    element_type,
    encode,
    make,
    nested,
    type_of,
    wrap,
)


def text(*parts: StringLike | NumberLike | BoolLike) -> String:
    """Joins text and references, as an f-string would."""
    return make(String, "text", *parts)


def equal(a: object, b: object) -> Bool:
    return make(Bool, "binary", "==", a, b)


@overload
def when(condition: BoolLike, then: R, otherwise: object) -> R: ...
@overload
def when(condition: BoolLike, then: str, otherwise: StringLike | None) -> String: ...
@overload
def when(condition: BoolLike, then: bool, otherwise: BoolLike | None) -> Any: ...
@overload
def when(condition: BoolLike, then: float, otherwise: NumberLike | None) -> Number: ...
@overload
def when(condition: BoolLike, then: object, otherwise: object) -> Any: ...
def when(condition: BoolLike, then: object, otherwise: object) -> Any:
    """One of two values, chosen once the condition is known."""
    return make(type_of(then), "if", condition, then, otherwise)


def cast(kind: type[R], value: object) -> R:
    """Takes any value as a reference of this type. It converts nothing."""
    return wrap(kind, encode(value))


def expression(kind: type[R], code: str) -> R:
    """Code in the configuration language, such as "path.module" or a name from a .tf file."""
    return make(kind, "code", code)


def call(kind: type[R], function: str, *arguments: object) -> R:
    """Calls a function by its name. The generated ones are typed."""
    return make(kind, "call", function, *arguments)


def encode_arguments(arguments: Mapping[str, object]) -> dict[str, Node]:
    return {name: encode(value) for name, value in arguments.items() if value is not None}


class Block(Encodable):
    """A nested block. An argument that is None is left out."""

    def __init__(self, arguments: Mapping[str, object]) -> None:
        self._node = {"object": encode_arguments(arguments)}


class Object(Encodable):
    """An object, which the language wants whole: an attribute that is None is null."""

    def __init__(self, attributes: Mapping[str, object]) -> None:
        self._node = encode(attributes)


B = TypeVar("B", bound=Block)


class Dynamic(Encodable, Generic[B]):
    """Blocks whose number is known only to the plan."""

    def __init__(self, node: Node) -> None:
        self._node = node


Blocks = Union[Items[Union[B, Dynamic[B]]], B, Dynamic[B]]
LabelledBlocks = Mapping[str, B]


@overload
def dynamic(items: Collection[T], block: Callable[[T], B]) -> Dynamic[B]: ...
@overload
def dynamic(items: Map[T], block: Callable[[String, T], B]) -> Dynamic[B]: ...
def dynamic(items: Ref, block: Callable[..., B]) -> Dynamic[B]:
    """A block for each item of a list or set, or for each key and value of a map."""
    if isinstance(items, Untyped) or not isinstance(items, (Collection, Map)):
        raise TypeError("dynamic takes a reference to a list, set or map; use loam.cast(...)")
    with nested() as depth:
        name = f"each_{depth}"
        keys = [make(String, "name", name, "key")] if isinstance(items, Map) else []
        content = block(*keys, make(element_type(items), "name", name, "value"))
    return Dynamic({"dynamic": [name, encode(items), encode(content)]})
