#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/expected.h"

// CLI configuration files are in version 1 of HCL, or in JSON. That version has no expressions,
// allows quoted keys, and does not tell blocks from objects, so `hcl` cannot read it.
namespace loam::install {

/// `a "b" { c = [1] }` is a setting `a` with the member `b`, which has `c`, which has one item.
struct Setting {
  std::string key;   // Empty for an item of a list.
  std::string text;  // Of a string, number or boolean.
  std::vector<Setting> members;

  [[nodiscard]] const Setting* find(std::string_view name) const;
  /// Of a member, and empty if there is none. `list_of` throws `Failure` for what is no list.
  [[nodiscard]] std::string text_of(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> list_of(std::string_view name) const;
};

/// A failure names the line, but never quotes the text, which may hold tokens.
Expected<Setting> parse_settings(std::string_view text);

}  // namespace loam::install
