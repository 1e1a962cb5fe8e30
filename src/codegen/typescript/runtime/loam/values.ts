// References: values that the program can pass on, but that only the plan or the apply knows.

/** A value as the record holds it. */
export type Node = null | boolean | number | string | Node[] | { [kind: string]: Node };

/**
 * Gives a node once it is known where the value goes, since that decides how the properties of the
 * objects in it are spelled.
 */
type Write = (expected: Type) => Node;

/** By property: its name in the configuration language, and its type. */
type Fields = Readonly<Record<string, readonly [string, Type]>>;

/** What the running program knows of a type. */
export interface Type<R = unknown> {
  readonly constraint: string;
  readonly element?: Type;
  readonly fields?: Fields;
  readonly isBlock?: boolean;
  readonly wrap: (write: Write) => R;
}

// Symbols, so that no attribute can clash with them.
export const typeKey = Symbol("type");
export const writeKey = Symbol("write");

/** A value that is not known while the program runs. */
export class Ref {
  readonly [typeKey]: Type;
  readonly [writeKey]: Write;

  constructor(type: Type, write: Write) {
    this[typeKey] = type;
    this[writeKey] = write;
  }

  [Symbol.toPrimitive](): never {
    throw new TypeError("a reference has no value yet; use loam.text`...` or its methods");
  }

  toJSON(): never {
    throw new TypeError("a reference has no value yet; use fn.jsonencode(...)");
  }
}

/** Blocks whose number is known only to the plan. */
export class Dynamic<B> {
  declare private readonly block: B;
  readonly [writeKey]: Write;

  constructor(write: Write) {
    this[writeKey] = write;
  }
}

/** A reference of any type. `loam.cast` gives it one. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- It fits wherever it is passed.
export type Untyped = any;

// What an argument takes: a plain value, or a reference to one.
export type StringLike = string | StringRef;
export type NumberLike = number | NumberRef;
export type BoolLike = boolean | BoolRef;
export type ListLike<T, R> = readonly T[] | ListRef<R> | SetRef<R>;
export type MapLike<T, R> = Readonly<Record<string, T>> | MapRef<R>;
export type Blocks<B> = readonly (B | Dynamic<B>)[] | B | Dynamic<B>;
export type LabelledBlocks<B> = Readonly<Record<string, B>>;

/** The reference that stands for a value of type `T`. */
export type RefTo<T> = T extends Ref
  ? T
  : T extends string
    ? StringRef
    : T extends number
      ? NumberRef
      : T extends boolean
        ? BoolRef
        : Untyped;

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || prototype === Object.prototype;
}

/** A block leaves out what is not set. The language wants an object whole, with nulls. */
export function encodeMembers(value: object, type: Type): Record<string, Node> {
  const { fields } = type;
  const members = new Map<string, Node>();
  if (fields && !type.isBlock) for (const [name] of Object.values(fields)) members.set(name, null);
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined) continue;
    const field = fields && Object.hasOwn(fields, key) ? fields[key] : undefined;
    if (fields && !field) throw new TypeError(`there is no argument ${key} here`);
    members.set(field?.[0] ?? key, encode(item, field?.[1] ?? type.element));
  }
  return Object.fromEntries(members);
}

export function encode(value: unknown, type: Type = untyped): Node {
  if (value instanceof Ref || value instanceof Dynamic) return value[writeKey](type);
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (Array.isArray(value)) return value.map((item) => encode(item, type.element));
  if (!isPlainObject(value)) throw new TypeError(`a configuration cannot hold ${String(value)}`);
  // One block may be given where a list of them is read.
  const isLone = type.element?.isBlock && !type.constraint.startsWith("map");
  return { object: encodeMembers(value, isLone ? type.element : type) };
}

export function make<R>(type: Type<R>, operation: string, ...operands: unknown[]): R {
  const node = { [operation]: operands.map((operand) => encode(operand)) };
  return type.wrap(() => node);
}

export function typeOf(value: unknown): Type {
  if (value instanceof Ref) return value[typeKey];
  if (typeof value === "number") return number;
  if (typeof value === "boolean") return bool;
  return typeof value === "string" ? string : untyped;
}

export function elementType<E>(collection: Ref): Type<E> {
  return (collection[typeKey].element ?? untyped) as Type<E>;
}

/** A reference to a string. The template loam.text joins it with others. */
export class StringRef extends Ref {
  declare private readonly isString: true;
}

/** A reference to a number. */
export class NumberRef extends Ref {
  plus(other: NumberLike): NumberRef {
    return make(number, "binary", "+", this, other);
  }
  minus(other: NumberLike): NumberRef {
    return make(number, "binary", "-", this, other);
  }
  times(other: NumberLike): NumberRef {
    return make(number, "binary", "*", this, other);
  }
  dividedBy(other: NumberLike): NumberRef {
    return make(number, "binary", "/", this, other);
  }
  modulo(other: NumberLike): NumberRef {
    return make(number, "binary", "%", this, other);
  }
  lessThan(other: NumberLike): BoolRef {
    return make(bool, "binary", "<", this, other);
  }
  atMost(other: NumberLike): BoolRef {
    return make(bool, "binary", "<=", this, other);
  }
  greaterThan(other: NumberLike): BoolRef {
    return make(bool, "binary", ">", this, other);
  }
  atLeast(other: NumberLike): BoolRef {
    return make(bool, "binary", ">=", this, other);
  }
}

