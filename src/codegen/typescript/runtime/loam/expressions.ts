// Ways to compute with references.

import { bool, Collection, Dynamic, elementType, encode, make } from "./values.js";
import { MapRef, nested, string, typeOf } from "./values.js";
import type { BoolLike, BoolRef, NumberLike, Ref, RefTo } from "./values.js";
import type { StringLike, StringRef, Type, Untyped } from "./values.js";

/** Joins text and references: loam.text`https://${host.name}/`. */
export function text(
  literals: TemplateStringsArray,
  ...parts: (StringLike | NumberLike | BoolLike)[]
): StringRef {
  const all = literals.flatMap((literal, i) => (i === 0 ? [literal] : [parts[i - 1], literal]));
  return make(string, "text", ...all);
}

export function equal(a: unknown, b: unknown): BoolRef {
  return make(bool, "binary", "==", a, b);
}

/** One of two values, chosen once the condition is known. */
export function when<T>(condition: BoolLike, then: T, otherwise: unknown): RefTo<T> {
  return typeOf(then).wrap((expected) => ({
    if: [encode(condition), encode(then, expected), encode(otherwise, expected)],
  })) as RefTo<T>;
}

/** Takes any value as a reference of this type. It converts nothing. */
export function cast<R>(type: Type<R>, value: unknown): R {
  const node = encode(value, type);
  return type.wrap(() => node);
}

/** Code in the configuration language, such as "path.module" or a name from a .tf file. */
export function expression<R>(type: Type<R>, code: string): R {
  return make(type, "code", code);
}

/** Calls a function by its name. The last of `types` also serves all further arguments. */
export function call<R>(type: Type<R>, name: string, values: unknown[], types: Type[] = []): R {
  const nodes = values.map((value, i) => encode(value, types[i] ?? types.at(-1)));
  return type.wrap(() => ({ call: [name, ...nodes] }));
}

/** A block for each item of a list or set, or for each key and value of a map. */
export function dynamic<E, B>(items: Collection<E>, block: (item: E) => B): Dynamic<B>;
export function dynamic<E, B>(items: MapRef<E>, block: (key: StringRef, value: E) => B): Dynamic<B>;
export function dynamic<B>(items: Ref, block: (...pair: Untyped[]) => B): Dynamic<B> {
  if (!(items instanceof Collection || items instanceof MapRef)) {
    throw new TypeError("dynamic takes a reference to a list, set or map; use loam.cast(...)");
  }
  return nested((level) => {
    const name = `each_${level}`;
    const keys = items instanceof MapRef ? [make(string, "name", name, "key")] : [];
    const content = block(...keys, make(elementType(items), "name", name, "value"));
    return new Dynamic((type) => ({ dynamic: [name, encode(items), encode(content, type)] }));
  });
}
