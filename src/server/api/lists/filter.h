#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "server/api/lists/field_path.h"

namespace loam::server::api {

/// A list's `filter`: AIP-160 without functions, bare words and groups of values.
class Filter {
 public:
  /// Empty text lets everything through. Throws `Refusal`, naming what is wrong or unsupported.
  Filter(const Shape& record, std::string_view text);

  [[nodiscard]] bool is_empty() const { return root_.operands.empty(); }
  [[nodiscard]] bool matches(const Json& record) const { return root_.matches(record); }
  /// The value that this field has in every match, so that an index can help. Else empty.
  [[nodiscard]] std::string demanded_value(std::string_view field) const;

 private:
  enum class Test : std::uint8_t { all, any, negation, equal, less, greater, has_key, present };

  struct Node {
    Test test = Test::all;
    std::vector<Node> operands;
    std::optional<FieldPath> field;
    std::string literal;
    std::string key;  // The literal's sort key.

    [[nodiscard]] bool matches(const Json& record) const;
    [[nodiscard]] bool holds_for(const Json& value) const;
  };
  class Parser;

  Node root_;
};

}  // namespace loam::server::api