/** A reference to a truth value. */
export class BoolRef extends Ref {
  and(other: BoolLike): BoolRef {
    return make(bool, "binary", "&&", this, other);
  }
  or(other: BoolLike): BoolRef {
    return make(bool, "binary", "||", this, other);
  }
  not(): BoolRef {
    return make(bool, "unary", "!", this);
  }
}

let depth = 0;

/** Numbers a loop by its depth, so that its names hide no outer ones and are stable. */
export function nested<T>(body: (level: number) => T): T {
  try {
    return body(++depth);
  } finally {
    --depth;
  }
}

type Callback<E, T> = (item: E, key: StringRef) => T;

function loop<E>(source: Ref, result: Callback<E, unknown>, keep: Callback<E, BoolLike>): Untyped {
  return nested((level) => {
    const names = [`key_${level}`, `item_${level}`];
    const key = make(string, "name", names[0]);
    const item = make(elementType<E>(source), "name", names[1]);
    const value = result(item, key);
    const condition = encode(keep(item, key));
    const isMap = source instanceof MapRef;
    const type: Type = isMap ? map(typeOf(value)) : list(typeOf(value));
    return type.wrap((expected) => ({
      [isMap ? "for_map" : "for"]: [
        ...names,
        encode(source),
        encode(value, expected.element),
        condition,
      ],
    }));
  });
}

/** What lists and sets share. */
export class Collection<E> extends Ref {
  length(): NumberRef {
    return make(number, "call", "length", this);
  }
  /** The list of what `change` gives for each item. */
  map<T>(change: (item: E) => T): ListRef<RefTo<T>> {
    return loop(this, change, () => true);
  }
  filter(keep: (item: E) => BoolLike): ListRef<E> {
    return loop(this, (item) => item, keep);
  }
}

/** A reference to a list, or to the instances that `loam.count` makes. */
export class ListRef<E> extends Collection<E> {
  at(index: NumberLike): E {
    return make(elementType<E>(this), "index", this, index);
  }
}

/** A reference to a set. */
export class SetRef<E> extends Collection<E> {
  toList(): ListRef<E> {
    return make(list(elementType<E>(this)), "call", "tolist", this);
  }
}

/** A reference to a map, or to the instances that `loam.forEach` makes. */
export class MapRef<E> extends Ref {
  get(key: StringLike): E {
    return make(elementType<E>(this), "index", this, key);
  }
  length(): NumberRef {
    return make(number, "call", "length", this);
  }
  keys(): ListRef<StringRef> {
    return make(list(string), "call", "keys", this);
  }
  values(): ListRef<E> {
    return make(list(elementType<E>(this)), "call", "values", this);
  }
  /** The same keys, each with what `change` gives for the key and its value. */
  map<T>(change: (key: StringRef, value: E) => T): MapRef<RefTo<T>> {
    return loop<E>(
      this,
      (item, key) => change(key, item),
      () => true,
    );
  }
  filter(keep: (key: StringRef, value: E) => BoolLike): MapRef<E> {
    return loop<E>(
      this,
      (item) => item,
      (item, key) => keep(key, item),
    );
  }
}

function describe<R>(
  Class: new (type: Type, write: Write) => R,
  facts: Omit<Type, "wrap">,
): Type<R> {
  const type: Type<R> = { ...facts, wrap: (write) => new Class(type, write) };
  return type;
}

export const string = describe(StringRef, { constraint: "string" });
export const number = describe(NumberRef, { constraint: "number" });
export const bool = describe(BoolRef, { constraint: "bool" });

export function list<E>(element: Type<E>): Type<ListRef<E>> {
  return describe(ListRef<E>, { constraint: `list(${element.constraint})`, element });
}

export function set<E>(element: Type<E>): Type<SetRef<E>> {
  return describe(SetRef<E>, { constraint: `set(${element.constraint})`, element });
}

export function map<E>(element: Type<E>): Type<MapRef<E>> {
  return describe(MapRef<E>, { constraint: `map(${element.constraint})`, element });
}

/** Any property of such a reference is an attribute or an index. */
export const untyped: Type<Untyped> = {
  constraint: "any",
  wrap: (write) =>
    new Proxy(new Ref(untyped, write), {
      get(target, key): unknown {
        // `await` takes whatever has a `then` for a promise.
        const isOwn = typeof key === "symbol" || key === "then" || key === "toJSON";
        return isOwn ? Reflect.get(target, key) : make(untyped, "attr", target, key);
      },
    }),
};

function describeFields<R>(fields: Fields, isBlock: boolean): Type<R> {
  class ObjectRef extends Ref {}
  for (const [property, [name, type]] of Object.entries(fields)) {
    Object.defineProperty(ObjectRef.prototype, property, {
      get(this: Ref) {
        return make(type, "attr", this, name);
      },
    });
  }
  return describe(ObjectRef, { constraint: "any", fields, isBlock }) as Type<R>;
}

/** For generated code: an object type. */
export function object<R>(fields: Fields): Type<R> {
  return describeFields(fields, false);
}

/** For generated code: the body of a block. */
export function block<R>(fields: Fields): Type<R> {
  return describeFields(fields, true);
}
