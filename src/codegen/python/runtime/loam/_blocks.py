"""Declarations. Each is appended to the record at once, and Loam makes the configuration of it."""

from __future__ import annotations

import itertools
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args, get_origin, overload

from ._expressions import encode_arguments
from ._values import (
    Bool,
    BoolLike,
    Collection,
    Items,
    List,
    Map,
    Number,
    NumberLike,
    R,
    Ref,
    Set,
    String,
    StringLike,
    T,
    Untyped,
    element_type,
    encode,
    holding,
    make,
    type_of,
    wrap,
)

_RECORD = os.environ.get("LOAM_PROGRAM_RECORD")
_SDK = os.path.dirname(os.path.dirname(__file__)) + os.sep
_MOST_FRAMES = 8


def _append(entry: Mapping[str, object]) -> None:
    if _RECORD:
        with open(_RECORD, "a", encoding="utf-8") as record:
            # Unescaped, a lone surrogate raises here. Loam would read its escape as U+FFFD.
            record.write(json.dumps(entry, ensure_ascii=False) + "\n")


_append({"format": 1})
if not _RECORD:
    print('Nothing is kept unless Loam runs this: try "loam plan".', file=sys.stderr)


def _record(**entry: object) -> None:
    stack: list[tuple[str, int]] = []
    frame: FrameType | None = sys._getframe()
    while frame is not None and len(stack) < _MOST_FRAMES:
        file = frame.f_code.co_filename
        if not file.startswith(_SDK):
            stack.append((file.encode(errors="replace").decode(), frame.f_lineno))
        frame = frame.f_back
    _append({**entry, "at": stack})


def _declare(
    block: str, labels: Sequence[str], arguments: Mapping[str, object], **meta: object
) -> None:
    _record(
        block=block,
        labels=labels,
        arguments=encode_arguments(arguments),
        meta=encode_arguments(meta),
    )


class Condition(NamedTuple):
    """Something that must hold, and what to say if it does not."""

    condition: BoolLike
    error_message: StringLike


def _conditions(conditions: Sequence[Condition]) -> object:
    return [condition._asdict() for condition in conditions] or None


class Provider:
    """A provider's configuration. One with an alias is chosen through `Options`."""

    def __init__(self, name: str, alias: str | None, settings: Mapping[str, object]) -> None:
        self._address = f"{name}.{alias}" if alias else name
        _declare("provider", [name], settings, alias=alias or None)


@dataclass(frozen=True, kw_only=True)
class Options(Generic[R]):
    """The meta-arguments of a resource. Callbacks get the resource itself."""

    provider: Provider | None = None
    depends_on: Sequence[Ref] = ()
    enabled: BoolLike | None = None
    create_before_destroy: bool | None = None
    prevent_destroy: bool | None = None
    ignore_changes: Callable[[R], Sequence[Ref]] | Literal["all"] | None = None
    replace_triggered_by: Sequence[Ref] = ()
    preconditions: Sequence[Condition] = ()
    postconditions: Callable[[R], Sequence[Condition]] | None = None


class Resource(Ref):
    """A resource, data source or ephemeral resource, and the reference to it."""

    def __init__(
        self,
        block: str,
        kind: str,
        provider: str,
        name: str,
        options: Options[Any] | None,
        arguments: Mapping[str, object],
    ) -> None:
        self._node = {"name": [kind, name] if block == "resource" else [block, kind, name]}
        self._type = type(self)
        given = options or Options()
        itself = make(type(self), "name", "self")
        ignored = given.ignore_changes
        _declare(
            block,
            [kind, name],
            arguments,
            provider=given.provider._address if given.provider else provider or None,
            depends_on=given.depends_on or None,
            enabled=given.enabled,
            create_before_destroy=given.create_before_destroy,
            prevent_destroy=given.prevent_destroy,
            ignore_changes=ignored(itself) if callable(ignored) else ignored,
            replace_triggered_by=given.replace_triggered_by or None,
            precondition=_conditions(given.preconditions),
            postcondition=_conditions(given.postconditions(itself) if given.postconditions else ()),
        )


@dataclass(frozen=True, kw_only=True)
class ModuleOptions:
    """The meta-arguments of a module call. `providers` goes by the names inside the module."""

    providers: Mapping[str, Provider] | None = None
    depends_on: Sequence[Ref] = ()
    enabled: BoolLike | None = None


class Module(Ref):
    """A module call, and the reference to its outputs."""

    def __init__(
        self,
        source: str,
        version: str,
        name: str,
        options: ModuleOptions | None,
        variables: Mapping[str, object],
    ) -> None:
        self._node = {"name": ["module", name]}
        self._type = type(self)
        given = options or ModuleOptions()
        providers = {inner: outer._address for inner, outer in (given.providers or {}).items()}
        _declare(
            "module",
            [name],
            variables,
            source=source,
            version=version or None,
            providers=providers or None,
            depends_on=given.depends_on or None,
            enabled=given.enabled,
        )


D = TypeVar("D", bound="Resource | Module")


