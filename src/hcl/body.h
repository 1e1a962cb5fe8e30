#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/expression.h"

namespace loam::hcl {

class Body;
using BodyPtr = std::shared_ptr<const Body>;

struct Attribute {
  std::string name;
  const Expression* expression = nullptr;
  Range name_range;
  Range range;
};

struct Block {
  std::string type;
  std::vector<std::string> labels;
  BodyPtr body;
  Range type_range;
  std::vector<Range> label_ranges;
  Range header;  // The type and labels.
};

struct AttributeRule {
  std::string_view name;
  bool required = false;
};
struct BlockRule {
  std::string_view type;
  std::vector<std::string_view> labels;  // Their names, for messages.
};
/// What a body may hold. JSON syntax needs this to tell blocks from attributes.
struct BodyRules {
  std::vector<AttributeRule> attributes;
  std::vector<BlockRule> blocks;
};

/// In source order.
struct Content {
  std::vector<Attribute> attributes;
  std::vector<Block> blocks;
  BodyPtr rest;  // From `partial_content`: what the rules did not name.

  [[nodiscard]] const Attribute* find(std::string_view name) const;
};

/// The inside of a file or block. Immutable, so thread-safe. Its `File` must outlive it.
class Body {
 public:
  virtual ~Body() = default;

  /// Whatever the rules do not name is an error, with a suggestion.
  [[nodiscard]] virtual Content content(const BodyRules& rules, Diagnostics& diagnostics) const = 0;
  [[nodiscard]] virtual Content partial_content(const BodyRules& rules,
                                                Diagnostics& diagnostics) const = 0;
  /// For bodies with free names and no blocks.
  [[nodiscard]] virtual std::vector<Attribute> attributes(Diagnostics& diagnostics) const = 0;
  /// Where to point when something is missing.
  [[nodiscard]] virtual Range missing_item_range() const = 0;
  /// Whether there is nothing in it at all.
  [[nodiscard]] virtual bool empty() const = 0;
  /// What all its expressions use, at any depth, for when there are no rules to read it by.
  virtual void collect_uses(Uses& uses) const = 0;
};

/// A body with nothing in it, which points at `range`.
[[nodiscard]] BodyPtr empty_body(const Range& range = {});

}  // namespace loam::hcl
