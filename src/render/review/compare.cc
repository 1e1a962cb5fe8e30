#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "render/changes.h"
#include "render/comparison.h"
#include "render/diff/data_secrets.h"
#include "render/run/words.h"
#include "value/compare.h"

namespace loam::render {
namespace review {
namespace {

/// What one plan does to one subject.
struct Deed {
  plan::Action action = plan::Action::no_op;
  Value before;
  Value after;
  Value facts;  // An object with the rest, by the names of their places.
};
using Deeds = std::map<std::string, Deed>;

/// Terraform and OpenTofu give the same provider different hosts.
std::string provider_identity(const plan::Change& change) {
  address::ProviderConfig config = change.provider;
  std::string& host = config.provider.host;
  if (host == "registry.terraform.io") host = address::default_registry;
  return config.text() + change.provider_key.text();
}

Deed deed_of(const plan::Change& change) {
  Deed deed{change.action, change.before, change.after};
  hide_copied_secrets(change.provider.provider, change.address.resource, deed.before, deed.after);
  deed.facts = Value::object({
      {"import_id", change.import_id ? Value::string(*change.import_id) : Value()},
      {"previous_address", change.moved_from ? Value::string(change.moved_from->text()) : Value()},
      {"provider", Value::string(provider_identity(change))},
  });
  return deed;
}

Deeds deeds_of(const plan::Plan& plan) {
  Deeds deeds;
  for (const plan::Change* change : shown_changes(plan)) {
    deeds[object_name(change->address, change->deposed)] = deed_of(*change);
  }
  if (plan.mode == plan::Mode::refresh_only) {
    for (const plan::Change& change : plan.drift) {
      deeds[object_name(change.address, change.deposed) + " (in the state)"] = deed_of(change);
    }
  }
  for (const plan::OutputChange& output : plan.outputs) {
    if (output.action == plan::Action::no_op) continue;
    const Marks marks = output.sensitive ? Marks::sensitive : Marks::none;
    deeds["output." + output.name] = {output.action, output.before.marked(marks),
                                      output.after.marked(marks)};
  }
  return deeds;
}

/// One place in the two values that are compared, and in the other two values of the same deeds:
/// what is a secret before a change is one after it too.
using Quartet = std::array<Value, 4>;

bool same_shape(const Value& a, const Value& b) {
  if (!a.is_present() || !b.is_present()) return false;
  return (a.type().is_keyed() && b.type().is_keyed()) ||
         (a.type().is_sequence() && b.type().is_sequence());
}

std::set<std::string_view> keys_of_both(const Value& a, const Value& b) {
  std::set<std::string_view> keys;
  for (const Value* side : {&a, &b}) {
    for (std::size_t i = 0; i < side->size(); ++i) keys.insert(side->key(i));
  }
  return keys;
}

/// A later release of a provider may add an attribute, so one that is null is as none.
bool is_spare_attribute(const Value& a, const Value& b, std::string_view key) {
  return a.is(TypeKind::object) && b.is(TypeKind::object) && a.get(key).is_null() &&
         b.get(key).is_null() && (a.find(key) == nullptr || b.find(key) == nullptr);
}

bool alike(const Value& a, const Value& b) {
  if (a.is_identical(b)) return true;
  if (!a.is_present() || !b.is_present()) {
    return a.is_null() == b.is_null() && a.is_known() == b.is_known();
  }
  if (!same_shape(a, b)) return known_equal(a, b);
  if (a.type().is_sequence()) return std::ranges::equal(a.elements(), b.elements(), alike);
  return std::ranges::all_of(keys_of_both(a, b), [&](std::string_view key) {
    const Value* x = a.find(key);
    const Value* y = b.find(key);
    return x != nullptr && y != nullptr ? alike(*x, *y) : is_spare_attribute(a, b, key);
  });
}

void find_discrepancies(const Quartet& values, const std::string& place,
                        std::vector<Discrepancy>& found) {
  const Value& a = values[0];
  const Value& b = values[1];
  if (alike(a, b)) return;
  const std::size_t known = found.size();
  const auto descend = [&](const PathStep& step) {
    Quartet parts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = part_at(values[i], {step});
    }
    find_discrepancies(parts, place + path_text({step}), found);
  };
  if (same_shape(a, b) && std::ranges::none_of(values, &Value::is_sensitive)) {
    if (a.type().is_keyed()) {
      for (const std::string_view key : keys_of_both(a, b)) {
        const Value& owner = a.find(key) != nullptr ? a : b;
        descend(owner.is(TypeKind::object) ? PathStep::attribute(std::string(key))
                                           : PathStep::index(Value::string(std::string(key))));
      }
    } else if (a.size() == b.size() && !a.is(TypeKind::set) && !b.is(TypeKind::set)) {
      for (std::size_t i = 0; i < a.size(); ++i) descend(step_to(a, i));
    }
  }
  if (found.size() > known) return;
  const bool secret = std::ranges::any_of(
      values, [](const Value& value) { return has(value.deep_marks(), Marks::sensitive); });
  found.push_back(secret ? Discrepancy{place, true} : Discrepancy{place, false, a, b});
}

std::vector<Discrepancy> discrepancies_of(const Deed& a, const Deed& b, bool with_values) {
  std::vector<Discrepancy> found;
  for (std::size_t i = 0; i < a.facts.size(); ++i) {
    const std::string_view name = a.facts.key(i);
    find_discrepancies({a.facts.get(name), b.facts.get(name)}, std::string(name), found);
  }
  if (with_values) {
    find_discrepancies({a.before, b.before, a.after, b.after}, "before", found);
    // Another action brings other values with it, which would only repeat the news.
    if (a.action == b.action) {
      find_discrepancies({a.after, b.after, a.before, b.before}, "after", found);
    }
  }
  return found;
}

void compare_pair(const std::string& title, const plan::Plan& first, const plan::Plan& second,
                  Comparison& comparison) {
  const bool with_values = !values_withheld(first) && !values_withheld(second);
  if (!with_values || first.errored || second.errored) comparison.complete = false;
  const Deeds ours = deeds_of(first);
  const Deeds theirs = deeds_of(second);
  std::map<std::string_view, std::pair<const Deed*, const Deed*>> pairs;
  for (const auto& [subject, deed] : ours) pairs[subject].first = &deed;
  for (const auto& [subject, deed] : theirs) pairs[subject].second = &deed;
  for (const auto& [subject, pair] : pairs) {
    const auto [a, b] = pair;
    Difference difference{title, std::string(subject)};
    if (a != nullptr) difference.first = a->action;
    if (b != nullptr) difference.second = b->action;
    if (a != nullptr && b != nullptr) {
      difference.discrepancies = discrepancies_of(*a, *b, with_values);
    }
    if (difference.first != difference.second || !difference.discrepancies.empty()) {
      comparison.differences.push_back(std::move(difference));
    }
  }
}

}  // namespace
}  // namespace review

Comparison compare_plans(std::span<const TitledPlan> first, std::span<const TitledPlan> second) {
  std::map<std::string, std::pair<const plan::Plan*, const plan::Plan*>> by_title;
  for (const TitledPlan& each : first) by_title[each.title].first = each.plan;
  for (const TitledPlan& each : second) by_title[each.title].second = each.plan;
  const plan::Plan idle;
  Comparison comparison;
  for (const auto& [title, pair] : by_title) {
    review::compare_pair(title, pair.first != nullptr ? *pair.first : idle,
                         pair.second != nullptr ? *pair.second : idle, comparison);
  }
  return comparison;
}

}  // namespace loam::render
