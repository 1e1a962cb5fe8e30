#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace loam {

/// Strings that must not be shown, to be found in text that carries no marks.
class SecretTexts {
 public:
  /// Takes the sensitive and ephemeral strings in a value. Those of under four bytes would be found
  /// everywhere, and are passed over.
  void add(const Value& value);

  [[nodiscard]] bool empty() const { return texts_.empty(); }
  [[nodiscard]] bool occur_in(std::string_view text) const { return !covered(text).empty(); }
  /// With `(sensitive value)` in their places.
  [[nodiscard]] std::string masked(std::string_view text) const;

 private:
  /// For each byte, whether it is part of a secret. Empty if none is.
  [[nodiscard]] std::vector<bool> covered(std::string_view text) const;

  std::set<std::string> texts_;
};

}  // namespace loam
