// Declarations. Each is appended to the record at once, and Loam makes the configuration of it.

import { Collection, elementType, encode, encodeMembers, isPlainObject, list } from "./values.js";
import { make, map, number, Ref, string, typeOf, untyped } from "./values.js";
import type { BoolLike, ListLike, ListRef, MapRef, NumberLike, NumberRef } from "./values.js";
import type { RefTo, StringLike, StringRef, Type, Untyped } from "./values.js";

// Declared here, so that a program needs no package of types for Node.js.
declare const process: {
  env: Record<string, string | undefined>;
  stderr: { write(text: string): void };
  getBuiltinModule(name: "fs"): { appendFileSync(path: string, text: string): void };
};

const recordPath = process.env["LOAM_PROGRAM_RECORD"];

/** Loam would read a lone surrogate as U+FFFD. */
function requireUnicode(key: string, value: unknown): unknown {
  if ([key, value].some((text) => typeof text === "string" && /\p{Surrogate}/u.test(text))) {
    throw new TypeError("a configuration cannot hold text that is not Unicode");
  }
  return value;
}

function append(entry: object): void {
  if (!recordPath) return;
  const line = JSON.stringify(entry, requireUnicode) + "\n";
  process.getBuiltinModule("fs").appendFileSync(recordPath, line);
}

append({ format: 1 });
if (!recordPath) process.stderr.write('Nothing is kept unless Loam runs this: try "loam plan".\n');

/** The text of a stack, unlike its call sites, has been through the source maps. */
function callers(): [string, number][] {
  const frames: [string, number][] = [];
  for (const line of new Error().stack?.split("\n") ?? []) {
    const [, isUrl, file, row] = /(?:at |\()(file:\/\/)?(\/.*):(\d+):\d+\)?$/.exec(line) ?? [];
    if (file) frames.push([isUrl ? decodeURIComponent(file) : file, Number(row)]);
  }
  const sdk = frames[0]?.[0].replace(/loam\/blocks\.\w+$/, "") ?? "";
  return frames.filter(([file]) => !file.startsWith(sdk));
}

function record(entry: object, meta: object): void {
  append({ ...entry, meta: encodeMembers(meta, untyped), at: callers() });
}

/** The compiler misses these in an object that is passed by name, and may not have run at all. */
function refuseOptions(unknown: object): void {
  const names = Object.keys(unknown).join(", ");
  if (names) throw new TypeError(`there is no option ${names} here`);
}

/** Something that must hold, and what to say if it does not. */
export interface Condition {
  condition: BoolLike;
  errorMessage: StringLike;
}

function conditions(given: readonly Condition[] | undefined): unknown {
  return given?.map((each) => ({ condition: each.condition, error_message: each.errorMessage }));
}

/** A provider's configuration. One with an alias is chosen through `Options`. */
export interface Provider {
  readonly providerAddress: string;
}

export interface ProviderOptions {
  alias?: string;
}

/** For generated code. */
export function declareProvider(
  name: string,
  type: Type,
  settings: object,
  { alias, ...others }: ProviderOptions,
): Provider {
  refuseOptions(others);
  const entry = { block: "provider", labels: [name], arguments: encodeMembers(settings, type) };
  record(entry, { alias });
  return { providerAddress: alias ? `${name}.${alias}` : name };
}

/** The meta-arguments of a resource. Callbacks get the resource itself. */
export interface Options<R> {
  provider?: Provider;
  dependsOn?: readonly Ref[];
  enabled?: BoolLike;
  createBeforeDestroy?: boolean;
  preventDestroy?: boolean;
  ignoreChanges?: ((self: R) => readonly Ref[]) | "all";
  replaceTriggeredBy?: readonly Ref[];
  preconditions?: readonly Condition[];
  postconditions?: (self: R) => readonly Condition[];
}

/** For generated code. */
export function declareResource<R>(
  block: string,
  kind: string,
  provider: string,
  type: Type<R>,
  name: string,
  args: object,
  {
    provider: chosen,
    dependsOn,
    enabled,
    createBeforeDestroy,
    preventDestroy,
    ignoreChanges,
    replaceTriggeredBy,
    preconditions,
    postconditions,
    ...others
  }: Options<R>,
): R {
  refuseOptions(others);
  const self = make(type, "name", "self");
  record(
    { block, labels: [kind, name], arguments: encodeMembers(args, type) },
    {
      provider: chosen?.providerAddress ?? (provider || undefined),
      depends_on: dependsOn,
      enabled,
      create_before_destroy: createBeforeDestroy,
      prevent_destroy: preventDestroy,
      ignore_changes: typeof ignoreChanges === "function" ? ignoreChanges(self) : ignoreChanges,
      replace_triggered_by: replaceTriggeredBy,
      precondition: conditions(preconditions),
      postcondition: conditions(postconditions?.(self)),
    },
  );
  return make(type, "name", ...(block === "resource" ? [] : [block]), kind, name);
}

/** The meta-arguments of a module call. */
export interface ModuleOptions {
  /** By the names inside the module. */
  providers?: Readonly<Record<string, Provider>>;
  dependsOn?: readonly Ref[];
  enabled?: BoolLike;
}

