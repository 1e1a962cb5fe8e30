#include <fmt/core.h>

#include <algorithm>

#include "schema/change_rules.h"
#include "schema/faults.h"

namespace loam::schema {
namespace {

/// The three values of one part of a resource.
struct PlanParts {
  Value prior;
  Value config;
  Value planned;
};

void report_contradiction(const PlanParts& parts, Faults& faults) {
  faults.add(fmt::format("planned as {}, but configured as {}", faults.show(parts.planned),
                         faults.show(parts.config)));
}

void check_planned_object(const Block& block, const PlanParts& parts, Faults& faults);

void check_planned_elements(const Member& member, const PlanParts& parts, Faults& faults) {
  const auto& [prior, config, planned] = parts;
  const bool block = member.attribute == nullptr;
  if (block && !std::ranges::all_of(planned.elements(), &Value::is_known)) {
    return faults.add("a block is planned as unknown, which only its attributes may be");
  }
  // The elements of sets cannot be paired up, and unknown ones may yet coincide.
  const bool set = member.nesting == Nesting::set;
  if (set && (block || !planned.is_wholly_known() || !config.is_wholly_known())) return;
  if (planned.size() != config.size()) {
    return faults.add(fmt::format("planned with {} elements, but configured with {}",
                                  planned.size(), config.size()));
  }
  for (std::size_t i = 0; i < planned.size() && !set; ++i) {
    const Faults::Inside inside(faults, step_to(planned, i));
    const Value* wanted = counterpart(planned, i, config);
    const Value* before = counterpart(planned, i, prior);
    check_planned_object(*member.nested,
                         {before != nullptr ? *before : Value(),
                          wanted != nullptr ? *wanted : Value(), planned.elements()[i]},
                         faults);
  }
}

void check_planned_nested(const Member& member, const PlanParts& parts, Faults& faults) {
  if (!parts.config.is_known() || !parts.planned.is_known()) {
    report_contradiction(parts, faults);
  } else if (member.is_single()) {
    check_planned_object(*member.nested, parts, faults);
  } else if (parts.planned.is_null() || parts.config.is_null()) {
    faults.add("planned and configured differently: one is null and the other a collection");
  } else {
    check_planned_elements(member, parts, faults);
  }
}

/// The ways in which a planned attribute may differ from the configured one.
bool provider_may_decide(const Attribute& attribute, const PlanParts& parts) {
  if (attribute.computed && (!attribute.optional || parts.config.is_null())) return true;
  // Keeping the prior value says that the configured one means the same.
  return !parts.config.is_null() && !parts.prior.is_null() && parts.planned == parts.prior;
}

void check_planned_object(const Block& block, const PlanParts& parts, Faults& faults) {
  if (parts.planned.is_null() != parts.config.is_null()) return report_contradiction(parts, faults);
  if (parts.planned.is_null()) return;
  for (const Member& member : members_of(block)) {
    const PlanParts inner{member.in(parts.prior), member.in(parts.config),
                          member.in(parts.planned)};
    const Attribute* attribute = member.attribute;
    if (attribute != nullptr && attribute->write_only && inner.planned.is_null()) continue;
    if (same_unrefined(inner.planned, inner.config)) continue;
    if (attribute != nullptr && provider_may_decide(*attribute, inner)) continue;
    const Faults::Inside inside(faults, member);
    if (member.nested != nullptr) {
      check_planned_nested(member, inner, faults);
    } else {
      report_contradiction(inner, faults);
    }
  }
}

}  // namespace

std::vector<ValueError> plan_faults(const Block& block, const Value& prior, const Value& config,
                                    const Value& planned, bool hide_values) {
  Faults faults(hide_values);
  check_planned_object(block, {prior, config, planned}, faults);
  return faults.take();
}

}  // namespace loam::schema
