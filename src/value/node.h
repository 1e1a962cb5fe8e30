#pragma once

#include <atomic>

#include "value/value.h"

// How a `Value` is stored; private to this folder. The lowest two bits of a handle are its marks.
// If the next bit is set, the rest is the address of a counted `Node`. Otherwise nothing is
// allocated, and two more bits give the `Form` of what the others hold.
namespace loam {

/// The head of one allocation. The payload follows it: the bytes of a string, a `Number`, a
/// `Refinement`, or the members of a container and then, for a map, its keys.
struct Value::Node {
  enum class Form : std::uint8_t {
    null,     // The address of its type, or zero for dynamic.
    unknown,  // The same.
    empty,    // The type of a string or container with nothing in it.
    scalar,   // A bool or a small integer with its precision.
    shared,
  };

  Type type;
  std::size_t size = 0;   // Of a string or container.
  std::size_t parts = 0;  // Of a container: see `count_parts`.
  mutable std::atomic<std::uint32_t> references = 1;
  Marks inner_marks = Marks::none;
  bool is_unknown = false;
  bool has_unknown = false;

  template <typename Payload>
  [[nodiscard]] const Payload* payload() const {
    return reinterpret_cast<const Payload*>(this + 1);
  }

  static Form form_of(const Value& value) {
    if ((value.bits_ & shared_bit) != 0) return Form::shared;
    return static_cast<Form>(value.bits_ >> 3 & 3);
  }
  /// Null unless the form is `shared`.
  static const Node* of(const Value& value);

  static Value typed(Form form, Type type);
  static Value scalar(std::uintptr_t kind, std::int64_t content);
  /// The caller fills in the payload and then calls `adopt`.
  static Node* allocate(Type type, std::size_t payload_bytes);
  static Value adopt(const Node* node);
  /// Moves from `members`, which must be in order and of the types that `type` says.
  static Value container(Type type, std::span<Value> members, std::span<const Value> keys = {});
  static std::span<const Value> map_keys(const Value& map);
};

}  // namespace loam
