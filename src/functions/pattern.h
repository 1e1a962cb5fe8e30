#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/expected.h"

namespace re2 {
class RE2;
}

namespace loam::functions {

/// The whole match, then each group; nothing for a group that took no part.
using Captures = std::vector<std::optional<std::string_view>>;

/// A compiled regular expression, in the dialect that OpenTofu takes. Thread-safe.
class Pattern {
 public:
  static Expected<Pattern> compile(std::string_view source);

  /// One for each group; empty if it has no name.
  [[nodiscard]] const std::vector<std::string>& group_names() const { return names_; }
  [[nodiscard]] bool matches(std::string_view text) const;
  /// Shows `visit` each match from the left, until it returns false. Matches do not overlap, and
  /// an empty one never directly follows another.
  void each_match(std::string_view text, const std::function<bool(const Captures&)>& visit) const;

 private:
  std::shared_ptr<const re2::RE2> program_;
  std::vector<std::string> names_;
};

/// Compiles each pattern once, since one expression usually runs for many instances. Thread-safe.
class PatternCache {
 public:
  using Entry = std::shared_ptr<const Expected<Pattern>>;
  [[nodiscard]] Entry get(std::string_view source);

 private:
  std::mutex mutex_;  // Guards the rest.
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace loam::functions
