#include "server/api/messages.h"

#include <array>
#include <deque>
#include <utility>

namespace loam::server::api {
namespace {

const Shape* keep_shape(Shape shape) {
  static std::deque<Shape> kept;
  return &kept.emplace_back(std::move(shape));
}

}  // namespace

const Shape* scalar(Shape::Kind kind) {
  using enum Shape::Kind;
  static const std::array<Shape, 6> shapes{
      {{text}, {integer}, {boolean}, {time}, {duration}, {json}}};
  return &shapes.at(static_cast<std::size_t>(kind));
}

const Shape* list_of(const Shape& element) {
  return keep_shape({.kind = Shape::Kind::list, .element = &element});
}

const Shape* message(std::string_view name, std::initializer_list<MessageField> fields,
                     const Shape* base) {
  Shape shape{.kind = Shape::Kind::object, .name = name};
  if (base != nullptr) shape.fields = base->fields;
  for (const MessageField& field : fields) {
    shape.fields.push_back(
        {field.name, Shape::Field::Access::input, field.description, field.shape, nullptr});
  }
  return keep_shape(std::move(shape));
}

const Shape* empty_message() {
  static const Shape empty{.kind = Shape::Kind::object, .name = "Empty"};
  return &empty;
}

}  // namespace loam::server::api
