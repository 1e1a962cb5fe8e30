#pragma once

#include <initializer_list>
#include <string_view>

#include "server/model/shape.h"

// Shapes of bodies that are no records. They describe JSON, and stand for no C++ type.
namespace loam::server::api {

struct MessageField {
  std::string_view name;
  const Shape* shape;
  std::string_view description;
};

[[nodiscard]] const Shape* scalar(Shape::Kind kind);
// These keep what they make for good, and are only for building the table of routes.
[[nodiscard]] const Shape* list_of(const Shape& element);
/// Has the fields of `base` too, if there is one.
[[nodiscard]] const Shape* message(std::string_view name,
                                   std::initializer_list<MessageField> fields,
                                   const Shape* base = nullptr);

[[nodiscard]] inline MessageField text_field(std::string_view name, std::string_view description) {
  return {name, scalar(Shape::Kind::text), description};
}
[[nodiscard]] const Shape* empty_message();
[[nodiscard]] inline bool is_message(const Shape& shape) {
  return shape.fields.empty() || shape.fields.back().in == nullptr;
}

}  // namespace loam::server::api
