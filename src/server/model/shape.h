#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace loam::server {

/// Describes a C++ type to the JSON codec and to OpenAPI, so that neither can drift from the other.
struct Shape {
  enum class Kind : std::uint8_t {
    text,      // std::string
    integer,   // std::int64_t
    boolean,   // bool
    time,      // Time, as RFC 3339
    duration,  // std::chrono::seconds, as "3600s"
    json,      // RawJson
    choice,    // An enumeration of one byte.
    optional,
    list,
    map,
    object
  };

  struct Field {
    enum class Access : std::uint8_t {
      input,    // A caller sets it.
      output,   // The service sets it; ignored in a request.
      internal  // Only stored.
    };
    std::string_view name;
    Access access;
    std::string_view description;
    const Shape* shape;
    std::function<void*(void* object)> in;
  };

  /// A field of Infrastructure Manager's that Loam does not have.
  struct Unsupported {
    std::string_view name;
    std::string_view instead;
  };

  using Visitor = std::function<void(std::string_view key, const void* element)>;

  Kind kind;
  std::string_view name;                  // Of an object.
  std::vector<Field> fields;              // Of an object.
  std::vector<Unsupported> unsupported;   // Of an object.
  std::vector<std::string_view> choices;  // By the enumerator's value.

  // Of an optional, list or map. Only a map has keys.
  const Shape* element = nullptr;
  void (*each)(const void* container, const Visitor& visit) = nullptr;
  void* (*add)(void* container, std::string_view key) = nullptr;
  void (*remove)(void* map, std::string_view key) = nullptr;

  /// A null `source` resets `target`.
  void (*assign)(void* target, const void* source) = nullptr;
};

/// Defined for the records and enumerations of records.h, and for lists of `Resource`,
/// `ResourceChange` and `ResourceDrift`.
template <typename T>
[[nodiscard]] const Shape& shape_of();

}  // namespace loam::server
