#pragma once

#include <memory>

#include "hcl/body.h"
#include "schema/schema.h"

namespace loam::schema {

/// A body matched against its schema once, to be evaluated for any number of instances.
/// Handles `dynamic` blocks, and lists of objects that old providers let one write as blocks.
/// Immutable, so thread-safe and cheap to copy. The body's file must outlive it.
class Decoder {
 public:
  struct Bound;

  Decoder() = default;
  /// Reports all that is wrong whatever the values: unknown, missing and repeated names.
  Decoder(const hcl::Body& body, BlockPtr block, Diagnostics& diagnostics);

  /// An object of the block's type, with the marks of its expressions.
  [[nodiscard]] Value evaluate(const hcl::Scope& scope, Diagnostics& diagnostics) const;

  /// Without the iterators of dynamic blocks.
  [[nodiscard]] const hcl::Uses& uses() const;
  /// Where the part at `path` is written, as OpenTofu places a provider's complaint about it:
  /// the argument's expression, else the closest block around it.
  [[nodiscard]] Range locate(const Path& path) const;

 private:
  std::shared_ptr<const Bound> bound_;
};

}  // namespace loam::schema
