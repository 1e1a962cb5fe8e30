#include "schema/server_values.h"

#include <algorithm>
#include <optional>
#include <span>

#include "schema/change_rules.h"
#include "schema/members.h"
#include "schema/pairing.h"

namespace loam::schema {
namespace {

using Tails = std::vector<std::span<const PathStep>>;

bool ends_here(const Tails& tails) {
  return std::ranges::any_of(tails, [](const auto& tail) { return tail.empty(); });
}

/// The rest of the paths that lead through a member.
Tails tails_through(const Tails& tails, const Value& container, std::size_t index) {
  const PathStep step = step_to(container, index);
  Tails through;
  for (const auto& tail : tails) {
    if (tail.front() == step) through.push_back(tail.subspan(1));
  }
  return through;
}

Value cleared(const Value& value, const Tails& tails) {
  if (tails.empty() || !value.is_present()) return value;
  if (ends_here(tails)) return Value::null(value.type()).marked(value.marks());
  std::vector<Value> members(value.elements().begin(), value.elements().end());
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i] = cleared(members[i], tails_through(tails, value, i));
  }
  return value.with_elements(std::move(members));
}

Value refilled(const Value& planned, const Value& prior, const Tails& tails) {
  if (ends_here(tails)) return planned.is_null() ? prior : planned;
  if (!planned.is_present()) return planned;
  std::vector<Value> members(planned.elements().begin(), planned.elements().end());
  for (std::size_t i = 0; i < prior.size(); ++i) {
    const Tails through = tails_through(tails, prior, i);
    const Value& before = prior.elements()[i];
    if (through.empty()) continue;
    if (planned.is(TypeKind::set)) {
      std::ranges::replace(members, cleared(before, through), before);
    } else if (const Value* member = counterpart(prior, i, planned)) {
      members[member - planned.elements().data()] = refilled(*member, before, through);
    }
  }
  if (planned.type().is_collection() && !share_type(members)) return planned;
  return planned.with_elements(std::move(members));
}

void add_below(const Path& start, const std::vector<Path>& tails, std::vector<Path>& paths) {
  for (const Path& tail : tails) {
    Path& path = paths.emplace_back(start);
    path.insert(path.end(), tail.begin(), tail.end());
  }
}

/// Those of the planned element that this one is the closest to keeping the promise of.
std::vector<Path> find_in_set_element(const Block& block, const Value& planned_set,
                                      const Pairing::Positions& candidates, const Value& element) {
  std::optional<std::vector<Path>> fewest;
  for (const std::size_t position : candidates) {
    const Value& planned = planned_set.elements()[position];
    std::vector<Path> paths = find_server_values(block, planned, element);
    if (fewest && fewest->size() <= paths.size()) continue;
    if (broken_promises(block, planned, without_server_values(element, paths), true).empty()) {
      fewest = std::move(paths);
      if (fewest->empty()) break;
    }
  }
  return fewest.value_or(std::vector<Path>());
}

}  // namespace

std::vector<Path> find_server_values(const Block& block, const Value& planned,
                                     const Value& result) {
  std::vector<Path> paths;
  if (!planned.is_present() || !result.is_present()) return paths;
  for (const Member& member : members_of(block)) {
    const Value promise = member.in(planned);
    const Value actual = member.in(result);
    if (!actual.is_present() || promise == actual) continue;
    const PathStep step = PathStep::attribute(std::string(member.name));
    if (promise.is_null()) {
      paths.push_back({step});
    } else if (member.nested != nullptr && member.is_single()) {
      add_below({step}, find_server_values(*member.nested, promise, actual), paths);
    } else if (member.nested != nullptr) {
      Pairing pairing(promise, actual);
      for (std::size_t i = 0; i < actual.size(); ++i) {
        const Value& element = actual.elements()[i];
        const Path start{step, step_to(actual, i)};
        if (member.nesting == Nesting::set) {
          add_below(start,
                    find_in_set_element(*member.nested, promise, pairing.for_found(i), element),
                    paths);
        } else if (const Value* other = counterpart(actual, i, promise)) {
          add_below(start, find_server_values(*member.nested, *other, element), paths);
        }
      }
    }
  }
  return paths;
}

Value without_server_values(const Value& object, const std::vector<Path>& paths) {
  return cleared(object, Tails(paths.begin(), paths.end()));
}

Value with_server_values(const Value& planned, const Value& prior, const std::vector<Path>& paths) {
  return paths.empty() ? planned : refilled(planned, prior, Tails(paths.begin(), paths.end()));
}

}  // namespace loam::schema
