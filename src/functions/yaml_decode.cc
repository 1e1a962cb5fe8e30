#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/hash.h"
#include "base/limits.h"
#include "functions/support.h"
#include "functions/text.h"
#include "functions/timestamp.h"
#include "functions/yaml_codec.h"
#include "value/convert.h"

namespace loam::functions {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

std::optional<Value> yaml_keyword(std::string_view text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Value::null();
  if (is_one_of(text, {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"})) {
    return Value::boolean(true);
  }
  if (is_one_of(text,
                {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"})) {
    return Value::boolean(false);
  }
  const bool negative = !consume(text, "+") && consume(text, "-");
  if (is_one_of(text, {".inf", ".Inf", ".INF"})) return Value::number(Number::infinity(negative));
  return std::nullopt;
}

std::optional<Number> yaml_number(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0o")) {
    if (text.find_first_of("+-") != std::string_view::npos) return std::nullopt;
    return Number::parse_integer(text.substr(2), text[1] == 'x' ? 16 : 8);
  }
  if (text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return std::nullopt;
  return Number::parse(text);
}

/// After `!!int` or `!!float`, a number may also have underscores, and a sign before any base.
std::optional<Number> tagged_yaml_number(std::string_view text) {
  const bool negative = !consume(text, "+") && consume(text, "-");
  const auto number = yaml_number(replace_text(text, "_", ""));
  return number && negative ? number->negated() : number;
}

/// Without the prefix that `!!` stands for.
std::string_view short_tag(const yaml_char_t* tag) {
  std::string_view name = tag == nullptr ? "" : reinterpret_cast<const char*>(tag);
  if (name.empty() || consume(name, "tag:yaml.org,2002:")) return name;
  return "!";
}

/// OpenTofu takes `\'` between double quotes and libyaml does not. Only the parser can tell where
/// those are, so the text is read again without that backslash.
struct EscapedApostrophe : std::exception {
  explicit EscapedApostrophe(std::size_t at) : offset(at) {}
  std::size_t offset;
};

class YamlEvent {
 public:
  YamlEvent() = default;
  YamlEvent(const YamlEvent&) = delete;
  YamlEvent& operator=(const YamlEvent&) = delete;
  ~YamlEvent() { yaml_event_delete(&event_); }

  yaml_event_t* get() { return &event_; }
  const yaml_event_t* operator->() const { return &event_; }

 private:
  yaml_event_t event_{};
};

class YamlDecoder {
 public:
  explicit YamlDecoder(std::string_view text) : text_(text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  YamlDecoder(const YamlDecoder&) = delete;
  YamlDecoder& operator=(const YamlDecoder&) = delete;
  ~YamlDecoder() { yaml_parser_delete(&parser_); }

  Value document() {
    advance();
    if (advance() != YAML_DOCUMENT_START_EVENT) fail("there is no document");
    const yaml_version_directive_t* version = event_->data.document_start.version_directive;
    if (version != nullptr && version->minor != 1) fail("only %YAML 1.1 may be declared");
    advance();
    Value value = node(0);
    advance();
    if (advance() != YAML_STREAM_END_EVENT) fail("a second document starts; only one is allowed");
    return value;
  }

 private:
  /// What a node would take up if its aliases were written out.
  struct Extent {
    std::size_t nodes = 0;
    std::size_t bytes = 0;
    std::size_t depth = 0;
  };
  struct Anchored {
    Value value;
    Extent extent;
  };

  [[noreturn]] static void fail_at(const yaml_mark_t& mark, std::string_view problem) {
    throw CallError(fmt::format("on line {}, column {} of the YAML text: {}", mark.line + 1,
                                mark.column + 1, problem));
  }
  [[noreturn]] void fail(std::string_view problem) const { fail_at(event_->start_mark, problem); }

  yaml_event_type_t advance() {
    yaml_event_delete(event_.get());
    if (yaml_parser_parse(&parser_, event_.get()) == 0) {
      if (parser_.problem == nullptr) throw std::bad_alloc();
      const std::size_t offset = byte_offset(parser_.problem_mark);
      const bool bad_escape = std::string_view(parser_.problem) == "found unknown escape character";
      if (bad_escape && text_.substr(offset, 2) == "\\'") throw EscapedApostrophe(offset);
      fail_at(parser_.problem_mark, parser_.problem);
    }
    return event_->type;
  }

  void grow(const Extent& more) {
    total_.nodes += more.nodes;
    total_.bytes += more.bytes;
    total_.depth = std::max(total_.depth, more.depth);
    check_element_count(total_.nodes);
    check_string_size(total_.bytes);
    if (more.depth > limits::nesting) fail("it is nested too deeply");
  }

  [[nodiscard]] const yaml_char_t* anchor() const {
    if (event_->type == YAML_SCALAR_EVENT) return event_->data.scalar.anchor;
    if (event_->type == YAML_SEQUENCE_START_EVENT) return event_->data.sequence_start.anchor;
    return event_->data.mapping_start.anchor;
  }

  Value node(std::size_t depth) {
    if (event_->type == YAML_ALIAS_EVENT) return alias(depth);
    if (anchor() == nullptr) return content(depth);

    const std::string name = reinterpret_cast<const char*>(anchor());
    anchors_.erase(name);
    const Extent before = std::exchange(total_, {total_.nodes, total_.bytes, depth});
    Value value = content(depth);
    anchors_[name] = {
        value, {total_.nodes - before.nodes, total_.bytes - before.bytes, total_.depth - depth}};
    grow({.depth = before.depth});
    return value;
  }

  Value alias(std::size_t depth) {
    const auto found = anchors_.find(reinterpret_cast<const char*>(event_->data.alias.anchor));
    if (found == anchors_.end()) fail("the alias names no anchor that ends before it");
    const auto& [value, extent] = found->second;
    grow({extent.nodes, extent.bytes, depth + extent.depth});
    return value;
  }

  Value content(std::size_t depth) {
    grow({.nodes = 1, .depth = depth});
    if (event_->type == YAML_SCALAR_EVENT) return scalar();
    const bool is_sequence = event_->type == YAML_SEQUENCE_START_EVENT;
    const bool is_flow = is_sequence ? event_->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE
                                     : event_->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    const bool outer = std::exchange(in_flow_, is_flow);
    Value value = is_sequence ? sequence(depth + 1) : mapping(depth + 1);
    in_flow_ = outer;
    return value;
  }

  Value sequence(std::size_t depth) {
    if (!is_one_of(short_tag(event_->data.sequence_start.tag), {"", "seq"})) fail(unsupported_tag);
    std::vector<Value> elements;
    while (advance() != YAML_SEQUENCE_END_EVENT) elements.push_back(node(depth));
    return Value::tuple(std::move(elements));
  }

  Value mapping(std::size_t depth) {
    if (!is_one_of(short_tag(event_->data.mapping_start.tag), {"", "map"})) fail(unsupported_tag);
    std::vector<Value::Entry> entries;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const ValueResult key = convert(node(depth), Type::string());
      if (!key || key->is_null()) fail("a key must be a string, number or bool");
      advance();
      const Value value = node(depth);
      if (key->as_string() != "<<") {
        entries.emplace_back(key->as_string(), value);
        continue;
      }
      if (!value.is(TypeKind::object)) fail("<< takes a single mapping");
      for (std::size_t i = 0; i < value.size(); ++i) {
        entries.emplace_back(value.key(i), value.elements()[i]);
      }
    }
    return Value::object(std::move(entries));
  }

  Value scalar() {
    const auto& scalar = event_->data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string_view tag = short_tag(scalar.tag);
    grow({.bytes = text.size()});
    if (!is_one_of(tag, {"", "str", "binary", "bool", "int", "float", "null", "timestamp"})) {
      fail(unsupported_tag);
    }
    if (tag == "binary" && !from_base64(text)) fail(not_base64);
    if (scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) refuse_escaped_slash(text);
    const bool plain = scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (plain && in_flow_ && text.find('?') != std::string_view::npos) {
      fail("text with a ? needs quotes inside brackets or braces");
    }
    const bool quoted = scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
                        scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (quoted || (!plain && tag.empty()) || tag == "str" || tag == "binary") {
      return string_value(text);
    }
    return resolved_scalar(text, tag);
  }

  [[nodiscard]] Value resolved_scalar(std::string_view text, std::string_view tag) const {
    if (auto keyword = yaml_keyword(text)) return *std::move(keyword);
    if (is_one_of(text, {".nan", ".NaN", ".NAN"})) fail("NaN is not a number that can be used");
    if (const auto number = yaml_number(text)) return Value::number(*number);
    if (tag == "int" || tag == "float") {
      if (const auto number = tagged_yaml_number(text)) return Value::number(*number);
    }
    if (tag.empty() || tag == "timestamp") {
      if (const auto time = Timestamp::parse(text, TimeSyntax::yaml)) {
        return Value::string(time->text());
      }
    }
    if (tag == "null") return Value::null();
    if (!tag.empty()) fail("the value does not fit its tag");
    return string_value(text);
  }

  /// libyaml takes `\/`, which YAML 1.1 and OpenTofu do not.
  void refuse_escaped_slash(std::string_view content) {
    if (content.find('/') == std::string_view::npos) return;
    const std::size_t begin = byte_offset(event_->start_mark);
    const std::string_view source = text_.substr(begin, byte_offset(event_->end_mark) - begin);
    for (std::size_t at = source.find('\\'); at < source.size(); at = source.find('\\', at + 2)) {
      if (source.substr(at, 2) == "\\/") fail("\\/ is not an escape; write / alone");
    }
  }

  /// Marks count code points. They must be asked for in order.
  std::size_t byte_offset(const yaml_mark_t& mark) {
    for (; code_points_seen_ < mark.index; ++code_points_seen_) {
      bytes_seen_ = after_code_point(text_, bytes_seen_);
    }
    return std::min(bytes_seen_, text_.size());
  }

  static constexpr std::string_view unsupported_tag = "the tag is not supported";

  std::string_view text_;
  yaml_parser_t parser_{};
  YamlEvent event_;
  std::map<std::string, Anchored> anchors_;
  Extent total_;
  bool in_flow_ = false;  // Between brackets or braces.
  std::size_t code_points_seen_ = 0;
  std::size_t bytes_seen_ = 0;
};

}  // namespace

Value decode_yaml(std::string_view text) {
  consume(text, "\ufeff");
  std::string mended(text);
  for (std::size_t reread = 0; reread <= limits::source_bytes; reread += mended.size()) {
    try {
      return YamlDecoder(mended).document();
    } catch (const EscapedApostrophe& found) {
      mended.erase(found.offset, 1);
    }
  }
  throw CallError("the YAML text has too many \\' escapes; an apostrophe needs no backslash");
}

}  // namespace loam::functions
