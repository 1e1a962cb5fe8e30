#include "project/console.h"

#include <algorithm>

#include "hcl/parse.h"

namespace loam::project {
namespace {

bool names_type_function(std::string_view name) { return name == "type" || name == "core::type"; }

}  // namespace

std::optional<ConsoleAnswer> console_answer(const engine::Evaluator& evaluator, std::string input,
                                            Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const hcl::File file = hcl::parse_expression(
      std::make_shared<SourceFile>("<console-input>", std::move(input)), diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;

  const std::optional<hcl::StaticCall> call = hcl::as_call(*file.expression);
  const bool asks_type = call && names_type_function(call->name);
  hcl::Uses uses;
  hcl::collect_uses(*file.expression, uses);
  if (std::ranges::count_if(uses.functions, names_type_function, &hcl::FunctionUse::name) >
      (asks_type ? 1 : 0)) {
    diagnostics.error("nested-type-call"_code, "Invalid use of type function")
        .because("A type is not a value, so type() cannot be part of a larger expression.")
        .fix("Put type() around the whole expression.");
    return std::nullopt;
  }

  const Value value = evaluator.evaluate(*file.expression, diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;
  return ConsoleAnswer{value, asks_type && value.is_known()};
}

}  // namespace loam::project
