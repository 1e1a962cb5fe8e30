#include "schema/faults.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace loam::schema {

Faults::Inside::Inside(Faults& faults, PathStep step)
    : faults_(faults), shown_steps_(faults.shown_steps_) {
  faults_.path_.push_back(std::move(step));
}

Faults::Inside::Inside(Faults& faults, const Member& member)
    : Inside(faults, PathStep::attribute(std::string(member.name))) {
  const Attribute* attribute = member.attribute;
  if (attribute != nullptr &&
      (attribute->sensitive || attribute->write_only || faults.hide_values_)) {
    faults_.shown_steps_ = std::min(shown_steps_, faults_.path_.size());
  }
}

Faults::Inside::~Inside() {
  faults_.path_.pop_back();
  faults_.shown_steps_ = shown_steps_;
}

void Faults::add(std::string message) {
  Path shown = path_;
  shown.resize(std::min(shown_steps_, shown.size()));
  // However many parts of a secret are wrong, that is one fault.
  if (shown_steps_ != all_steps && !found_.empty() && found_.back().path == shown) return;
  found_.push_back({std::move(shown), std::move(message)});
}

std::string Faults::show(const Value& value) const {
  if (!value.is_present()) return value.is_null() ? "null" : "unknown";
  if (hide_values_ || shown_steps_ != all_steps) return "a sensitive value";
  switch (value.kind()) {
    case TypeKind::boolean: return value.is_true() ? "true" : "false";
    case TypeKind::number: return value.as_number().text();
    case TypeKind::string: return quote(value.as_string());
    case TypeKind::object: return "an object";
    default: return fmt::format("a {} of length {}", value.type().friendly_name(), value.size());
  }
}

}  // namespace loam::schema
