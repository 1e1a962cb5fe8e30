#include "server/api/lists/field_path.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "base/strings.h"
#include "server/api/context.h"
#include "server/model/codec.h"
#include "server/model/spelling.h"

namespace loam::server::api {
namespace {

const Shape::Field& shown_field(const Shape& object, const std::string& name) {
  std::vector<std::string> known;
  for (const Shape::Field& field : object.fields) {
    if (field.access == Shape::Field::Access::internal) continue;
    if (is_spelling_of(name, field.name)) return field;
    known.emplace_back(field.name);
  }
  refuse_argument(fmt::format("There is no field {}. {}", excerpt(name),
                              did_you_mean(name, known, "/openapi.json lists them.")));
}

std::string number_key(std::int64_t number) {
  return fmt::format("{:020}", static_cast<std::uint64_t>(number) ^ (std::uint64_t{1} << 63));
}

}  // namespace

FieldPath::FieldPath(const Shape& record, const std::vector<std::string>& names) : shape_(&record) {
  for (const std::string& name : names) {
    if (shape_->kind == Shape::Kind::map || shape_->kind == Shape::Kind::json) {
      names_.push_back(name);
      if (shape_->kind == Shape::Kind::map) enter(*shape_->element);
    } else {
      const Shape::Field& field = shown_field(*shape_, name);
      names_.emplace_back(field.name);
      enter(*field.shape);
    }
  }
}

void FieldPath::enter(const Shape& shape) {
  shape_ = &shape;
  is_repeated_ = is_repeated_ || shape.kind == Shape::Kind::list;
  if (shape.kind == Shape::Kind::list || shape.kind == Shape::Kind::optional) enter(*shape.element);
}

std::string FieldPath::text() const { return join(names_, "."); }

bool FieldPath::is_composite() const {
  return shape_->kind == Shape::Kind::object || shape_->kind == Shape::Kind::map;
}

std::vector<const Json*> FieldPath::find_in(const Json& record) const {
  std::vector<const Json*> found{&record};
  for (const std::string& name : names_) {
    for (const Json* parent : std::exchange(found, {})) {
      const Json& member = (*parent)[name];
      if (member.kind() == JsonKind::array) {
        for (const Json& element : member.children()) found.push_back(&element);
      } else if (!member.is_null()) {
        found.push_back(&member);
      }
    }
  }
  return found;
}

std::string FieldPath::sort_key(std::string_view shown) const {
  const std::vector<std::string_view>& choices = shape_->choices;
  std::int64_t number = 0;
  switch (shape_->kind) {
    case Shape::Kind::integer:
    case Shape::Kind::duration:
      std::from_chars(shown.data(), shown.data() + shown.size(), number);
      return number_key(number);
    case Shape::Kind::boolean: return shown == "true" ? "true" : "false";
    case Shape::Kind::choice:
      return number_key(std::find(choices.begin(), choices.end(), shown) - choices.begin());
    default: return std::string(shown);
  }
}

std::string FieldPath::sort_key_of_literal(const std::string& literal) const {
  const auto demand = [&](bool fits, std::string_view form) {
    if (!fits) {
      refuse_argument(
          fmt::format("{} is compared with {}, but takes {}.", text(), excerpt(literal), form));
    }
  };
  const Shape::Kind kind = shape_->kind;
  if (kind == Shape::Kind::time) {
    Time time;
    read_shaped(parse_json(JsonWriter().string(literal).text()).root(), *shape_, &time,
                Form::request);
    return format_time(time);
  }
  if (kind == Shape::Kind::integer || kind == Shape::Kind::duration) {
    std::int64_t number = 0;
    const auto [end, problem] =
        std::from_chars(literal.data(), literal.data() + literal.size(), number);
    const bool is_integer = kind == Shape::Kind::integer;
    demand(problem == std::errc() && std::string_view(end) == (is_integer ? "" : "s"),
           is_integer ? "a whole number" : "seconds, such as 60s");
  } else if (kind == Shape::Kind::boolean) {
    demand(literal == "true" || literal == "false", "true or false");
  } else if (kind == Shape::Kind::choice) {
    const std::vector<std::string> choices(shape_->choices.begin(), shape_->choices.end());
    demand(std::find(choices.begin(), choices.end(), literal) != choices.end(),
           "one of " + join(choices, ", "));
  }
  return sort_key(literal);
}

}  // namespace loam::server::api
