#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "functions/library.h"

namespace loam::test {

/// A result is written like a literal, with `list[…]`, `set[…]` and `map{…}` for collections,
/// `?type` for an unknown, and `*` before what is sensitive. A failure is one of the two below.
struct Example {
  std::string_view expression;
  std::string_view result;
};
inline constexpr std::string_view bad_argument = "Invalid function argument";
inline constexpr std::string_view bad_call = "Error in function call";

/// Expressions can use `secret`, an ephemeral string, and these unknowns: `some_string`,
/// `some_number`, `some_bool`, `some_list`, `some_map`, `some_object`, `some_tuple` and
/// `something`.
[[nodiscard]] Value evaluate_call(std::string_view expression, const functions::Context& context,
                                  Diagnostics& diagnostics);
/// As in an `Example`.
[[nodiscard]] std::string outcome(std::string_view expression,
                                  const functions::Context& context = {});
/// The detail of the first error.
[[nodiscard]] std::string complaint(std::string_view expression,
                                    const functions::Context& context = {});
void expect_examples(std::initializer_list<Example> examples,
                     const functions::Context& context = {});

}  // namespace loam::test
