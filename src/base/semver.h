#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/expected.h"

namespace loam {

/// A release: `1.2.3-beta.1+build`. Ordered as semantic versioning says, then by build.
struct Version {
  std::array<std::uint64_t, 3> numbers{};
  std::string prerelease;
  std::string build;

  /// Missing minor and patch numbers are zero.
  static Expected<Version> parse(std::string_view text);

  [[nodiscard]] std::string text() const;
  friend std::strong_ordering operator<=>(const Version& a, const Version& b);
  friend bool operator==(const Version&, const Version&) = default;
};

/// Conditions on a version that must all hold: `>= 1.2, != 1.4.0, ~> 1.3`.
class VersionConstraints {
 public:
  /// Constraints on the engine and on modules may write `v1.2`, and their `~> 1` has no upper end.
  enum class Dialect : std::uint8_t { provider, engine };

  /// Blank text allows every release.
  static Expected<VersionConstraints> parse(std::string_view text,
                                            Dialect dialect = Dialect::provider);

  void add(const VersionConstraints& more);
  /// A prerelease is allowed only where a condition names it exactly.
  [[nodiscard]] bool allows(const Version& version) const;
  /// The normal form that lock files hold: sorted, without repeats.
  [[nodiscard]] std::string text() const;

 private:
  // In the order that the normal form gives to conditions on one version.
  enum class Operator : std::uint8_t {
    above,
    at_least,
    exactly,
    same_minor,
    same_major,
    at_most,
    below,
    other_than,
  };
  struct Term {
    Version version;
    Operator op = Operator::exactly;

    static Expected<Term> parse(std::string_view text, Dialect dialect);
    [[nodiscard]] bool allows(const Version& candidate) const;
    [[nodiscard]] std::string text() const;
    friend auto operator<=>(const Term&, const Term&) = default;
  };

  std::vector<Term> terms_;  // Sorted.
};

}  // namespace loam
