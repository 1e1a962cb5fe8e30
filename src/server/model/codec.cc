#include "server/model/codec.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/strings.h"
#include "net/instant.h"
#include "server/model/refusal.h"
#include "server/model/spelling.h"

namespace loam::server {
namespace {

using ShapeKind = Shape::Kind;
using FieldAccess = Shape::Field::Access;

template <typename T>
const T& value_as(const void* value) {
  return *static_cast<const T*>(value);
}

const void* member_of(const Shape::Field& field, const void* record) {
  return field.in(const_cast<void*>(record));
}

bool is_in_form(const Shape::Field& field, Form form) {
  if (form == Form::request) return field.access == FieldAccess::input;
  return form == Form::stored || field.access != FieldAccess::internal;
}

bool is_blank(const Shape& shape, const void* value) {
  switch (shape.kind) {
    case ShapeKind::text: return value_as<std::string>(value).empty();
    case ShapeKind::integer: return value_as<std::int64_t>(value) == 0;
    case ShapeKind::boolean: return !value_as<bool>(value);
    case ShapeKind::time: return value_as<Time>(value) == Time();
    case ShapeKind::duration: return value_as<std::chrono::seconds>(value).count() == 0;
    case ShapeKind::json: return value_as<RawJson>(value).text.empty();
    case ShapeKind::choice: return false;
    case ShapeKind::object:
      return std::ranges::all_of(shape.fields, [&](const Shape::Field& field) {
        return is_blank(*field.shape, member_of(field, value));
      });
    default: {
      bool blank = true;
      shape.each(value, [&](std::string_view, const void*) { blank = false; });
      return blank;
    }
  }
}

[[noreturn]] void refuse_field(std::string_view path, std::string_view problem) {
  throw Refusal(Refusal::Code::invalid_argument,
                fmt::format("{} {}", path.empty() ? "The body" : quote(path), problem));
}

const Shape::Field* field_named(const Shape& shape, std::string_view name) {
  const auto found = std::ranges::find_if(
      shape.fields, [&](const Shape::Field& field) { return is_spelling_of(name, field.name); });
  return found == shape.fields.end() ? nullptr : &*found;
}

const Shape::Unsupported* unsupported_named(const Shape& shape, std::string_view name) {
  const auto found = std::ranges::find_if(shape.unsupported, [&](const Shape::Unsupported& each) {
    return is_spelling_of(name, each.name);
  });
  return found == shape.unsupported.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_unknown_field(const Shape& shape, std::string_view name,
                                       std::string_view path) {
  if (const Shape::Unsupported* unsupported = unsupported_named(shape, name)) {
    refuse_field(path, fmt::format("is not supported. {}", unsupported->instead));
  }
  std::vector<std::string> inputs;
  for (const Shape::Field& field : shape.fields) {
    if (field.access == FieldAccess::input) inputs.emplace_back(field.name);
  }
  refuse_field(path, "is not a field that can be set. " +
                         did_you_mean(name, inputs, "Those are: " + join(inputs, ", ") + "."));
}

class ShapedReader {
 public:
  explicit ShapedReader(Form form) : form_(form) {}

  void read(const Json& json, const Shape& shape, void* value) {
    if (json.is_null() && shape.kind != ShapeKind::json) return;
    switch (shape.kind) {
      case ShapeKind::text: *static_cast<std::string*>(value) = text(json); return;
      case ShapeKind::integer:
        *static_cast<std::int64_t*>(value) = integer(json.text(), "a whole number");
        return;
      case ShapeKind::boolean:
        expect(json.kind() == JsonKind::boolean, "true or false");
        *static_cast<bool*>(value) = json.is_true();
        return;
      case ShapeKind::time: *static_cast<Time*>(value) = time(text(json)); return;
      case ShapeKind::duration: *static_cast<std::chrono::seconds*>(value) = duration(json); return;
      case ShapeKind::json:
        static_cast<RawJson*>(value)->text = JsonWriter().copy(json).take();
        return;
      case ShapeKind::choice: read_choice(text(json), shape, value); return;
      case ShapeKind::optional: read(json, *shape.element, shape.add(value, {})); return;
      default: read_children(json, shape, value);
    }
  }

 private:
  void expect(bool holds, std::string_view wanted) const {
    if (!holds) refuse_field(path_, fmt::format("must be {}.", wanted));
  }

  [[nodiscard]] std::string_view text(const Json& json) const {
    expect(json.kind() == JsonKind::string, "a string");
    return json.text();
  }

  [[nodiscard]] std::int64_t integer(std::string_view digits, std::string_view wanted) const {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    expect(error == std::errc() && end == digits.end(), wanted);
    return number;
  }

  [[nodiscard]] Time time(std::string_view written) const {
    const std::optional<net::Instant> whole = net::parse_instant(written);
    expect(whole.has_value(), R"(a time such as "2030-01-31T12:00:00Z")");
    int milliseconds = 0;
    if (const std::size_t point = written.find('.'); point != std::string_view::npos) {
      int worth = 100;
      for (const char digit : written.substr(point + 1, 3)) {
        if (digit < '0' || digit > '9') break;
        milliseconds += (digit - '0') * worth;
        worth /= 10;
      }
    }
    return *whole + std::chrono::milliseconds(milliseconds);
  }

  [[nodiscard]] std::chrono::seconds duration(const Json& json) const {
    constexpr std::string_view wanted = R"(whole seconds, such as "3600s")";
    expect(json.text().ends_with('s'), wanted);
    return std::chrono::seconds(integer(json.text().substr(0, json.text().size() - 1), wanted));
  }

  void read_choice(std::string_view name, const Shape& shape, void* value) const {
    if (name.ends_with("_UNSPECIFIED")) return;
    const auto found = std::ranges::find(shape.choices, name);
    if (found == shape.choices.end()) {
      const std::vector<std::string> names(shape.choices.begin(), shape.choices.end());
      expect(false, "one of " + join(names, ", "));
    }
    const auto index = static_cast<std::uint8_t>(found - shape.choices.begin());
    std::memcpy(value, &index, sizeof index);
  }

  void read_children(const Json& json, const Shape& shape, void* value) {
    const bool list = shape.kind == ShapeKind::list;
    expect(json.kind() == (list ? JsonKind::array : JsonKind::object),
           list ? "an array" : "an object");
    const std::size_t depth = path_.size();
    for (const Json& child : json.children()) {
      if (!list) path_.append(depth > 0 ? "." : "").append(child.key());
      if (shape.kind == ShapeKind::object) {
        read_field(child, shape, value);
      } else {
        read(child, *shape.element, shape.add(value, child.key()));
      }
      path_.resize(depth);
    }
  }

  void read_field(const Json& json, const Shape& shape, void* record) {
    if (const Shape::Field* field = field_named(shape, json.key())) {
      if (is_in_form(*field, form_)) read(json, *field->shape, field->in(record));
    } else if (form_ == Form::request && !asks_nothing(json, shape)) {
      refuse_unknown_field(shape, json.key(), path_);
    }
  }

  /// Generated clients send the defaults of fields that nobody has set.
  static bool asks_nothing(const Json& json, const Shape& shape) {
    return unsupported_named(shape, json.key()) != nullptr && json.children().empty() &&
           (json.text().empty() || json.is_null() || json.text() == "false" ||
            json.text().ends_with("_UNSPECIFIED"));
  }

  Form form_;
  std::string path_;
};

/// A null `from` has nothing at `rest`.
void copy_at(const Shape& shape, std::string_view rest, std::string_view path, const void* from,
             void* to) {
  if (rest.empty()) return shape.assign(to, from);
  if (shape.kind == ShapeKind::object) {
    const std::string_view name = rest.substr(0, rest.find('.'));
    const Shape::Field* field = field_named(shape, name);
    if (field == nullptr || field->access != FieldAccess::input) {
      refuse_unknown_field(shape, name, path);
    }
    return copy_at(*field->shape, rest.substr(std::min(name.size() + 1, rest.size())), path,
                   from != nullptr ? member_of(*field, from) : nullptr, field->in(to));
  }
  const bool map = shape.kind == ShapeKind::map;
  if (!map && shape.kind != ShapeKind::optional) refuse_field(path, "is not a field.");
  const void* element = nullptr;
  if (from != nullptr) {
    shape.each(from, [&](std::string_view key, const void* each) {
      if (!map || key == rest) element = each;
    });
  }
  if (!map) return copy_at(*shape.element, rest, path, element, shape.add(to, {}));
  if (element == nullptr) return shape.remove(to, rest);
  shape.element->assign(shape.add(to, rest), element);
}

}  // namespace

void write_shaped(JsonWriter& out, const Shape& shape, const void* record, Form form) {
  const auto write_element = [&](std::string_view key, const void* element) {
    if (shape.kind == ShapeKind::map) out.key(key);
    write_shaped(out, *shape.element, element, form);
  };
  switch (shape.kind) {
    case ShapeKind::text: out.string(value_as<std::string>(record)); return;
    case ShapeKind::integer: out.integer(value_as<std::int64_t>(record)); return;
    case ShapeKind::boolean: out.boolean(value_as<bool>(record)); return;
    case ShapeKind::time: out.string(format_time(value_as<Time>(record))); return;
    case ShapeKind::duration:
      out.string(fmt::format("{}s", value_as<std::chrono::seconds>(record).count()));
      return;
    case ShapeKind::json: out.raw(value_as<RawJson>(record).text); return;
    case ShapeKind::choice: out.string(shape.choices.at(value_as<std::uint8_t>(record))); return;
    case ShapeKind::optional: shape.each(record, write_element); return;
    case ShapeKind::list:
      out.begin_array();
      shape.each(record, write_element);
      out.end_array();
      return;
    case ShapeKind::map:
      out.begin_object();
      shape.each(record, write_element);
      out.end_object();
      return;
    case ShapeKind::object:
      out.begin_object();
      for (const Shape::Field& field : shape.fields) {
        const void* value = member_of(field, record);
        if (!is_in_form(field, form)) continue;
        if (is_blank(*field.shape, value) && field.name != "done") continue;
        write_shaped(out.key(field.name), *field.shape, value, form);
      }
      out.end_object();
  }
}

void read_shaped(const Json& json, const Shape& shape, void* record, Form form) {
  ShapedReader(form).read(json, shape, record);
}

void copy_shaped_field(const Shape& shape, std::string_view path, const void* from, void* to) {
  if (path.empty()) refuse_field("updateMask", "has an empty path. Remove the extra comma.");
  copy_at(shape, path, path, from, to);
}

std::vector<std::string> given_fields(const Shape& shape, const void* record) {
  std::vector<std::string> names;
  for (const Shape::Field& field : shape.fields) {
    if (field.access == FieldAccess::input && !is_blank(*field.shape, member_of(field, record))) {
      names.emplace_back(field.name);
    }
  }
  return names;
}

JsonDocument parse_json(std::string_view text) {
  Expected<JsonDocument> document = JsonDocument::parse(text);
  if (!document) refuse_field({}, "is not valid JSON: " + document.error().message);
  return *std::move(document);
}

std::string format_time(Time time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{}.{:03}Z", net::format_instant(whole, "%Y-%m-%dT%H:%M:%S"),
                     (time - whole).count());
}

}  // namespace loam::server
