#include "hcl/function.h"

#include "hcl/eval/unknowns.h"

namespace loam::hcl {

const Parameter& Function::parameter(std::size_t index) const {
  return index < parameters.size() ? parameters[index] : variadic.value();
}

Value call(const Function& function, std::span<const Value> arguments, const Scope& scope) {
  std::vector<Value> unmarked;  // Filled only if an argument has marks to take off.
  Marks marks = Marks::none;
  bool known = true;
  bool typed = true;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = function.parameter(i);
    const Value& argument = arguments[i];
    if (typed && argument.is_null() && !parameter.allow_null) {
      throw CallError(i, "argument must not be null");
    }
    typed = typed && (parameter.allow_dynamic || !argument.type().is_dynamic());
    known = known && (parameter.allow_unknown || argument.is_known());
    if (parameter.allow_marked || argument.deep_marks() == Marks::none) continue;
    if (unmarked.empty()) unmarked.assign(arguments.begin(), arguments.end());
    marks |= argument.deep_marks();
    unmarked[i] = argument.deep_unmarked();
  }
  if (!typed) return Value::unknown().marked(marks);
  if (!unmarked.empty()) arguments = unmarked;

  const Type type = function.result_type ? function.result_type(arguments) : function.returns;
  const Value result = known ? function.run({arguments, type, scope}) : Value::unknown(type);
  return (function.never_null ? known_not_null(result) : result).marked(marks);
}

}  // namespace loam::hcl
