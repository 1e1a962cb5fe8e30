#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/diagnostic.h"
#include "render/options.h"
#include "value/secret_texts.h"

namespace loam::stack {

/// Where a unit's output goes. Keeps the errors, for the blocks that match them. Thread-safe.
class Transcript {
 public:
  Transcript(render::Streams streams, const render::Options& view)
      : target_(std::move(streams)), view_(view) {}

  /// Masks these from now on. Call it before any other thread prints.
  void conceal(SecretTexts secrets) { secrets_ = std::move(secrets); }

  [[nodiscard]] render::Streams streams();
  [[nodiscard]] const render::Streams& unmasked() const { return target_; }
  /// Prints on standard error. Gives whether there was no error.
  bool report(Diagnostics diagnostics);
  void say(const std::string& line) const { target_.err(secrets_.masked(line) + "\n"); }

  /// Whether the errors so far match a regular expression, as printed or with their lines joined.
  [[nodiscard]] bool matches(std::string_view pattern) const;
  void forget_errors();

 private:
  render::Streams target_;
  render::Options view_;
  SecretTexts secrets_;
  mutable std::mutex mutex_;  // Guards `errors_`.
  std::string errors_;
};

}  // namespace loam::stack
