#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/expected.h"

namespace loam {

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

/// One value of a `JsonDocument`, which must outlive it. Asking a node for what it is not gives
/// an empty answer, so readers check `kind` only where the difference matters.
class Json {
 public:
  [[nodiscard]] JsonKind kind() const { return kind_; }
  [[nodiscard]] bool is_null() const { return kind_ == JsonKind::null; }
  [[nodiscard]] bool is_true() const { return kind_ == JsonKind::boolean && text_ == "true"; }
  /// A string unescaped; a number or boolean as written.
  [[nodiscard]] std::string_view text() const { return text_; }
  /// The members of an object or items of an array, in the order written.
  [[nodiscard]] std::span<const Json> children() const { return {children_, size_}; }
  /// This node's name in its parent object.
  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] const Json* find(std::string_view key) const;
  /// A null node if there is no such member.
  [[nodiscard]] const Json& operator[](std::string_view key) const;

 private:
  friend class JsonDocument;
  std::string_view key_;
  std::string_view text_;
  const Json* children_ = nullptr;
  std::uint32_t size_ = 0;
  JsonKind kind_ = JsonKind::null;
};

class JsonDocument {
 public:
  /// Keeps no reference to `text`. Numbers stay text, at any precision.
  static Expected<JsonDocument> parse(std::string_view text);
  [[nodiscard]] const Json& root() const { return *root_; }

 private:
  struct Storage;
  class Reader;
  std::shared_ptr<const Storage> storage_;
  const Json* root_ = nullptr;
};

[[nodiscard]] bool is_json_number(std::string_view text);

/// Appends a JSON string, escaped as Go does it: `<`, `>`, `&`, U+2028 and U+2029 too.
void append_json_string(std::string& out, std::string_view text);

/// Writes JSON in one pass, compact or indented by two spaces.
class JsonWriter {
 public:
  enum class Style : std::uint8_t { compact, indented };
  explicit JsonWriter(Style style = Style::compact) : style_(style) {}

  JsonWriter& begin_object();
  JsonWriter& end_object();
  JsonWriter& begin_array();
  JsonWriter& end_array();
  JsonWriter& key(std::string_view name);
  JsonWriter& string(std::string_view text);
  JsonWriter& integer(std::int64_t number);
  JsonWriter& boolean(bool truth);
  JsonWriter& null();
  /// One value that is valid JSON already. Its white space is redone in this writer's style.
  JsonWriter& raw(std::string_view json);
  JsonWriter& copy(const Json& node);
  /// One value that is valid JSON already, just as it stands.
  JsonWriter& token(std::string_view text);
  void reserve(std::size_t size);

  [[nodiscard]] const std::string& text() const { return out_; }
  [[nodiscard]] std::string take() { return std::move(out_); }

 private:
  void separate();
  void new_line();
  JsonWriter& colon();
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string out_;
  Style style_;
  std::uint32_t depth_ = 0;
  bool first_ = true;
  bool after_key_ = false;
};

}  // namespace loam