/** For generated code. */
export function declareModule<R>(
  source: string,
  version: string,
  variables: Type,
  outputs: Type<R>,
  name: string,
  args: object,
  { providers, dependsOn, enabled, ...others }: ModuleOptions,
): R {
  refuseOptions(others);
  const passed = Object.entries(providers ?? {}).map(([key, each]) => [key, each.providerAddress]);
  record(
    { block: "module", labels: [name], arguments: encodeMembers(args, variables) },
    {
      source,
      version: version || undefined,
      providers: providers && Object.fromEntries(passed),
      depends_on: dependsOn,
      enabled,
    },
  );
  return make(outputs, "name", "module", name);
}

let repetitions = 0;

/** One call of `count` or `forEach`. Its number tells whose index or key a block uses. */
class Repetition {
  private readonly repetition = ++repetitions;

  name<R>(type: Type<R>, ...name: string[]): R {
    return type.wrap(() => ({ name, repetition: this.repetition }));
  }

  repeat(collection: (element: Type) => Type, declared: Ref, meta: object): Untyped {
    const node = encode(declared);
    record({ repeat: node, repetition: this.repetition }, meta);
    return collection(typeOf(declared)).wrap(() => node);
  }
}

/** Repeats the one block that `declare` makes and returns. It gets the index. */
export function count<D extends Ref>(
  times: NumberLike,
  declare: (index: NumberRef) => D,
): ListRef<D> {
  const repetition = new Repetition();
  const declared = declare(repetition.name(number, "count", "index"));
  return repetition.repeat(list, declared, { count: times });
}

/** Repeats the one block that `declare` makes and returns. It gets the key and the value. */
export function forEach<E, D extends Ref>(
  items: MapRef<E>,
  declare: (key: StringRef, value: E) => D,
): MapRef<D>;
export function forEach<D extends Ref>(
  items: ListLike<StringLike, StringRef>,
  declare: (key: StringRef, value: StringRef) => D,
): MapRef<D>;
export function forEach<T, D extends Ref>(
  items: Readonly<Record<string, T>>,
  declare: (key: StringRef, value: RefTo<T>) => D,
): MapRef<D>;
export function forEach(items: unknown, declare: (key: StringRef, value: Untyped) => Ref): Untyped {
  let type: Type = items instanceof Ref ? elementType(items) : string;
  if (Array.isArray(items) || items instanceof Collection) {
    items = make(untyped, "call", "toset", items);
  } else if (isPlainObject(items)) {
    const [first = untyped, ...others] = Object.values(items).map(typeOf);
    type = others.every((other) => other.constraint === first.constraint) ? first : untyped;
  }
  const repetition = new Repetition();
  const key = repetition.name(string, "each", "key");
  const declared = declare(key, repetition.name(type, "each", "value"));
  return repetition.repeat(map, declared, { for_each: items });
}

export interface VariableOptions<R> {
  default?: unknown;
  description?: string;
  sensitive?: boolean;
  ephemeral?: boolean;
  nullable?: boolean;
  validations?: (value: R) => readonly Condition[];
}

/** Declares an input variable, such as `variable("zones", list(string))`. */
export function variable<R>(name: string, type: Type<R>, options: VariableOptions<R> = {}): R {
  const ref = make(type, "name", "var", name);
  const { validations, ...plain } = options;
  const meta = { ...plain, type: type.constraint, validation: conditions(validations?.(ref)) };
  record({ block: "variable", labels: [name] }, meta);
  return ref;
}

/** Hands Loam a secret as the value of a sensitive variable, so that no file holds it. */
export function secret(
  name: string,
  value: string,
  options: { ephemeral?: boolean } = {},
): StringRef {
  if (typeof value !== "string") throw new TypeError(`the secret ${name} must be a string`);
  const meta = { ...options, type: "string", sensitive: true };
  record({ block: "variable", labels: [name], secret: value }, meta);
  return make(string, "name", "var", name);
}

/** Declares a local value, which .tf files can use too. */
export function local<T>(name: string, value: T): RefTo<T> {
  record({ block: "locals", labels: [], arguments: { [name]: encode(value) } }, {});
  return make(typeOf(value), "name", "local", name) as RefTo<T>;
}

export interface OutputOptions {
  description?: string;
  sensitive?: boolean;
  dependsOn?: readonly Ref[];
  preconditions?: readonly Condition[];
}

/** Declares an output. One that holds a secret must say that it is sensitive. */
export function output(name: string, value: unknown, options: OutputOptions = {}): void {
  const { dependsOn, preconditions, ...plain } = options;
  record(
    { block: "output", labels: [name], arguments: { value: encode(value) } },
    { ...plain, depends_on: dependsOn, precondition: conditions(preconditions) },
  );
}

/** Adopts an existing object as a resource, an instance of one, or an address. */
export function importTo(to: Ref | string, id: StringLike): void {
  record({ block: "import", labels: [], arguments: { id: encode(id) } }, { to });
}

/** Says that what the state knows by the address `from` is now `to`. */
export function moved(from: Ref | string, to: Ref | string): void {
  record({ block: "moved", labels: [] }, { from, to });
}

/** Forgets what the program no longer declares, and by default leaves the object alone. */
export function removed(address: string, options: { destroy?: boolean | undefined } = {}): void {
  const { destroy = false, ...others } = options;
  refuseOptions(others);
  record({ block: "removed", labels: [] }, { from: address, destroy });
}
