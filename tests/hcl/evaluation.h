#pragma once

#include <deque>
#include <string>

#include "hcl/function.h"

namespace loam::test {

/// Names and a few functions, so that the evaluator is tested without the real library.
///   u.str, u.num, u.bool, u.list, u.objects, u.any   unknowns
///   v.list, v.set, v.map, v.objects, v.no_list       collections; the last is null
///   s.str, s.list, s.map                             sensitive; all hold "hunter2"
class Names final : public hcl::Scope {
 public:
  Names();
  void bind(std::string_view name, Value value) { names_.bind(name, std::move(value)); }

  hcl::Resolved resolve(const hcl::Traversal& traversal, Diagnostics& diagnostics) const override {
    return names_.resolve(traversal, diagnostics);
  }
  const hcl::Function* function(std::string_view name, const Range& range,
                                Diagnostics& diagnostics) const override;

 private:
  hcl::Scope nothing_;
  hcl::ChildScope names_{nothing_};
  std::deque<hcl::Function> functions_;
};

Value evaluate_text(std::string text, const hcl::Scope& scope, Diagnostics& diagnostics);

/// `list[1, 2]`, `{a = ?string}` for an unknown, `!1` for a sensitive value.
std::string sketch(const Value& value);

/// The value as `sketch` gives it, or else the codes of the errors.
std::string outcome(std::string text);

std::string repeated(std::string_view text, std::size_t times);

}  // namespace loam::test
