#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace loam::schema {

enum class Nesting : std::uint8_t { single, group, list, set, map };

struct Documentation {
  std::string text;
  bool markdown = false;
  bool deprecated = false;
};

struct Block;

struct Attribute {
  std::string name;
  Type type;  // For nested attributes, the type that they imply.
  bool required = false;
  bool optional = false;
  bool computed = false;
  bool sensitive = false;
  bool write_only = false;
  std::shared_ptr<const Block> nested;  // Protocol 6's nested attributes; it holds no blocks.
  Nesting nesting = Nesting::single;    // Of `nested`.
  Documentation documentation;
};

struct NestedBlock {
  std::string name;
  Nesting nesting = Nesting::list;
  std::shared_ptr<const Block> block;
  std::int64_t min_items = 0;
  std::int64_t max_items = 0;  // Zero for no limit.
};

/// The shape of a body and of the object that it makes. Build one with `make_block`.
struct Block {
  std::vector<Attribute> attributes;  // Sorted by name.
  std::vector<NestedBlock> blocks;    // Sorted by name.
  Documentation documentation;
  Type type;
  bool has_sensitive = false;  // At any depth.
  bool has_write_only = false;

  [[nodiscard]] const Attribute* find_attribute(std::string_view name) const;
  [[nodiscard]] const NestedBlock* find_block(std::string_view name) const;
  /// What an empty body gives: null attributes and empty collections of blocks.
  [[nodiscard]] Value empty_value() const;
};
using BlockPtr = std::shared_ptr<const Block>;

/// Sorts the members and works out the rest, including the type of nested attributes.
[[nodiscard]] BlockPtr make_block(std::vector<Attribute> attributes,
                                  std::vector<NestedBlock> blocks = {},
                                  Documentation documentation = {});

/// Of a resource type, or of a provider's own settings.
struct Schema {
  std::int64_t version = 0;
  BlockPtr block;  // Null for "there is no such thing".

  explicit operator bool() const { return block != nullptr; }
};

}  // namespace loam::schema
