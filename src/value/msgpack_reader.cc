#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/limits.h"
#include "base/unicode.h"
#include "value/decoding.h"
#include "value/json_codec.h"
#include "value/msgpack_codec.h"
#include "value/msgpack_format.h"

namespace loam {
namespace {

class MsgpackReader {
 public:
  explicit MsgpackReader(std::string_view bytes) : rest_(bytes) {}

  Value read(Type type, std::size_t depth) {
    if (depth > 2 * limits::nesting + 64) refuse_encoding("the value is nested too deeply");
    if (accept(msgpack::nil)) return Value::null(type);
    if (next_in(msgpack::fixext1, 5) || next_in(msgpack::ext8, 3)) return read_unknown(type);
    switch (type.kind()) {
      case TypeKind::dynamic: return read(read_type(), depth + 1);
      case TypeKind::boolean: return Value::boolean(read_bool());
      case TypeKind::number: return Value::number(read_number());
      case TypeKind::string: return Value::string(std::string(read_string()));
      case TypeKind::map: return read_map(type, depth + 1);
      case TypeKind::object: return read_object(type, depth + 1);
      default: return read_sequence(type, depth + 1);
    }
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) refuse_encoding("the data ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t take_unsigned(std::size_t bytes) {
    std::uint64_t number = 0;
    for (const unsigned char byte : take(bytes)) number = number << 8 | byte;
    return number;
  }

  /// Whether the next byte is one of the `count` tags from `first`.
  [[nodiscard]] bool next_in(unsigned first, unsigned count) const {
    return !rest_.empty() && static_cast<unsigned char>(rest_[0]) - first < count;
  }

  bool accept(unsigned tag) { return next_in(tag, 1) && !take(1).empty(); }

  /// Takes a tag of the family that starts at `first`, and gives the width that it stands for.
  std::size_t take_width(unsigned first) { return std::size_t{1} << (take_unsigned(1) - first); }

  bool read_bool() {
    if (!next_in(msgpack::bool_false, 2)) refuse_encoding("a bool is required");
    return take_unsigned(1) == msgpack::bool_true;
  }

  [[nodiscard]] bool next_is_string() const {
    return next_in(msgpack::fixstr, 32) || next_in(msgpack::str8, 3) || next_in(msgpack::bin8, 3);
  }

  std::string_view read_string() {
    if (!next_is_string()) refuse_encoding("a string is required");
    if (next_in(msgpack::fixstr, 32)) return take(take_unsigned(1) - msgpack::fixstr);
    return take(
        take_unsigned(take_width(next_in(msgpack::str8, 3) ? msgpack::str8 : msgpack::bin8)));
  }

  Number read_number() {
    std::optional<Number> number;
    if (next_in(0, 128) || next_in(msgpack::negative_fixint, 32)) {
      number = Number(static_cast<std::int8_t>(take_unsigned(1)));
    } else if (next_in(msgpack::uint8, 4)) {
      const std::uint64_t bits = take_unsigned(take_width(msgpack::uint8));
      number = bits <= INT64_MAX ? Number(static_cast<std::int64_t>(bits))
                                 : Number::parse_integer(std::to_string(bits), 10);
    } else if (next_in(msgpack::int8, 4)) {
      const std::size_t bytes = take_width(msgpack::int8);
      const std::size_t spare = 64 - 8 * bytes;
      number = Number(static_cast<std::int64_t>(take_unsigned(bytes) << spare) >> spare);
    } else if (accept(msgpack::float32)) {
      number =
          Number::from_double(std::bit_cast<float>(static_cast<std::uint32_t>(take_unsigned(4))));
    } else if (accept(msgpack::float64)) {
      number = Number::from_double(std::bit_cast<double>(take_unsigned(8)));
    } else if (next_is_string()) {
      number = Number::parse(read_string());
    }
    if (!number) refuse_encoding("a number is required");
    return *std::move(number);
  }

  std::size_t read_count(bool keyed) {
    const unsigned fixed = keyed ? msgpack::fixmap : msgpack::fixarray;
    const unsigned wide = keyed ? msgpack::map16 : msgpack::array16;
    if (next_in(fixed, 16)) return take_unsigned(1) - fixed;
    if (!next_in(wide, 2)) refuse_encoding(keyed ? "a map is required" : "an array is required");
    const std::size_t count = take_unsigned(2 * take_width(wide));
    if (count > rest_.size()) refuse_encoding("the data ends too soon");
    return count;
  }

