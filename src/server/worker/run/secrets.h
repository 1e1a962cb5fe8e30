#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/json.h"
#include "value/secret_texts.h"

namespace loam::server::worker {

/// Texts that nobody may be shown. This decides which they are, and `SecretTexts` finds them.
class Secrets {
 public:
  void add(std::string_view secret);
  /// Passes over what is too short to be told from ordinary words, and settings such as regions.
  void add_variable(std::string_view name, std::string_view value);
  /// The strings and numbers of a sensitive value.
  void add_value(const Json& value);

  [[nodiscard]] bool appear_in(std::string_view text) const { return texts_.occur_in(text); }
  [[nodiscard]] std::string masked(std::string text) const;

  /// What `add` was given, for another process.
  [[nodiscard]] const std::set<std::string>& given() const { return given_; }
  [[nodiscard]] const SecretTexts& texts() const { return texts_; }

 private:
  std::set<std::string> given_;
  SecretTexts texts_;
};

}  // namespace loam::server::worker
