#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "functions/families.h"
#include "functions/float_math.h"
#include "functions/support.h"
#include "value/convert.h"

namespace loam::functions {
namespace {

Value run_abs(const Call& call) { return Value::number(call[0].as_number().absolute()); }
Value run_ceil(const Call& call) { return Value::number(call[0].as_number().ceil()); }
Value run_floor(const Call& call) { return Value::number(call[0].as_number().floor()); }

Value run_signum(const Call& call) {
  return Value::integer(Number(whole_number(call[0], "the number")).sign());
}

double double_from(const Value& value) {
  const Number number = value.as_number();
  const double rounded = number.to_double();
  if (std::isinf(rounded) && !number.is_infinite()) {
    throw CallError("an argument is too large for a 64-bit float");
  }
  return rounded;
}

Value real_result(double result) {
  const auto number = Number::from_double(result);
  if (!number) throw CallError("the result is not a real number");
  return Value::number(*number);
}

Value run_log(const Call& call) {
  return real_result(natural_log(double_from(call[0])) / natural_log(double_from(call[1])));
}

Value run_pow(const Call& call) {
  return real_result(power(double_from(call[0]), double_from(call[1])));
}

Value extreme_of(Arguments numbers, std::weak_ordering better) {
  if (numbers.empty()) throw CallError("at least one number is needed");
  const Value* best = numbers.data();
  for (const Value& number : numbers) {
    if ((number.as_number() <=> best->as_number()) == better) best = &number;
  }
  return *best;
}

Value run_max(const Call& call) { return extreme_of(call.arguments, std::weak_ordering::greater); }
Value run_min(const Call& call) { return extreme_of(call.arguments, std::weak_ordering::less); }

Type parseint_type(Arguments arguments) {
  if (!arguments[0].is(TypeKind::string)) {
    throw CallError(0, expected_but("a string", arguments[0]));
  }
  return Type::number();
}

Value run_parseint(const Call& call) {
  const std::int64_t base = whole_argument(call.arguments, 1);
  if (base < 2 || base > 62) throw CallError(1, "the base must be from 2 to 62");
  const auto number = Number::parse_integer(call[0].as_string(), static_cast<int>(base));
  if (!number) throw CallError(0, "the text is not a whole number in that base");
  return Value::number(*number);
}

Value run_sum(const Call& call) {
  const Value& list = call[0];
  if (!list.type().is_sequence()) throw CallError(0, expected_but("a list, set or tuple", list));
  if (list.size() == 0) throw CallError(0, "an empty list has no sum");
  if (!list.is_wholly_known()) return Value::unknown(Type::number());

  std::optional<Number> total;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const ValueResult term = convert(list.elements()[i], Type::number());
    if (!term || term->is_null()) throw CallError(0, fmt::format("element {} is not a number", i));
    total = total ? total->plus(term->as_number()) : term->as_number();
    if (!total) throw CallError("infinities of opposite signs have no sum");
  }
  return Value::number(*total);
}

Value run_range(const Call& call) {
  constexpr std::size_t most_numbers = 1024;
  const std::size_t count = call.arguments.size();
  if (count < 1 || count > 3) throw CallError("one, two or three arguments are needed");
  Number next = count == 1 ? Number(0, Number::double_precision) : call[0].as_number();
  const std::size_t limit_index = count == 1 ? 0 : 1;
  const Number limit = call[limit_index].as_number();
  const Number step = count == 3 ? call[2].as_number() : Number(limit < next ? -1 : 1);
  const bool down = step.sign() < 0;
  if (down ? limit > next : limit < next) {
    throw CallError(limit_index, "the step leads away from the limit");
  }

  std::vector<Value> numbers;
  while ((down ? next > limit : next < limit) && !(next == limit)) {
    if (numbers.size() == most_numbers) {
      throw CallError(fmt::format("a range can have at most {} numbers", most_numbers));
    }
    numbers.push_back(Value::number(next));
    auto following = next.plus(step);
    if (!following) throw CallError("infinities of opposite signs have no sum");
    next = *std::move(following);
  }
  return Value::list(Type::number(), std::move(numbers));
}

}  // namespace

Family number_functions() {
  Family family{"Numbers"};
  const Type number = Type::number();
  family.add("abs", "The number without its sign.").takes_number("num").gives(number, run_abs);
  family.add("ceil", "Rounds up to a whole number.").takes_number("num").gives(number, run_ceil);
  family.add("floor", "Rounds down to a whole number.")
      .takes_number("num")
      .gives(number, run_floor);
  family.add("log", "The logarithm of `num` in `base`, as a 64-bit float.")
      .takes_number("num")
      .takes_number("base")
      .gives(number, run_log);
  family.add("max", "The greatest of one or more numbers.")
      .takes_more("numbers", number)
      .gives(number, run_max);
  family.add("min", "The least of one or more numbers.")
      .takes_more("numbers", number)
      .gives(number, run_min);
  family.add("parseint", "Reads a string as a whole number in a `base` from 2 to 62.")
      .takes_any("number")
      .takes_number("base")
      .typed_by(parseint_type)
      .gives(Type::dynamic(), run_parseint);
  family.add("pow", "Raises `num` to `power`, as a 64-bit float.")
      .takes_number("num")
      .takes_number("power")
      .gives(number, run_pow);
  family
      .add("range",
           "Counts up to a limit, which is left out: `range(limit)`, `range(start, limit)` or "
           "`range(start, limit, step)`. Gives at most 1024 numbers.")
      .takes_more("params", number)
      .gives(Type::list(number), run_range);
  family.add("signum", "-1, 0 or 1, by the sign of a whole number.")
      .takes_number("num")
      .gives(number, run_signum);
  family.add("sum", "Adds up a list, set or tuple of at least one number.")
      .takes_any("list")
      .typed_by([](Arguments) { return Type::number(); })
      .gives(Type::dynamic(), run_sum);
  return family;
}

}  // namespace loam::functions
