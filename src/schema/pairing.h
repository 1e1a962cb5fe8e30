#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "value/compare.h"

namespace loam::schema {

/// Narrows the search for pairs between a set as it was wanted (configured or planned) and as it
/// was found. Each rule for pairs asks at least that every string, number and bool which a wanted
/// element has as an attribute, or is, be the same in the found one. So each wanted element is
/// filed under the rarest of those, and the rule is put only to the elements that share it. The
/// index is built on first use. Both sets must outlive this.
class Pairing {
 public:
  /// Of elements in their set, ascending.
  using Positions = std::vector<std::size_t>;

  Pairing(const Value& wanted, const Value& found)
      : wanted_(wanted.elements()), found_(found.elements()) {}

  /// The found elements that may pair with a wanted one.
  [[nodiscard]] Positions for_wanted(std::size_t position) {
    build();
    return holders_[rarest_[position]];
  }

  /// The wanted elements that may pair with a found one.
  [[nodiscard]] Positions for_found(std::size_t position) {
    build();
    Positions all;
    for (const Trait trait : traits_of(found_[position])) {
      const auto some = seekers_.find(trait);
      if (some == seekers_.end()) continue;
      const auto added = all.insert(all.end(), some->second.begin(), some->second.end());
      std::inplace_merge(all.begin(), added, all.end());
    }
    return all;
  }

 private:
  /// The hash of a name and a value. A collision only adds a candidate.
  using Trait = std::size_t;
  static constexpr Trait common_to_all = 0;

  static std::vector<Trait> traits_of(const Value& element) {
    std::vector<Trait> traits{common_to_all};
    const auto add = [&](std::string_view name, const Value& value) {
      if (!value.is_present() || !value.type().is_primitive()) return;
      traits.push_back(std::hash<std::string_view>()(name) + hash_value(value));
    };
    add("", element);
    for (std::size_t i = 0; element.is(TypeKind::object) && i < element.size(); ++i) {
      add(element.key(i), element.elements()[i]);
    }
    return traits;
  }

  void build() {
    if (rarest_.size() == wanted_.size()) return;
    for (std::size_t i = 0; i < found_.size(); ++i) {
      for (const Trait trait : traits_of(found_[i])) holders_[trait].push_back(i);
    }
    // A null or unknown may pair with anything, and has no traits to be found by.
    const bool narrows = std::ranges::all_of(found_, &Value::is_present);
    const auto holder_count = [&](Trait trait) { return holders_[trait].size(); };
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      const Trait trait =
          narrows ? std::ranges::min(traits_of(wanted_[i]), {}, holder_count) : common_to_all;
      rarest_.push_back(trait);
      seekers_[trait].push_back(i);
    }
  }

  std::span<const Value> wanted_;
  std::span<const Value> found_;
  std::vector<Trait> rarest_;                     // Of each wanted element.
  std::unordered_map<Trait, Positions> holders_;  // Found elements, under each trait.
  std::unordered_map<Trait, Positions> seekers_;  // Wanted elements, under their rarest.
};

}  // namespace loam::schema
