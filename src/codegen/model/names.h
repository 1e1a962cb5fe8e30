#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/model/model.h"

// Turns the names of a schema into identifiers. Each result is ASCII and starts with a letter.
namespace loam::codegen {

[[nodiscard]] std::string snake_case(std::string_view name);   // `ipv6_cidr`
[[nodiscard]] std::string pascal_case(std::string_view name);  // `Ipv6Cidr`
[[nodiscard]] std::string camel_case(std::string_view name);   // `ipv6Cidr`
[[nodiscard]] std::string flat_case(std::string_view name);    // `ipv6cidr`

using Words = std::set<std::string, std::less<>>;
/// From words with one space between them.
[[nodiscard]] Words words_of(std::string_view text);

/// How one language spells one kind of name.
struct NameRule {
  std::string (*style)(std::string_view);
  Words reserved;
};

/// The identifiers of one scope. One that is reserved or taken gets underscores at its end.
class Names {
 public:
  Names(const std::vector<std::string_view>& names, const NameRule& rule);
  template <typename Named>
  Names(const std::vector<Named>& items, const NameRule& rule) : Names(names_in(items), rule) {}

  /// `name` must be one of those given.
  [[nodiscard]] const std::string& operator[](std::string_view name) const {
    return identifiers_.find(name)->second;
  }

 private:
  template <typename Named>
  static std::vector<std::string_view> names_in(const std::vector<Named>& items) {
    std::vector<std::string_view> names;
    names.reserve(items.size());
    for (const Named& item : items) names.emplace_back(item.name);
    return names;
  }

  std::map<std::string, std::string, std::less<>> identifiers_;
};

struct UnitFile {
  const Unit* unit = nullptr;
  std::string path;
};

/// For languages with a file for each unit: `fn`, `aws/vpc`, `aws/data/ami`, `aws/provider` and
/// `modules/network`, each with `ending`. `rule` names providers and modules, and no type's file is
/// named by one of `keywords`.
[[nodiscard]] std::vector<UnitFile> unit_files(const Package& package, const NameRule& rule,
                                               const Words& keywords, std::string_view ending);

}  // namespace loam::codegen