  /// The first half of the pair that stands where the schema says dynamic.
  Type read_type() {
    if (read_count(false) != 2) refuse_encoding("a type and a value are required");
    const std::string_view text = read_string();
    if (text == R"("string")") return Type::string();
    const auto document = JsonDocument::parse(text);
    const auto type = document ? type_from_json(document->root()) : document.error();
    if (!type) refuse_encoding(type.error().message);
    return *type;
  }

  Value read_sequence(Type type, std::size_t depth) {
    const std::size_t count = read_count(false);
    std::vector<Value> members;
    members.reserve(std::min<std::size_t>(count, 1024));  // The count may be a lie.
    for (std::size_t i = 0; i < count; ++i) {
      members.push_back(decode_member([&] { return step_to_index(i); },
                                      [&] { return read(type.member(i), depth); }));
    }
    return decoded_sequence(type, std::move(members));
  }

  Value read_map(Type type, std::size_t depth) {
    std::vector<Value::Entry> entries;
    for (std::size_t left = read_count(true); left != 0; --left) {
      const std::string_view key = read_string();
      entries.emplace_back(key, decode_member([&] { return step_to_key(type, key); },
                                              [&] { return read(type.element(), depth); }));
    }
    return decoded_map(type, std::move(entries));
  }

  Value read_object(Type type, std::size_t depth) {
    std::vector<Value> members(type.attributes().size());
    std::vector<bool> seen(members.size());
    if (const std::size_t count = read_count(true); count != members.size()) {
      refuse_encoding(fmt::format("an object with {} attributes is required, but this one has {}",
                                  members.size(), count));
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      const std::string_view name = read_string();
      const std::size_t index = attribute_index(type, name, i);
      if (seen[index]) refuse_encoding("an attribute is repeated");
      seen[index] = true;
      members[index] = decode_member([&] { return step_to_key(type, name); },
                                     [&] { return read(type.member(index), depth); });
    }
    return Value::object(type, std::move(members));
  }

  NumberBound read_bound() {
    if (read_count(false) != 2) refuse_encoding("a bound needs a number and a bool");
    return {read_number(), read_bool()};
  }

  std::size_t read_length() {
    const std::int64_t length = read_number().to_int64().value_or(-1);
    if (length < 0) refuse_encoding("a length is required");
    return static_cast<std::size_t>(length);
  }

  /// Passes over one value of any kind.
  void skip() {
    for (std::size_t left = 1; left != 0; --left) {
      if (next_in(msgpack::fixarray, 16) || next_in(msgpack::array16, 2)) {
        left += read_count(false);
      } else if (next_in(msgpack::fixmap, 16) || next_in(msgpack::map16, 2)) {
        left += 2 * read_count(true);
      } else if (next_is_string()) {
        read_string();
      } else if (next_in(msgpack::nil, 4)) {
        take(1);
      } else {
        read_number();
      }
    }
  }

  Value read_refined(Type type) {
    Refinement refinement;
    for (std::size_t left = read_count(true); left != 0; --left) {
      switch (read_length()) {
        case msgpack::is_null:
          if (read_bool()) return Value::null(type);
          refinement.not_null = true;
          break;
        case msgpack::prefix: refinement.prefix = to_nfc(std::string(read_string())); break;
        case msgpack::minimum: refinement.minimum = read_bound(); break;
        case msgpack::maximum: refinement.maximum = read_bound(); break;
        case msgpack::min_length: refinement.min_length = read_length(); break;
        case msgpack::max_length: refinement.max_length = read_length(); break;
        default: skip();
      }
    }
    return Value::unknown(type, std::move(refinement));
  }

  Value read_unknown(Type type) {
    const std::size_t size = next_in(msgpack::ext8, 3) ? take_unsigned(take_width(msgpack::ext8))
                                                       : take_width(msgpack::fixext1);
    const bool refined = take_unsigned(1) == msgpack::refined_unknown && size > 1;
    MsgpackReader body(take(size));
    return refined ? body.read_refined(type) : Value::unknown(type);
  }

  std::string_view rest_;
};

}  // namespace

ValueResult value_from_msgpack(std::string_view bytes, Type type) {
  return run_decoder([&] { return MsgpackReader(bytes).read(type, 0); });
}

}  // namespace loam
