#include "stack/run/transcript.h"

#include "base/strings.h"
#include "functions/pattern.h"
#include "render/diagnostics.h"

namespace loam::stack {
namespace {

/// Without colours, and the bar that comes with them.
std::string uncoloured(std::string_view text) {
  std::string plain;
  for (std::size_t start = 0; (start = text.find("\x1b[")) != std::string_view::npos;) {
    plain += text.substr(0, start);
    const std::size_t end = text.find('m', start);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return replace_all(plain + std::string(text), "│", "");
}

}  // namespace

render::Streams Transcript::streams() {
  return {[this](std::string_view text) { target_.out(secrets_.masked(text)); },
          [this](std::string_view text) {
            const std::lock_guard lock(mutex_);
            errors_ += text;
            target_.err(secrets_.masked(text));
          }};
}

bool Transcript::report(Diagnostics diagnostics) {
  const bool is_sound = !diagnostics.has_errors();
  const auto warn = [this](std::string_view text) { target_.err(secrets_.masked(text)); };
  render::print_diagnostics(std::move(diagnostics), view_, {warn, streams().err});
  return is_sound;
}

bool Transcript::matches(std::string_view pattern) const {
  const auto expression = functions::Pattern::compile(pattern);
  if (!expression) return false;
  const std::lock_guard lock(mutex_);
  const std::string plain = uncoloured(errors_);
  std::vector<std::string> lines;
  for (const std::string_view line : split(plain, '\n')) {
    if (!trim(line).empty()) lines.emplace_back(trim(line));
  }
  return expression->matches(plain) || expression->matches(join(lines, " "));
}

void Transcript::forget_errors() {
  const std::lock_guard lock(mutex_);
  errors_.clear();
}

}  // namespace loam::stack
