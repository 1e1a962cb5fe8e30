#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory_resource>

#include "base/json.h"
#include "base/limits.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace loam {
namespace {

/// A stored type takes two levels for each level of its value, inside the levels of its file.
constexpr std::size_t json_depth_limit = 2 * limits::nesting + 64;

[[noreturn]] void refuse_json(std::string message) { throw Failure{std::move(message)}; }

char32_t read_json_hex(const char* digits) {
  std::uint32_t unit = 0;
  if (std::from_chars(digits, digits + 4, unit, 16).ptr != digits + 4) {
    refuse_json("a \\u escape needs four hexadecimal digits");
  }
  return unit;
}

/// Decodes the escape after a backslash and moves past it. Half a surrogate pair is U+FFFD.
char32_t read_json_escape(const char*& in) {
  const char letter = *in++;
  if (letter != 'u') {
    const std::size_t index = std::string_view("\"\\/bfnrt").find(letter);
    if (index == std::string_view::npos) refuse_json("a string has an invalid escape");
    return static_cast<char32_t>("\"\\/\b\f\n\r\t"[index]);
  }
  const char32_t unit = read_json_hex(in);
  in += 4;
  if (unit < 0xD800 || unit > 0xDFFF) return unit;
  if (unit > 0xDBFF || in[0] != '\\' || in[1] != 'u') return 0xFFFD;
  const char32_t low = read_json_hex(in + 2);
  if (low < 0xDC00 || low > 0xDFFF) return 0xFFFD;
  in += 6;
  return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
}

/// Unescapes in place the string that starts at `begin`, so that no text is ever copied.
std::string_view unescape_json(char* begin) {
  char* out = begin + std::strcspn(begin, "\"\\");
  const char* in = out;
  while (*in != '"') {
    if (*in++ != '\\') {
      *out++ = in[-1];
      continue;
    }
    if (*in == '"') {  // By far the most common, in documents that strings hold.
      *out++ = *in++;
      continue;
    }
    std::string character;
    append_code_point(character, read_json_escape(in));
    out = std::copy(character.begin(), character.end(), out);
  }
  return {begin, static_cast<std::size_t>(out - begin)};
}

}  // namespace

bool is_json_number(std::string_view text) {
  const auto take = [&](std::string_view any_of) {
    const bool found = !text.empty() && any_of.find(text[0]) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const std::size_t before = text.size();
    while (!text.empty() && text[0] >= '0' && text[0] <= '9') text.remove_prefix(1);
    return text.size() != before;
  };
  take("-");
  if (!take("0") && !take_digits()) return false;
  if (take(".") && !take_digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) return false;
  }
  return text.empty();
}

struct JsonDocument::Storage {
  std::string text;
  std::pmr::monotonic_buffer_resource nodes;
};

/// Builds the tree from simdjson's stream. Throws `Failure` or `simdjson_error`.
class JsonDocument::Reader {
 public:
  explicit Reader(Storage& storage) : storage_(storage) { pending_.reserve(usual_width); }

  Json read_array(simdjson::ondemand::array array, std::size_t depth) {
    const std::size_t first = pending_.size();
    for (auto item : array) pending_.push_back(read(item.value(), depth + 1));
    return close(JsonKind::array, first);
  }

 private:
  static constexpr std::size_t usual_width = 20;

  Json read_object(simdjson::ondemand::object object, std::size_t depth) {
    const std::size_t first = pending_.size();
    for (auto member : object) {
      const std::string_view key = unescape(member.key());
      pending_.push_back(read(member.value(), depth + 1));
      pending_.back().key_ = key;
    }
    return close(JsonKind::object, first);
  }

  Json read(simdjson::ondemand::value value, std::size_t depth) {
    using simdjson::ondemand::json_type;
    if (depth > json_depth_limit) {
      refuse_json(fmt::format("it is nested more than {} levels deep", json_depth_limit));
    }
    const json_type type = value.type();
    if (type == json_type::array) return read_array(value.get_array(), depth);
    if (type == json_type::object) return read_object(value.get_object(), depth);
    Json node;
    if (type == json_type::string) {
      node.kind_ = JsonKind::string;
      node.text_ = unescape(value.get_raw_json_string());
      return node;
    }
    const std::string_view token = trim(value.raw_json_token());
    if (token == "null") return node;
    const bool boolean = token == "true" || token == "false";
    if (!boolean && !is_json_number(token)) refuse_json("it has a malformed number or word");
    node.kind_ = boolean ? JsonKind::boolean : JsonKind::number;
    node.text_ = token;
    return node;
  }

  std::string_view unescape(simdjson::ondemand::raw_json_string raw) {
    return unescape_json(storage_.text.data() + (raw.raw() - storage_.text.data()));
  }

  /// Makes a container of the nodes that have been read since `first`.
  Json close(JsonKind kind, std::size_t first) {
    Json node;
    node.kind_ = kind;
    node.size_ = static_cast<std::uint32_t>(pending_.size() - first);
    if (node.size_ == 0) return node;
    auto* children =
        static_cast<Json*>(storage_.nodes.allocate(node.size_ * sizeof(Json), alignof(Json)));
    std::uninitialized_copy_n(&pending_[first], node.size_, children);
    node.children_ = children;
    pending_.resize(first);
    return node;
  }

  Storage& storage_;
  std::vector<Json> pending_;
};

Expected<JsonDocument> JsonDocument::parse(std::string_view text) {
  auto storage = std::make_shared<Storage>();
  // In an array, a lone scalar is read like any other value.
  const std::size_t size = text.size() + 2;
  storage->text.reserve(size + simdjson::SIMDJSON_PADDING);
  storage->text.append("[").append(text).append("]").append(simdjson::SIMDJSON_PADDING, '\0');
  try {
    // Small documents come by the thousand, and share their thread's parser.
    constexpr std::size_t small_size = std::size_t{64} << 10;
    thread_local simdjson::ondemand::parser for_small;
    simdjson::ondemand::parser for_large;
    simdjson::ondemand::parser& parser = size <= small_size ? for_small : for_large;
    if (parser.capacity() < size) {
      if (const auto error = parser.allocate(size, json_depth_limit + 8)) {
        return Failure{simdjson::error_message(error)};
      }
    }
    simdjson::ondemand::document stream =
        parser.iterate(storage->text.data(), size, storage->text.size());
    const Json wrapper = Reader(*storage).read_array(stream.get_array(), 0);
    if (wrapper.size_ > 1 || stream.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      return Failure{"there is more text after the JSON value"};
    }
    if (wrapper.size_ == 0) return Failure{"there is no JSON value"};
    JsonDocument document;
    document.root_ = wrapper.children_;
    document.storage_ = std::move(storage);
    return document;
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::UTF8_ERROR) return Failure{"the text is not UTF-8"};
    if (error.error() == simdjson::UNCLOSED_STRING) return Failure{"a string is not closed"};
    if (error.error() == simdjson::UNESCAPED_CHARS) {
      return Failure{"a string has a control character that is not escaped"};
    }
    return Failure{"a value, comma, colon or bracket is missing or out of place"};
  } catch (const Failure& failure) {
    return failure;
  }
}

const Json* Json::find(std::string_view key) const {
  if (kind_ != JsonKind::object) return nullptr;
  // From the end, because the last of a repeated key wins.
  for (std::uint32_t i = size_; i-- > 0;) {
    if (children_[i].key_ == key) return &children_[i];
  }
  return nullptr;
}

const Json& Json::operator[](std::string_view key) const {
  static constexpr Json absent;
  const Json* member = find(key);
  return member != nullptr ? *member : absent;
}

}  // namespace loam
