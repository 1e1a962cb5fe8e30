#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/decoder.h"

// A body matched against its schema; private to this folder.
namespace loam::schema {

struct BoundArgument {
  hcl::Attribute syntax;
  std::size_t index = 0;  // In the block's type.
  Type constraint;
};

/// What a `dynamic` block says besides its content.
struct Repetition {
  const hcl::Expression* collection = nullptr;
  const hcl::Expression* label = nullptr;  // For a map of blocks.
  std::string iterator;
  Diagnostics content_problems;  // They count only if the content is used.
};

/// One written block, which a repetition turns into any number.
struct BoundBlock {
  std::shared_ptr<const Decoder::Bound> body;
  Range header;
  std::string label;
  std::optional<Repetition> repetition;
};

/// The written blocks of one type.
struct BlockGroup {
  NestedBlock schema;
  std::size_t index = 0;  // In the enclosing block's type.
  std::vector<BoundBlock> blocks;
  bool is_dynamic = false;
};

struct Decoder::Bound {
  BlockPtr block;
  Value empty;  // Gives what is not written.
  std::vector<BoundArgument> arguments;
  std::vector<BlockGroup> groups;
  Range missing_item;
  hcl::Uses uses;  // Kept for the outermost body only.
};

/// Checks the number of blocks of a group, given the written block that each came from.
void check_block_count(const NestedBlock& schema, const std::vector<const BoundBlock*>& blocks,
                       const Range& missing_item, Diagnostics& diagnostics);

/// The attributes that `body` writes as blocks, with a schema for those. The old SDK allows this
/// for lists and sets of objects.
[[nodiscard]] std::vector<NestedBlock> attributes_as_blocks(const hcl::Body& body,
                                                            const Block& block);

}  // namespace loam::schema
