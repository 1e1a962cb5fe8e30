#include <fmt/core.h>

#include <algorithm>

#include "schema/change_rules.h"
#include "schema/faults.h"
#include "schema/pairing.h"
#include "value/compare.h"
#include "value/convert.h"

namespace loam::schema {
namespace {

/// Compares one element, or one whole value, with what was planned for it.
using PromiseCheck = std::function<void(const Value& planned, const Value& actual, Faults&)>;

void report_departure(const Value& planned, const Value& actual, Faults& faults) {
  faults.add(fmt::format("was {}, but is now {}", faults.show(planned), faults.show(actual)));
}

/// Whether each element of `set` fits one of `other`. Both are sorted, so the search starts where
/// the last one ended.
bool each_fits_one(const Value& set, const Value& other,
                   const std::function<bool(const Value&, const Value&)>& fits,
                   const std::function<Pairing::Positions(std::size_t)>& candidates_for) {
  std::size_t next = 0;
  for (std::size_t i = 0; i < set.size(); ++i, ++next) {
    const auto fits_at = [&](std::size_t at) {
      return fits(set.elements()[i], other.elements()[at]);
    };
    if (next < other.size() && fits_at(next)) continue;
    Pairing::Positions candidates = candidates_for(i);
    std::erase(candidates, next);
    std::ranges::rotate(candidates, std::ranges::lower_bound(candidates, next));
    const auto match = std::ranges::find_if(candidates, fits_at);
    if (match == candidates.end()) return false;
    next = *match;
  }
  return true;
}

void check_promised_set(const Value& planned, const Value& actual, const PromiseCheck& check,
                        Faults& faults) {
  const auto kept = [&](const Value& promise, const Value& result) {
    Faults trial(true);
    check(promise, result, trial);
    return trial.take().empty();
  };
  const auto keeps = [&](const Value& result, const Value& promise) {
    return kept(promise, result);
  };
  Pairing pairing(planned, actual);
  if (!each_fits_one(planned, actual, kept, [&](std::size_t i) { return pairing.for_wanted(i); })) {
    faults.add("a planned element of the set matches none that it has now");
  } else if (!each_fits_one(actual, planned, keeps,
                            [&](std::size_t i) { return pairing.for_found(i); })) {
    faults.add("an element of the set matches none that was planned");
  }
  // It may shrink, as unknown elements can turn out equal.
  if (actual.size() > planned.size()) {
    faults.add(fmt::format("the set grew from {} to {} elements", planned.size(), actual.size()));
  }
}

void check_promised_elements(const Value& planned, const Value& actual, const PromiseCheck& check,
                             Faults& faults) {
  if (planned.is(TypeKind::set)) return check_promised_set(planned, actual, check, faults);
  for (std::size_t i = 0; i < planned.size(); ++i) {
    const Value* result = counterpart(planned, i, actual);
    if (result != nullptr && *result == planned.elements()[i]) continue;
    const Faults::Inside inside(faults, step_to(planned, i));
    if (result != nullptr) {
      check(planned.elements()[i], *result, faults);
    } else {
      faults.add("was planned, but is now gone");
    }
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (counterpart(actual, i, planned) != nullptr) continue;
    const Faults::Inside inside(faults, step_to(actual, i));
    faults.add("was not planned, but is now there");
  }
}

void check_promised_value(const Value& planned, const Value& actual, Faults& faults) {
  if (planned.type().is_dynamic()) return;
  if (!conforms(actual.type(), planned.type())) {
    faults.add(fmt::format("its type is no longer the planned {}", planned.type().friendly_name()));
  } else if (!planned.is_known()) {
    if (could_become(planned, actual)) return;
    faults.add(fmt::format("is now {}, which the plan had ruled out", faults.show(actual)));
  } else if (planned.is_null() || !actual.is_present() || planned.type().is_primitive()) {
    if (!known_equal(planned, actual)) report_departure(planned, actual, faults);
  } else {
    check_promised_elements(planned, actual, check_promised_value, faults);
  }
}

void check_promised_object(const Block& block, const Value& planned, const Value& actual,
                           Faults& faults);

/// Nested attributes are compared like any value, but their schema still says what is secret.
void check_promised_member(const Member& member, const Value& planned, const Value& actual,
                           Faults& faults) {
  const bool both_present = planned.is_present() && actual.is_present();
  const auto check_object = [&](const Value& promise, const Value& result, Faults& found) {
    check_promised_object(*member.nested, promise, result, found);
  };
  if (member.attribute != nullptr && (member.nested == nullptr || !both_present)) {
    check_promised_value(planned, actual, faults);
  } else if (member.is_single()) {
    check_object(planned, actual, faults);
  } else if (!both_present) {
    return;  // An unknown number of blocks may become any number.
  } else if (member.nesting != Nesting::set && planned.size() != actual.size()) {
    faults.add(fmt::format("had {} elements, but now has {}", planned.size(), actual.size()));
  } else {
    check_promised_elements(planned, actual, check_object, faults);
  }
}

void check_promised_object(const Block& block, const Value& planned, const Value& actual,
                           Faults& faults) {
  if (!planned.is_known()) return;
  if (planned.is_null() != actual.is_null()) return report_departure(planned, actual, faults);
  if (planned.is_null()) return;
  for (const Member& member : members_of(block)) {
    const Value promise = member.in(planned);
    const Value result = member.in(actual);
    if (promise == result) continue;
    const Faults::Inside inside(faults, member);
    check_promised_member(member, promise, result, faults);
  }
}

}  // namespace

std::vector<ValueError> broken_promises(const Block& block, const Value& planned,
                                        const Value& actual, bool hide_values) {
  Faults faults(hide_values);
  check_promised_object(block, planned, actual, faults);
  return faults.take();
}

}  // namespace loam::schema
