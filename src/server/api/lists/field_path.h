#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "server/model/shape.h"

namespace loam::server::api {

/// A way into a record as it is shown, such as `labels.team`, for filters and orders.
class FieldPath {
 public:
  /// Takes names in camel or snake case. Throws `Refusal` if there is no such field.
  FieldPath(const Shape& record, const std::vector<std::string>& names);

  /// In camel case, with dots.
  [[nodiscard]] std::string text() const;
  /// Of what it ends at; of the elements, if that is a list.
  [[nodiscard]] const Shape& shape() const { return *shape_; }
  [[nodiscard]] bool is_repeated() const { return is_repeated_; }
  [[nodiscard]] bool is_composite() const;

  /// All that it leads to, but nulls.
  [[nodiscard]] std::vector<const Json*> find_in(const Json& record) const;
  /// Text that sorts as the value does, whose own text is `shown`: empty if it is absent.
  [[nodiscard]] std::string sort_key(std::string_view shown) const;
  /// The same for a value in a filter. Throws `Refusal` if the field cannot have it.
  [[nodiscard]] std::string sort_key_of_literal(const std::string& literal) const;

 private:
  void enter(const Shape& shape);

  std::vector<std::string> names_;
  const Shape* shape_;
  bool is_repeated_ = false;
};

}  // namespace loam::server::api
