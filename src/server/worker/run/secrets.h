#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace loam::server::worker {

/// Texts that a run is given and that nobody may be shown.
class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(std::vector<std::string> texts) : texts_(std::move(texts)) {}

  /// Passes over what is too short to be told from ordinary words, and settings such as regions.
  void add_variable(std::string_view name, std::string_view value);
  /// The strings and numbers of a sensitive value.
  void add_value(const Json& value);

  [[nodiscard]] bool appear_in(std::string_view text) const;
  [[nodiscard]] std::string masked(std::string text) const;
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  void add(std::string_view secret, std::size_t shortest);

  std::vector<std::string> texts_;  // The longest first.
};

}  // namespace loam::server::worker
