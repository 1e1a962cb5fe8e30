#pragma once

#include <string>
#include <vector>

#include "schema/members.h"
#include "value/path.h"

namespace loam::schema {

/// Collects a provider's faults during a walk over values; private to this folder.
class Faults {
 public:
  /// Moves the walk to a part for as long as it lives.
  class Inside {
   public:
    Inside(Faults& faults, PathStep step);
    /// If the member's value is secret, so are the keys in it, and the path stops here.
    Inside(Faults& faults, const Member& member);
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside();

   private:
    Faults& faults_;
    std::size_t shown_steps_;
  };

  explicit Faults(bool hide_values) : hide_values_(hide_values) {}

  void add(std::string message);
  /// A few words for a value, which give nothing secret away.
  [[nodiscard]] std::string show(const Value& value) const;
  [[nodiscard]] std::vector<ValueError> take() { return std::move(found_); }

 private:
  static constexpr std::size_t all_steps = std::string::npos;

  bool hide_values_;
  std::size_t shown_steps_ = all_steps;
  Path path_;
  std::vector<ValueError> found_;
};

}  // namespace loam::schema
