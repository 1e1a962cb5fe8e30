#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/json.h"

// A value in a program's record is a JSON scalar or array, or an object with one member that says
// what it is: `{"attr": [value, "id"]}`. All the language's syntax and escaping is here, so that
// the runtimes know none of it.
namespace loam::codegen {

/// A value that the language cannot express. The message is a sentence for the program's author.
struct ValueError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// How the language reads the JSON in some place.
enum class Reading : std::uint8_t {
  templates,  // Strings are templates: the usual way.
  constant,   // Strings are text, and there are no references.
  address,    // Strings are code.
};

/// In native syntax. Throws `ValueError`.
[[nodiscard]] std::string expression_code(const Json& value);
/// Throws `ValueError`.
void write_value(JsonWriter& out, const Json& value, Reading reading);

using Members = std::vector<const Json*>;
/// The members of a JSON object, sorted by name.
[[nodiscard]] Members sorted_members(const Json& object);
/// Writes arguments and nested blocks into an object that is open. Throws `ValueError`.
void write_members(JsonWriter& out, const Members& members, Reading reading);

}  // namespace loam::codegen
