#pragma once

#include <optional>
#include <string>

#include "engine/evaluate.h"

namespace loam::project {

struct ConsoleAnswer {
  Value value;
  bool is_type = false;  // The value is the text of a type, to be shown without quotes.
};

/// Evaluates one expression from the console. Nothing after an error.
[[nodiscard]] std::optional<ConsoleAnswer> console_answer(const engine::Evaluator& evaluator,
                                                          std::string input,
                                                          Diagnostics& diagnostics);

}  // namespace loam::project
