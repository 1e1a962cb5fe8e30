#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "server/model/records.h"
#include "server/model/shape.h"

// Records as JSON. Empty fields are left out, except choices and `done`.
namespace loam::server {

enum class Form : std::uint8_t {
  stored,   // Every field.
  shown,    // No internal field. Unknown ones are skipped when read. See `redacted` for secrets.
  request,  // Input fields only. An unknown or unsupported field is refused when read.
};

void write_shaped(JsonWriter& out, const Shape& shape, const void* record, Form form);
/// Throws `Refusal`, naming the field, for JSON that does not fit.
void read_shaped(const Json& json, const Shape& shape, void* record, Form form);
/// Copies the input field at `path`, such as "terraformBlueprint.gitSource.ref" or "labels.team",
/// in camel or snake case. Throws `Refusal` if there is no such field.
void copy_shaped_field(const Shape& shape, std::string_view path, const void* from, void* to);
/// The names of the input fields that are not empty.
[[nodiscard]] std::vector<std::string> given_fields(const Shape& shape, const void* record);
/// Throws `Refusal` for malformed text.
[[nodiscard]] JsonDocument parse_json(std::string_view text);

template <typename T>
[[nodiscard]] std::string to_json(const T& record, Form form) {
  JsonWriter out;
  write_shaped(out, shape_of<T>(), &record, form);
  return out.take();
}

template <typename T>
[[nodiscard]] T from_json(const Json& json, Form form) {
  T record{};
  read_shaped(json, shape_of<T>(), &record, form);
  return record;
}

template <typename T>
[[nodiscard]] T from_json(std::string_view text, Form form) {
  return from_json<T>(parse_json(text).root(), form);
}

/// "WAITING_FOR_APPROVAL"
template <typename Enumeration>
[[nodiscard]] std::string_view name_of(Enumeration choice) {
  return shape_of<Enumeration>().choices.at(static_cast<std::size_t>(choice));
}

/// RFC 3339 with milliseconds, so that the order of texts is that of times.
[[nodiscard]] std::string format_time(Time time);

}  // namespace loam::server
