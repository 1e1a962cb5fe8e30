#include "install/settings_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <utility>

#include "base/json.h"
#include "base/limits.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace loam::install {
namespace {

Setting setting_from_json(const Json& json) {
  Setting setting{std::string(json.key()), std::string(json.text())};
  for (const Json& child : json.children()) {
    Setting member = setting_from_json(child);
    if (json.kind() == JsonKind::array && child.kind() == JsonKind::object) {
      // A list of objects is how JSON repeats a block.
      std::ranges::move(member.members, std::back_inserter(setting.members));
    } else {
      setting.members.push_back(std::move(member));
    }
  }
  return setting;
}

/// Throws `Failure`.
class SettingsParser {
 public:
  explicit SettingsParser(std::string_view text) : text_(text) {}

  Setting file() {
    Setting root;
    while (peek() != '\0') root.members.push_back(member(0));
    if (at_ < text_.size()) fail("text in place of a zero byte");
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    const auto line = std::ranges::count(text_.substr(0, at_), '\n') + 1;
    throw Failure{fmt::format("line {} needs {}", line, expected)};
  }

  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, at_);
    at_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  /// The next character that means something, or 0 at the end.
  char peek() {
    while (at_ < text_.size()) {
      const std::string_view rest = text_.substr(at_);
      if (rest.starts_with('#') || rest.starts_with("//")) {
        skip_past("\n");
      } else if (rest.starts_with("/*")) {
        if (rest.find("*/", 2) == std::string_view::npos) fail("an end to its comment");
        at_ += 2;
        skip_past("*/");
      } else if (std::string_view(" \t\r\n,").find(rest[0]) != std::string_view::npos) {
        ++at_;
      } else {
        return rest[0];
      }
    }
    return '\0';
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  std::string word() {
    if (take('"')) return rest_of_string();
    const std::size_t end = std::min(text_.find_first_of(" \t\r\n,={}[]\"#", at_), text_.size());
    if (end == at_) fail("a name, a value or a closing bracket");
    const std::size_t start = std::exchange(at_, end);
    return std::string(text_.substr(start, end - start));
  }

  std::string rest_of_string() {
    std::string text;
    while (at_ < text_.size() && text_[at_] != '\n') {
      const char next = text_[at_++];
      if (next == '"') return text;
      if (next == '\\') {
        take_escape(text);
      } else {
        text += next;
      }
    }
    fail("a closing quote");
  }

  /// From after the backslash.
  void take_escape(std::string& text) {
    constexpr std::string_view letters = "\"\\nrt";
    constexpr std::string_view meanings = "\"\\\n\r\t";
    const char letter = at_ < text_.size() ? text_[at_++] : '\0';
    if (const std::size_t simple = letters.find(letter); simple != std::string_view::npos) {
      text += meanings[simple];
      return;
    }
    const std::string_view digits = text_.substr(at_, letter == 'u' ? 4 : 8);
    std::uint32_t code_point = 0;
    if ((letter != 'u' && letter != 'U') || digits.empty() ||
        std::from_chars(digits.begin(), digits.end(), code_point, 16).ptr != digits.end() ||
        code_point > 0x10FFFF) {
      fail(R"(\\ for a backslash, or one of \", \n, \r, \t, \uXXXX and \UXXXXXXXX)");
    }
    append_code_point(text, code_point);
    at_ += digits.size();
  }

  Setting member(std::size_t depth) {
    if (depth > limits::nesting) fail("less nesting");
    std::string key = word();
    Setting setting;
    if (take('=') || peek() == '{') {
      setting = value(depth + 1);
    } else {
      setting.members.push_back(member(depth + 1));  // A label.
    }
    setting.key = std::move(key);
    return setting;
  }

  Setting value(std::size_t depth) {
    if (depth > limits::nesting) fail("less nesting");
    Setting setting;
    if (take('{')) {
      while (!take('}')) setting.members.push_back(member(depth));
    } else if (take('[')) {
      while (!take(']')) setting.members.push_back(value(depth + 1));
    } else {
      setting.text = word();
    }
    return setting;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

const Setting* Setting::find(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &Setting::key);
  return found == members.end() ? nullptr : &*found;
}

std::string Setting::text_of(std::string_view name) const {
  const Setting* member = find(name);
  return member == nullptr ? "" : member->text;
}

std::vector<std::string> Setting::list_of(std::string_view name) const {
  std::vector<std::string> items;
  const Setting* list = find(name);
  if (list == nullptr) return items;
  if (!list->text.empty()) throw Failure{fmt::format("{} must be a list", name)};
  for (const Setting& item : list->members) items.push_back(item.text);
  return items;
}

Expected<Setting> parse_settings(std::string_view text) {
  if (trim(text).starts_with('{')) {
    const auto json = JsonDocument::parse(text);
    if (!json) return json.error();
    return setting_from_json(json->root());
  }
  try {
    return SettingsParser(text).file();
  } catch (const Failure& failure) {
    return failure;
  }
}

}  // namespace loam::install
