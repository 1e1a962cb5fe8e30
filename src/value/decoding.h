#pragma once

#include <functional>
#include <string>
#include <vector>

#include "value/path.h"

// What the JSON and msgpack readers share; private to this folder. Inside a reader a problem is
// thrown as a `ValueError`, which collects its path on the way out.
namespace loam {

[[noreturn]] void refuse_encoding(std::string message);

/// Runs a reader, and turns what it throws into a result.
ValueResult run_decoder(const std::function<Value()>& read);

/// Reads one member. `step` is called only to describe a failure.
template <typename Step, typename Read>
Value decode_member(const Step& step, const Read& read) {
  try {
    return read();
  } catch (ValueError& error) {
    throw std::move(error).inside(step());
  }
}

[[nodiscard]] PathStep step_to_index(std::size_t index);
[[nodiscard]] PathStep step_to_key(Type container, std::string_view key);

/// Finds an attribute by name, trying `expected` first, as writers keep the order.
[[nodiscard]] std::size_t attribute_index(Type object, std::string_view name, std::size_t expected);

/// These refuse members that differ in type.
[[nodiscard]] Value decoded_sequence(Type type, std::vector<Value> members);
[[nodiscard]] Value decoded_map(Type type, std::vector<Value::Entry> entries);

}  // namespace loam
