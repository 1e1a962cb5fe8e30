#include "install/settings_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/json.h"
#include "base/limits.h"
#include "base/strings.h"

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
    for (; at_ < text_.size() && text_[at_] != '\n'; ++at_) {
      if (text_[at_] == '"') {
        ++at_;
        return text;
      }
      if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
      text += text_[at_];
    }
    fail("a closing quote");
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
