#include "base/diagnostic.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace loam {
namespace {

/// Two diagnostics with the same key say the same thing.
auto diagnostic_key(const Diagnostic& d) {
  using Text = std::string_view;
  return std::tuple(d.is_error(), d.range ? Text(d.range.file->name()) : Text(), d.range.begin,
                    d.range.end, Text(d.address), Text(d.summary), Text(d.detail), Text(d.remedy));
}

}  // namespace

Diagnostic& Diagnostic::at(const Range& subject) {
  range = subject;
  source = subject ? subject.file->weak_from_this().lock() : nullptr;
  return *this;
}

Diagnostic& Diagnostic::within(const Range& wider) {
  context = wider;
  return *this;
}

Diagnostic& Diagnostic::because(std::string text) {
  detail = std::move(text);
  return *this;
}

Diagnostic& Diagnostic::fix(std::string text) {
  remedy = std::move(text);
  return *this;
}

Diagnostic& Diagnostic::about(std::string instance) {
  address = std::move(instance);
  return *this;
}

Diagnostic& Diagnostics::error(Code code, std::string summary) {
  return add({Severity::error, std::string(code.name), std::move(summary)});
}

Diagnostic& Diagnostics::warning(Code code, std::string summary) {
  return add({Severity::warning, std::string(code.name), std::move(summary)});
}

Diagnostic& Diagnostics::add(Diagnostic diagnostic) {
  if (diagnostic.is_error()) ++errors_;
  return items_.emplace_back(std::move(diagnostic));
}

void Diagnostics::append(Diagnostics other) {
  for (Diagnostic& diagnostic : other.items_) add(std::move(diagnostic));
}

void Diagnostics::sort() {
  std::vector<Diagnostic*> order;
  order.reserve(items_.size());
  for (Diagnostic& item : items_) order.push_back(&item);
  std::stable_sort(order.begin(), order.end(), [](const Diagnostic* a, const Diagnostic* b) {
    return diagnostic_key(*a) < diagnostic_key(*b);
  });
  Diagnostics sorted;
  for (Diagnostic* item : order) {
    const bool repeat = !sorted.empty() && sorted.items_.back().values == item->values &&
                        diagnostic_key(sorted.items_.back()) == diagnostic_key(*item);
    if (!repeat) sorted.add(std::move(*item));
  }
  *this = std::move(sorted);
}

}  // namespace loam
