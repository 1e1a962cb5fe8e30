#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string_view>

#include "hcl/function.h"

namespace loam::functions {

using hcl::Call;
using hcl::CallError;
using Arguments = std::span<const Value>;

/// What a parameter hands to the function's own code; `hcl::call` deals with the rest.
enum class Allow : std::uint8_t {
  nothing = 0,
  null = 1,
  unknown = 2,
  untyped = 4,  // A null or unknown of undecided type.
  marks = 8,
  anything = 15,
};
constexpr Allow operator|(Allow a, Allow b) {
  return static_cast<Allow>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

/// Fills in one function. Unless it says otherwise, the result is never null.
class Declaration {
 public:
  explicit Declaration(hcl::Function& function) : function_(function) {}

  Declaration& takes(std::string_view name, Type type, Allow allowed = Allow::nothing);
  Declaration& takes_string(std::string_view name, Allow allowed = Allow::nothing);
  Declaration& takes_number(std::string_view name, Allow allowed = Allow::nothing);
  Declaration& takes_any(std::string_view name, Allow allowed = Allow::nothing);
  Declaration& takes_more(std::string_view name, Type type, Allow allowed = Allow::nothing);
  Declaration& may_give_null();
  /// The exact result type. It is asked for first, so it also checks the arguments' types.
  Declaration& typed_by(std::function<Type(Arguments)> result_type);
  /// The documented result type, and the code.
  void gives(Type type, std::function<Value(const Call&)> run);
  /// For `try` and `can`, which the evaluator runs.
  void gives(Type type, hcl::Function::Form form);

 private:
  hcl::Function& function_;
};

/// The functions on one subject, in the order of the manual.
struct Family {
  std::string_view title;
  std::deque<hcl::Function> functions;

  Declaration add(std::string_view name, std::string_view description);
};

}  // namespace loam::functions
