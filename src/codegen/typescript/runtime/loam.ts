// What every Loam program needs: references, expressions and the language's own blocks.

export * from "./loam/blocks.js";
export * from "./loam/expressions.js";
export {
  block,
  bool,
  BoolRef,
  list,
  ListRef,
  map,
  MapRef,
  number,
  NumberRef,
  object,
  Ref,
  set,
  SetRef,
  string,
  StringRef,
  untyped,
} from "./loam/values.js";
export type {
  Blocks,
  BoolLike,
  Dynamic,
  LabelledBlocks,
  ListLike,
  MapLike,
  NumberLike,
  StringLike,
  Type,
  Untyped,
} from "./loam/values.js";
