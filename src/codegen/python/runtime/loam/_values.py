"""References: values that the program can pass on, but that only the plan or the apply knows."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    NoReturn,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

Node = Any  # A value as the record holds it.

R = TypeVar("R", bound="Ref")
R_co = TypeVar("R_co", bound="Ref", covariant=True)
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Encodable:
    """Knows its own place in the record."""

    _node: Node

    def __repr__(self) -> NoReturn:
        # A list or dict makes its own text of this, so any answer could end up in a plan.
        raise TypeError("a reference has no text yet; use loam.text(...) or fn.jsonencode(...)")


class Ref(Encodable):
    """A value that is not known while the program runs."""

    _type: Any  # The class, with its parameter if it has one.

    def __bool__(self) -> NoReturn:
        raise TypeError("a reference is not true or false yet; use loam.when(condition, a, b)")

    def __str__(self) -> NoReturn:
        raise TypeError("a reference has no text yet; join it with + or loam.text(...)")

    def __format__(self, spec: str) -> NoReturn:
        self.__str__()

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("a reference cannot be compared yet; use loam.equal(a, b)")

    def __hash__(self) -> NoReturn:
        # A dict or set would never find it, and `get` would give the default in silence.
        raise TypeError(
            "a reference cannot be a key or in a set yet; "
            "use a list, fn.lookup, fn.contains or fn.zipmap"
        )

    if not TYPE_CHECKING:  # Hidden, so that type checkers reject a loop as well.

        def __iter__(self):
            raise TypeError("a reference has no items yet; use .map(...) or loam.for_each(...)")


def wrap(kind: type[R], node: Node) -> R:
    """Makes a reference without declaring anything, even if `kind` is a resource."""
    ref: R = object.__new__(get_origin(kind) or kind)
    ref._node = node
    ref._type = kind
    return ref


def type_of(value: object) -> Any:
    if isinstance(value, Ref):
        return value._type
    if isinstance(value, bool):
        return Bool
    if isinstance(value, (int, float)):
        return Number
    return String if isinstance(value, str) else Untyped


def holding(collection: Any, element: Any) -> Any:
    """`collection[element]`, for types that only the running program knows."""
    return collection[element]


def encode(value: object) -> Node:
    if isinstance(value, Encodable):
        return value._node
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"a configuration cannot hold the number {value}")
    if value is None or isinstance(value, (str, bool, int, float)):
        return value
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise TypeError("keys must be plain strings; use fn.zipmap(keys, values) for others")
        return {"object": {key: encode(item) for key, item in value.items()}}
    if isinstance(value, (list, tuple, range)):
        return [encode(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted((encode(item) for item in value), key=repr)  # Python's order varies by run.
    raise TypeError(f"a configuration cannot hold a {type(value).__name__}")


def make(kind: type[R], operation: str, *operands: object) -> R:
    return wrap(kind, {operation: [encode(operand) for operand in operands]})


class Attribute(Generic[R_co]):
    """An attribute of a resource or object."""

    def __init__(self, name: str, kind: type[R_co]) -> None:
        self._name = name
        self._kind = kind

    def __get__(self, owner: Ref, _: object = None) -> R_co:
        if owner is None:  # Asked of the class, as help() does.
            return self
        return make(self._kind, "attr", owner, self._name)

    def __set__(self, owner: Ref, value: NoReturn) -> None:
        raise AttributeError(f"{self._name} cannot be assigned; pass it as an argument")


if TYPE_CHECKING:

    class Untyped(Ref, Any):  # type: ignore[misc]
        """A reference of any type. `loam.cast` gives it one."""

        def __getattr__(self, name: str) -> Untyped: ...
        def __getitem__(self, key: object) -> Untyped: ...

else:

    class Untyped(Ref):
        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            return make(Untyped, "attr", self, name)

        def __getitem__(self, key):
            return make(Untyped, "index", self, key)

        def __call__(self, *_):
            raise TypeError("this reference has no type, and so no methods; use loam.cast(...)")


class String(Ref):
    """A reference to a string. `+` joins it with text."""

    def __add__(self, other: StringLike) -> String:
        return make(String, "text", self, other)

    def __radd__(self, other: str) -> String:
        return make(String, "text", other, self)


def _operator(sign: str, swap: bool = False) -> Callable[[Number, NumberLike], Number]:
    return lambda a, b: make(Number, "binary", sign, *((b, a) if swap else (a, b)))


def _comparison(sign: str) -> Callable[[Number, NumberLike], Bool]:
    return lambda a, b: make(Bool, "binary", sign, a, b)


class Number(Ref):
    """A reference to a number, with arithmetic and ordering."""

    __add__ = _operator("+")
    __radd__ = _operator("+", swap=True)
    __sub__ = _operator("-")
    __rsub__ = _operator("-", swap=True)
    __mul__ = _operator("*")
    __rmul__ = _operator("*", swap=True)
    __truediv__ = _operator("/")
    __rtruediv__ = _operator("/", swap=True)
    __mod__ = _operator("%")
    __rmod__ = _operator("%", swap=True)
    __lt__ = _comparison("<")
    __le__ = _comparison("<=")
    __gt__ = _comparison(">")
    __ge__ = _comparison(">=")

    def __neg__(self) -> Number:
        return make(Number, "unary", "-", self)


class Bool(Ref):
    """A reference to a truth value, with `&`, `|` and `~`."""

    def __and__(self, other: BoolLike) -> Bool:
        return make(Bool, "binary", "&&", self, other)

    def __or__(self, other: BoolLike) -> Bool:
        return make(Bool, "binary", "||", self, other)

    def __invert__(self) -> Bool:
        return make(Bool, "unary", "!", self)


_depth = 0


@contextmanager
def nested() -> Iterator[int]:
    """Numbers a loop by its depth, so that its names hide no outer ones and are stable."""
    global _depth
    _depth += 1
    try:
        yield _depth
    finally:
        _depth -= 1


def element_type(collection: object) -> Any:
    return next(iter(get_args(type_of(collection))), Untyped)


def _loop(
    source: Ref,
    result: Callable[[String, Any], object] = lambda _, item: item,
    keep: Callable[[String, Any], object] = lambda *_: True,
) -> Any:
    with nested() as depth:
        names = f"key_{depth}", f"item_{depth}"
        pair = make(String, "name", names[0]), make(element_type(source), "name", names[1])
        value, condition = result(*pair), keep(*pair)
    kind, operation = (Map, "for_map") if isinstance(source, Map) else (List, "for")
    return make(holding(kind, type_of(value)), operation, *names, source, value, condition)


class Collection(Ref, Generic[T_co]):
    """What lists and sets share."""

    def length(self) -> Number:
        return make(Number, "call", "length", self)

    def map(self, change: Callable[[T_co], T]) -> List[T]:
        """The list of what `change` gives for each item."""
        changed: List[T] = _loop(self, result=lambda _, item: change(item))
        return changed

    def filter(self, keep: Callable[[T_co], BoolLike]) -> List[T_co]:
        kept: List[T_co] = _loop(self, keep=lambda _, item: keep(item))
        return kept


class List(Collection[T_co]):
    """A reference to a list, or to the instances that `loam.count` makes."""

    def __getitem__(self, index: NumberLike) -> T_co:
        item: T_co = make(element_type(self), "index", self, index)
        return item


class Set(Collection[T_co]):
    """A reference to a set."""

    def to_list(self) -> List[T_co]:
        items: List[T_co] = make(holding(List, element_type(self)), "call", "tolist", self)
        return items


class Map(Ref, Generic[T_co]):
    """A reference to a map, or to the instances that `loam.for_each` makes."""

    def __getitem__(self, key: StringLike) -> T_co:
        item: T_co = make(element_type(self), "index", self, key)
        return item

    def length(self) -> Number:
        return make(Number, "call", "length", self)

    def keys(self) -> List[String]:
        return make(List[String], "call", "keys", self)

    def values(self) -> List[T_co]:
        items: List[T_co] = make(holding(List, element_type(self)), "call", "values", self)
        return items

    def map(self, change: Callable[[String, T_co], T]) -> Map[T]:
        """The same keys, each with what `change` gives for the key and its value."""
        changed: Map[T] = _loop(self, result=change)
        return changed

    def filter(self, keep: Callable[[String, T_co], BoolLike]) -> Map[T_co]:
        kept: Map[T_co] = _loop(self, keep=keep)
        return kept


class Items(Protocol[T_co]):
    """A list or a tuple. Unlike `Sequence[str]`, it does not take a lone string."""

    def __iter__(self) -> Iterator[T_co]: ...
    def __contains__(self, item: object, /) -> bool: ...
    def __getitem__(self, index: int, /) -> T_co: ...


# What an argument takes: a plain value, or a reference to one.
AnyLike = object
StringLike = Union[str, String]
NumberLike = Union[float, Number]
BoolLike = Union[bool, Bool]
ListLike = Union[Items[T], Collection[T]]
MapLike = Union[Mapping[str, T], Map[T]]
