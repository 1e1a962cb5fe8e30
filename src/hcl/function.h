#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "hcl/scope.h"

namespace loam::hcl {

/// What a parameter does not allow, `call` handles once for all functions: a null is an error,
/// an unknown makes the result unknown, and marks at any depth move onto the result.
struct Parameter {
  std::string name;
  Type type;
  std::string description;
  bool allow_null = false;
  bool allow_unknown = false;
  bool allow_dynamic = false;  // A null or unknown of undecided type.
  bool allow_marked = false;
};

/// Thrown by a function's code, and turned into a diagnostic by its caller.
struct CallError : std::runtime_error {
  explicit CallError(const std::string& message) : std::runtime_error(message) {}
  CallError(std::size_t index, const std::string& message)
      : std::runtime_error(message), argument(index) {}
  std::optional<std::size_t> argument;  // Which one is at fault, if one is.
};

struct Call {
  std::span<const Value> arguments;  // Converted to the parameters' types.
  Type result_type;
  const Scope& scope;  // For functions that evaluate templates.

  const Value& operator[](std::size_t index) const { return arguments[index]; }
};

struct Function {
  /// `try` and `can` take expressions and not values, so the evaluator runs them itself.
  enum class Form : unsigned char { ordinary, try_each, can_evaluate };

  std::string name;
  std::string description;
  std::vector<Parameter> parameters;
  std::optional<Parameter> variadic;
  Type returns;
  /// Where the type depends on the arguments, which may be unknown here.
  std::function<Type(std::span<const Value>)> result_type;
  bool never_null = false;  // Unknown results are refined so.
  Form form = Form::ordinary;
  std::function<Value(const Call&)> run;

  /// The one that takes argument number `index`.
  [[nodiscard]] const Parameter& parameter(std::size_t index) const;
};

/// Calls with arguments of the right number and types. Throws `CallError`.
[[nodiscard]] Value call(const Function& function, std::span<const Value> arguments,
                         const Scope& scope);

/// A string that is not null and starts with `start`, less an end that later text could combine
/// with.
[[nodiscard]] Value unknown_text_after(std::string start);

}  // namespace loam::hcl
