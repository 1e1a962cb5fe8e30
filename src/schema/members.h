#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "schema/schema.h"

// One view of attributes and nested blocks, for the rules that treat them alike.
namespace loam::schema {

struct Member {
  std::string_view name;
  Type type;
  const Attribute* attribute = nullptr;  // Null for a block.
  const Block* nested = nullptr;         // Null for a plain attribute.
  Nesting nesting = Nesting::single;

  /// Whether its value is one object of `nested`, and not a collection of them.
  [[nodiscard]] bool is_single() const {
    return nesting == Nesting::single || nesting == Nesting::group;
  }
  /// Its value in an object of the block. Null or unknown, but typed, if the object is.
  [[nodiscard]] Value in(const Value& object) const;
};

/// In the order of the block's type.
[[nodiscard]] std::vector<Member> members_of(const Block& block);

/// The type of one `object`, or of a collection of them.
[[nodiscard]] Type nest(Nesting nesting, Type object);

/// The value of a block member for which no block is written.
[[nodiscard]] Value no_blocks(const Member& member);

/// The member of `other` that stands where member `index` of a list, tuple, map or object does.
[[nodiscard]] const Value* counterpart(const Value& container, std::size_t index,
                                       const Value& other);

/// Replaces each object in the value of a member with nested objects.
[[nodiscard]] Value map_objects(const Member& member, const Value& value,
                                const std::function<Value(const Value&)>& change);

/// Rebuilds an object, member by member. A null or unknown stays as it is.
[[nodiscard]] Value map_members(const Block& block, const Value& object,
                                const std::function<Value(const Member&, const Value&)>& change);

/// Equal but for the refinements of unknowns, which older providers drop.
[[nodiscard]] bool same_unrefined(const Value& a, const Value& b);

}  // namespace loam::schema
