#include <fmt/core.h>

#include <bit>
#include <stdexcept>

#include "base/unicode.h"
#include "value/json_codec.h"
#include "value/msgpack_codec.h"
#include "value/msgpack_format.h"
#include "value/type_rules.h"

namespace loam {
namespace {

class MsgpackWriter {
 public:
  void write(const Value& value, Type type) {
    if (type.is_dynamic() && !value.type().is_dynamic()) {
      type = value.type();
      write_count(msgpack::fixarray, msgpack::array16, 2);
      const std::string description = type_to_json(type);
      write_sized(msgpack::bin8, description.size());
      out_ += description;
    }
    if (value.is_null()) return write_byte(msgpack::nil);
    if (!value.is_known()) return write_unknown(value.refinement());
    if (value.type() != type && !same_shape(value.type(), type)) {
      throw std::invalid_argument(fmt::format("cannot encode this {} as the schema's {}",
                                              value.type().friendly_name(), type.friendly_name()));
    }
    switch (type.kind()) {
      case TypeKind::boolean: return write_bool(value.is_true());
      case TypeKind::number: return write_number(value.as_number());
      case TypeKind::string: return write_string(value.as_string());
      default: return write_members(value, type);
    }
  }

  std::string take() { return std::move(out_); }

 private:
  void write_byte(std::uint64_t byte) { out_ += static_cast<char>(byte); }
  void write_bool(bool truth) { write_byte(truth ? msgpack::bool_true : msgpack::bool_false); }

  void write_tagged(unsigned tag, std::uint64_t content, unsigned bytes) {
    write_byte(tag);
    while (bytes-- > 0) write_byte(content >> (8 * bytes));
  }

  /// Picks the narrowest of a family whose members hold 1, 2, 4 and 8 bytes.
  void write_sized(unsigned tag, std::uint64_t size) {
    const unsigned step = size <= 0xFF ? 0 : size <= 0xFFFF ? 1 : size <= 0xFFFFFFFF ? 2 : 3;
    write_tagged(tag + step, size, 1U << step);
  }

  void write_count(unsigned fixed_tag, unsigned wide_tag, std::size_t count) {
    if (count < 16) return write_byte(fixed_tag | count);
    write_tagged(count <= 0xFFFF ? wide_tag : wide_tag + 1, count, count <= 0xFFFF ? 2 : 4);
  }

  void write_string(std::string_view text) {
    if (text.size() < 32) {
      write_byte(msgpack::fixstr | text.size());
    } else {
      write_sized(msgpack::str8, text.size());
    }
    out_ += text;
  }

  void write_integer(std::int64_t integer) {
    const auto bits = static_cast<std::uint64_t>(integer);
    if (integer >= -32 && integer < 128) return write_byte(bits);
    if (integer > 0) return write_sized(msgpack::uint8, bits);
    const unsigned step = integer >= INT8_MIN    ? 0
                          : integer >= INT16_MIN ? 1
                          : integer >= INT32_MIN ? 2
                                                 : 3;
    write_tagged(msgpack::int8 + step, bits, 1U << step);
  }

  void write_number(const Number& number) {
    if (const auto whole = number.to_int64()) return write_integer(*whole);
    if (number.is_integer() || !number.is_exact_double()) return write_string(number.text());
    write_tagged(msgpack::float64, std::bit_cast<std::uint64_t>(number.to_double()), 8);
  }

  void write_members(const Value& container, Type type) {
    const auto members = container.elements();
    const bool keyed = type.is_keyed();
    write_count(keyed ? msgpack::fixmap : msgpack::fixarray,
                keyed ? msgpack::map16 : msgpack::array16, members.size());
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (keyed) write_string(container.key(i));
      write(members[i], type.member(i));
    }
  }

  /// Providers refuse refinements over 1 KiB. Saying less is always sound.
  static std::string_view short_prefix(std::string_view prefix) {
    constexpr std::size_t limit = 256;
    if (prefix.size() <= limit) return prefix;
    std::size_t end = 0;
    while (next_grapheme(prefix, end) < limit) end = next_grapheme(prefix, end);
    return prefix.substr(0, end);
  }

  void write_unknown(const Refinement& refinement) {
    MsgpackWriter body;
    unsigned count = 0;
    const auto entry = [&](msgpack::RefinementKey key) -> MsgpackWriter& {
      ++count;
      body.write_byte(key);
      return body;
    };
    const auto bound = [&](msgpack::RefinementKey key, const std::optional<NumberBound>& limit) {
      if (!limit || limit->number.text().size() > 400) return;
      entry(key).write_byte(msgpack::fixarray | 2U);
      body.write_number(limit->number);
      body.write_bool(limit->inclusive);
    };
    const auto length = [&](msgpack::RefinementKey key, std::size_t size) {
      entry(key).write_integer(static_cast<std::int64_t>(size));
    };
    if (refinement.not_null) entry(msgpack::is_null).write_bool(false);
    if (!refinement.prefix.empty())
      entry(msgpack::prefix).write_string(short_prefix(refinement.prefix));
    bound(msgpack::minimum, refinement.minimum);
    bound(msgpack::maximum, refinement.maximum);
    if (refinement.min_length != 0) length(msgpack::min_length, refinement.min_length);
    if (refinement.max_length) length(msgpack::max_length, *refinement.max_length);
    if (count == 0) return write_tagged(msgpack::fixext1, 0, 2);
    write_sized(msgpack::ext8, body.out_.size() + 1);
    write_byte(msgpack::refined_unknown);
    write_byte(msgpack::fixmap | count);
    out_ += body.out_;
  }

  std::string out_;
};

}  // namespace

std::string value_to_msgpack(const Value& value, Type type) {
  MsgpackWriter writer;
  writer.write(value, type);
  return writer.take();
}

}  // namespace loam
