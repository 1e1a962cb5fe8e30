#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "server/model/records.h"
#include "server/model/shape.h"

// The vocabulary of shapes.cc, which alone includes this.
namespace loam::server::describing {

using Field = Shape::Field;
using Fields = std::vector<Field>;
template <typename T>
using Tag = std::type_identity<T>;

/// `Record` is given where it is a class derived from the one that has the member.
template <typename Record, typename Class, typename Member>
Field field(Member Class::* member, std::string_view name, Field::Access access,
            std::string_view description) {
  using Whole = std::conditional_t<std::is_void_v<Record>, Class, Record>;
  return {name, access, description, &shape_of<Member>(),
          [member](void* object) -> void* { return &(static_cast<Whole*>(object)->*member); }};
}

template <typename Record = void>
Field input(auto member, std::string_view name, std::string_view description = {}) {
  return field<Record>(member, name, Field::Access::input, description);
}

template <typename Record = void>
Field output(auto member, std::string_view name, std::string_view description = {}) {
  return field<Record>(member, name, Field::Access::output, description);
}

Field internal(auto member, std::string_view name) {
  return field<void>(member, name, Field::Access::internal, {});
}

inline Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Shape object(std::string_view name, Fields fields,
                    std::vector<Shape::Unsupported> unsupported = {}) {
  return {Shape::Kind::object, name, std::move(fields), std::move(unsupported)};
}

inline Shape choice(std::initializer_list<std::string_view> names) {
  return {.kind = Shape::Kind::choice, .choices = names};
}

inline Shape describe(Tag<std::string>) { return {Shape::Kind::text}; }
inline Shape describe(Tag<std::int64_t>) { return {Shape::Kind::integer}; }
inline Shape describe(Tag<bool>) { return {Shape::Kind::boolean}; }
inline Shape describe(Tag<Time>) { return {Shape::Kind::time}; }
inline Shape describe(Tag<std::chrono::seconds>) { return {Shape::Kind::duration}; }
inline Shape describe(Tag<RawJson>) { return {Shape::Kind::json}; }

template <typename T>
Shape describe(Tag<std::optional<T>>) {
  return {.kind = Shape::Kind::optional,
          .element = &shape_of<T>(),
          .each =
              [](const void* container, const Shape::Visitor& visit) {
                const auto& held = *static_cast<const std::optional<T>*>(container);
                if (held) visit({}, &*held);
              },
          .add = [](void* container, std::string_view) -> void* {
            auto& held = *static_cast<std::optional<T>*>(container);
            return held ? &*held : &held.emplace();
          }};
}

template <typename T>
Shape describe(Tag<std::vector<T>>) {
  return {.kind = Shape::Kind::list,
          .element = &shape_of<T>(),
          .each =
              [](const void* container, const Shape::Visitor& visit) {
                for (const T& item : *static_cast<const std::vector<T>*>(container)) {
                  visit({}, &item);
                }
              },
          .add = [](void* container, std::string_view) -> void* {
            return &static_cast<std::vector<T>*>(container)->emplace_back();
          }};
}

template <typename T>
Shape describe(Tag<std::map<std::string, T>>) {
  using Map = std::map<std::string, T>;
  return {.kind = Shape::Kind::map,
          .element = &shape_of<T>(),
          .each =
              [](const void* container, const Shape::Visitor& visit) {
                for (const auto& [key, item] : *static_cast<const Map*>(container)) {
                  visit(key, &item);
                }
              },
          .add = [](void* container, std::string_view key) -> void* {
            return &(*static_cast<Map*>(container))[std::string(key)];
          },
          .remove =
              [](void* container, std::string_view key) {
                static_cast<Map*>(container)->erase(std::string(key));
              }};
}

}  // namespace loam::server::describing
