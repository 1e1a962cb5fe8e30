#pragma once

#include <initializer_list>

#include "provider/provider.h"
#include "value/secret_texts.h"

namespace loam::engine {

/// Hides the secrets of `sent` where a provider repeats them: it gets values without their marks.
[[nodiscard]] inline provider::Problems without_secrets(provider::Problems problems,
                                                        std::initializer_list<Value> sent) {
  if (problems.empty()) return problems;
  SecretTexts secrets;
  for (const Value& value : sent) secrets.add(value);
  for (provider::Problem& problem : problems) {
    problem.diagnostic.summary = secrets.masked(problem.diagnostic.summary);
    problem.diagnostic.detail = secrets.masked(problem.diagnostic.detail);
  }
  return problems;
}

}  // namespace loam::engine
