#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/expected.h"
#include "value/value.h"

namespace loam {

struct PathStep {
  enum class Kind : std::uint8_t { attribute, index };
  Kind kind = Kind::attribute;
  Value key;  // A name; or a number, a map key or the element of a set.

  static PathStep attribute(std::string name) {
    return {Kind::attribute, Value::string(std::move(name))};
  }
  static PathStep index(Value key) { return {Kind::index, std::move(key)}; }
  friend bool operator==(const PathStep&, const PathStep&) = default;
};

/// The way from a value to one of its parts.
using Path = std::vector<PathStep>;

/// `.tags["a"].ports[0]`
[[nodiscard]] std::string path_text(const Path& path);
/// The part at `path`, with the marks above it. Unknown below an unknown; nothing if absent.
[[nodiscard]] std::optional<Value> value_at(const Value& value, const Path& path);
/// As `value_at`, but null if absent.
[[nodiscard]] Value part_at(const Value& value, const Path& path);
/// The step from a container to its member number `index`.
[[nodiscard]] PathStep step_to(const Value& container, std::size_t index);

/// What is wrong with a part of a value. The message never holds a sensitive value.
struct ValueError {
  Path path;
  std::string message;
  /// The path in words and the message: `attribute "a": element 0: string required`.
  [[nodiscard]] std::string text() const;
  /// The same error, seen from the container one step further out.
  [[nodiscard]] ValueError inside(PathStep step) &&;
};
using ValueResult = Expected<Value, ValueError>;

/// Rebuilds a value from the leaves up. `change` sees each part after its members.
[[nodiscard]] Value transform(const Value& value,
                              const std::function<Value(const Path&, const Value&)>& change);
[[nodiscard]] Value unknowns_as_null(const Value& value);

/// The outermost and inner parts that carry `mark`, in the order of members.
[[nodiscard]] std::vector<Path> marked_paths(const Value& value, Marks mark);
/// Paths that lead nowhere are skipped. A path into a set marks the set.
[[nodiscard]] Value mark_paths(const Value& value, const std::vector<Path>& paths, Marks mark);

}  // namespace loam