class _Repetition:
    """One call of `count` or `for_each`. Its number tells whose index or key a block uses."""

    _numbers = itertools.count(1)

    def __init__(self) -> None:
        self._number = next(self._numbers)

    def name(self, kind: type[R], *words: str) -> R:
        return wrap(kind, {"name": words, "repetition": self._number})

    def repeat(self, collection: Any, declared: Ref, **meta: object) -> Any:
        _record(repeat=encode(declared), repetition=self._number, meta=encode_arguments(meta))
        return wrap(holding(collection, type_of(declared)), encode(declared))


def count(number: NumberLike, declare: Callable[[Number], D]) -> List[D]:
    """Repeats the one block that `declare` makes and returns. It gets the index."""
    repetition = _Repetition()
    declared = declare(repetition.name(Number, "count", "index"))
    instances: List[D] = repetition.repeat(List, declared, count=number)
    return instances


@overload
def for_each(items: Map[T], declare: Callable[[String, T], D]) -> Map[D]: ...
@overload
def for_each(
    items: Mapping[str, StringLike] | Items[StringLike] | Collection[String],
    declare: Callable[[String, String], D],
) -> Map[D]: ...
@overload
def for_each(items: Mapping[str, object], declare: Callable[[String, Any], D]) -> Map[D]: ...
def for_each(items: object, declare: Callable[[String, Any], D]) -> Any:
    """Repeats the one block that `declare` makes and returns. It gets the key and the value."""
    if isinstance(items, Mapping):
        kinds = {type_of(item) for item in items.values()} or {String}
        value = kinds.pop() if len(kinds) == 1 else Untyped
    elif isinstance(items, (Map, Untyped)):
        value = element_type(items)
    else:
        value, items = String, make(Untyped, "call", "toset", items)
    repetition = _Repetition()
    pair = repetition.name(String, "each", "key"), repetition.name(value, "each", "value")
    return repetition.repeat(Map, declare(*pair), for_each=items)


def _constraint(kind: Any) -> str:
    collection = {List: "list", Set: "set", Map: "map"}.get(get_origin(kind) or kind)
    if collection:
        return f"{collection}({_constraint(next(iter(get_args(kind)), Untyped))})"
    return {String: "string", Number: "number", Bool: "bool"}.get(kind, "any")


_REQUIRED = object()


def variable(
    name: str,
    kind: type[R],
    *,
    default: object = _REQUIRED,
    description: str | None = None,
    sensitive: bool | None = None,
    ephemeral: bool | None = None,
    nullable: bool | None = None,
    validations: Callable[[R], Sequence[Condition]] | None = None,
) -> R:
    """Declares an input variable, such as `variable("zones", List[String])`."""
    ref = make(kind, "name", "var", name)
    meta = {
        "type": _constraint(kind),
        "description": description,
        "sensitive": sensitive,
        "ephemeral": ephemeral,
        "nullable": nullable,
        "validation": _conditions(validations(ref) if validations else ()),
    }
    encoded = encode_arguments(meta)
    if default is not _REQUIRED:
        encoded["default"] = encode(default)
    _record(block="variable", labels=[name], meta=encoded)
    return ref


def secret(name: str, value: str, *, ephemeral: bool = False) -> String:
    """Hands Loam a secret as the value of a sensitive variable, so that no file holds it."""
    if not isinstance(value, str):
        raise TypeError(f"the secret {name} must be a string")
    meta = {"type": "string", "sensitive": True, "ephemeral": ephemeral or None}
    _record(block="variable", labels=[name], meta=encode_arguments(meta), secret=value)
    return make(String, "name", "var", name)


@overload
def local(name: str, value: R) -> R: ...
@overload
def local(name: str, value: object) -> Any: ...
def local(name: str, value: object) -> Any:
    """Declares a local value, which .tf files can use too."""
    _record(block="locals", labels=[], arguments={name: encode(value)})
    return make(type_of(value), "name", "local", name)


def output(
    name: str,
    value: object,
    *,
    description: str | None = None,
    sensitive: bool | None = None,
    depends_on: Sequence[Ref] = (),
    preconditions: Sequence[Condition] = (),
) -> None:
    """Declares an output. One that holds a secret must say that it is sensitive."""
    _declare(
        "output",
        [name],
        {"value": wrap(Untyped, encode(value))},
        description=description,
        sensitive=sensitive,
        depends_on=depends_on or None,
        precondition=_conditions(preconditions),
    )


def import_(to: Resource | str, id: StringLike) -> None:
    """Adopts an existing object as a resource, an instance of one, or an address."""
    _declare("import", [], {"id": id}, to=to)


def moved(old: Ref | str, new: Ref | str) -> None:
    """Says that what the state knows by the address `old` is now `new`."""
    _declare("moved", [], {}, **{"from": old, "to": new})


def removed(address: str, *, destroy: bool = False) -> None:
    """Forgets what the program no longer declares, and by default leaves the object alone."""
    _declare("removed", [], {}, **{"from": address, "destroy": destroy})
