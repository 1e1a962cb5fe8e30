#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/function.h"

namespace loam::functions {

/// What the built-in functions know of the run that calls them.
struct Context {
  std::string base_directory;  // Absolute; relative paths start here.
  std::string home_directory;  // What `~` stands for.
  bool pure = false;           // `timestamp`, `uuid` and `bcrypt` give unknowns.
  std::string plan_timestamp;  // RFC 3339. If empty, `plantimestamp` gives an unknown.
  bool console = false;        // Adds `type`.
};

struct Family;

/// The built-in functions, and their caches of parsed templates and regular expressions.
/// Thread-safe. Declares nothing until the first look-up. Functions live as long as it does.
class Library {
 public:
  explicit Library(Context context);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  /// Also takes `core::` names. Null if there is no such function.
  [[nodiscard]] const hcl::Function* find(std::string_view name) const;
  /// As `find`, but adds an error with a suggestion if there is no such function.
  [[nodiscard]] const hcl::Function* require(std::string_view name, const Range& range,
                                             Diagnostics& diagnostics) const;
  /// The documented functions, sorted by name.
  [[nodiscard]] std::vector<const hcl::Function*> all() const;
  /// The same functions by subject.
  [[nodiscard]] const std::vector<Family>& families() const;

 private:
  struct Table;
  [[nodiscard]] const Table& table() const;

  std::unique_ptr<Table> table_;
};

/// Knows the built-in functions and no names. The library must outlive it.
class FunctionScope : public hcl::Scope {
 public:
  explicit FunctionScope(const Library& library) : library_(library) {}

  [[nodiscard]] const hcl::Function* function(std::string_view name, const Range& range,
                                              Diagnostics& diagnostics) const override {
    return library_.require(name, range, diagnostics);
  }

 private:
  const Library& library_;
};

}  // namespace loam::functions
