#pragma once

#include <string>
#include <vector>

#include "hcl/parse.h"
#include "stack/config/shape.h"

namespace loam::stack {

/// A file or block that fits its shape, and is not evaluated yet.
struct Syntax {
  const Shape* shape = nullptr;  // Null where the names are free, as in a file of values.
  std::string label;
  Range range;
  std::vector<hcl::Attribute> attributes;
  std::vector<Syntax> blocks;
};

/// The key of a member of an object, if it is written out. Empty if it is computed.
[[nodiscard]] std::string literal_key(const hcl::Pair& pair);

/// Immutable, so units share it.
struct ParsedFile {
  hcl::File file;
  Syntax syntax;
  Diagnostics problems;

  /// Of a file with free names and constant values, as one object.
  [[nodiscard]] Value constants(Diagnostics& diagnostics) const;
};

/// `name` is how messages show the file. `shape` may be null.
[[nodiscard]] ParsedFile parse_settings(const std::string& path, const std::string& name,
                                        const Shape* shape);

}  // namespace loam::stack
