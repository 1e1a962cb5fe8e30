#include <fmt/core.h>

#include <optional>
#include <utility>

#include "functions/families.h"
#include "functions/printf.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

Value run_format(const Call& call) {
  const std::string_view format = call[0].as_string();
  const Arguments values = call.arguments.subspan(1);
  if (all_wholly_known(values)) return Value::string(format_values(format, values));
  const std::size_t first_verb = format.find('%');
  if (first_verb == std::string_view::npos) return unknown_string();
  return hcl::unknown_text_after(std::string(format.substr(0, first_verb)));
}

bool is_column(const Value& value) { return value.type().is_sequence() && !value.is_null(); }

/// The common length of the lists among `values`; nothing if that is not known yet.
std::optional<std::size_t> row_count(Arguments values) {
  std::optional<std::size_t> rows;
  bool known = true;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value& value = values[i];
    if (!is_column(value)) {
      known = known && (value.is_known() || !value.type().is_dynamic());
      continue;
    }
    known = known && has_known_length(value);
    if (!has_known_length(value) && !value.is(TypeKind::tuple)) continue;
    const std::size_t length = value.is_known() ? value.size() : value.type().elements().size();
    if (rows && *rows != length) {
      throw CallError(i + 1,
                      fmt::format("its length is {}, but an earlier list's is {}", length, *rows));
    }
    rows = length;
  }
  return known ? std::optional(rows.value_or(1)) : std::nullopt;
}

Value format_row(std::string_view format, Arguments row, std::size_t index) {
  if (!all_wholly_known(row)) return unknown_string();
  try {
    return Value::string(format_values(format, row));
  } catch (const CallError& error) {
    throw CallError(fmt::format("for element {}, {}", index, error.what()));
  }
}

Value run_formatlist(const Call& call) {
  const Arguments values = call.arguments.subspan(1);
  const auto rows = row_count(values);
  if (!rows) return Value::unknown(call.result_type);

  std::vector<Value> results;
  std::vector<Value> row = copy_of(values);
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < *rows; ++index) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (is_column(values[i])) row[i] = values[i].elements()[index];
    }
    results.push_back(format_row(call[0].as_string(), row, index));
    bytes += results.back().as_string().size();
    check_string_size(bytes);
  }
  return string_list(std::move(results));
}

}  // namespace

Family format_functions() {
  Family family{"Formatting"};
  const Allow any_value = Allow::null | Allow::unknown | Allow::untyped;
  family
      .add("format",
           "Fills in the verbs of `format`: `%s` and `%q` for strings, `%d`, `%b`, `%o`, `%x` and "
           "`%X` for whole numbers, `%e`, `%f` and `%g` for others, `%t` for bools, `%v` for "
           "anything and `%#v` for JSON. Flags, a width, a precision and an `[index]` may come "
           "before the letter.")
      .takes_string("format")
      .takes_more("args", Type::dynamic(), any_value)
      .gives(Type::string(), run_format);
  family
      .add("formatlist",
           "Calls `format` once for each index of the lists among `args`, which must be of one "
           "length. Other arguments are repeated.")
      .takes_string("format")
      .takes_more("args", Type::dynamic(), any_value)
      .gives(Type::list(Type::string()), run_formatlist);
  return family;
}

}  // namespace loam::functions
