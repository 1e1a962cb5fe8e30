#include <algorithm>

#include "schema/change_rules.h"
#include "schema/members.h"
#include "schema/pairing.h"

namespace loam::schema {
namespace {

/// Whether a value has a part that only a configuration can have set.
bool has_configured_part(const Member& outer, const Value& value) {
  const auto configured = [&](const Value& object) {
    return object.is_present() &&
           std::ranges::any_of(members_of(*outer.nested), [&](const Member& m) {
             const Value part = m.in(object);
             if (part.is_null() || m.attribute == nullptr) return false;
             return !m.attribute->computed || (m.nested != nullptr && has_configured_part(m, part));
           });
  };
  return outer.is_single() ? configured(value) : std::ranges::any_of(value.elements(), configured);
}

/// Whether `prior` could be what a provider made of `config`: they differ only in computed
/// attributes that the configuration leaves null. This pairs up the elements of sets.
bool could_stem_from(const Block& block, const Value& prior, const Value& config) {
  if (prior == config || !prior.is_present()) return true;
  if (config.is_null()) return false;
  return std::ranges::all_of(members_of(block), [&](const Member& member) {
    const Value before = member.in(prior);
    const Value wanted = member.in(config);
    if (before == wanted) return true;
    if (wanted.is(TypeKind::set)) return false;
    if (member.nested == nullptr) return member.attribute->computed && wanted.is_null();
    if (member.is_single()) return could_stem_from(*member.nested, before, wanted);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const Value* other = counterpart(before, i, wanted);
      if (other == nullptr || !could_stem_from(*member.nested, before.elements()[i], *other)) {
        return false;
      }
    }
    return true;
  });
}

Value propose_object(const Block& block, const Value& prior, const Value& config);

/// Each configured element takes the first prior one that is left and could stem from it.
Value propose_set(const Member& member, const Value& prior, const Value& config) {
  Pairing pairing(config, prior);
  std::vector<bool> taken(prior.size());
  std::size_t first_left = 0;
  std::size_t position = 0;
  return map_objects(member, config, [&](const Value& wanted) {
    const auto take = [&](std::size_t i) {
      if (taken[i] || !could_stem_from(*member.nested, prior.elements()[i], wanted)) return false;
      taken[i] = true;
      return true;
    };
    while (first_left < taken.size() && taken[first_left]) ++first_left;
    Value before;
    if (first_left < taken.size() && take(first_left)) {
      before = prior.elements()[first_left];
    } else if (first_left < taken.size()) {
      for (const std::size_t i : pairing.for_wanted(position)) {
        if (i == first_left || !take(i)) continue;
        before = prior.elements()[i];
        break;
      }
    }
    ++position;
    return propose_object(*member.nested, before, wanted);
  });
}

Value propose_nested(const Member& member, const Value& prior, const Value& config) {
  if (member.is_single()) return propose_object(*member.nested, prior, config);
  if (member.nesting == Nesting::set) return propose_set(member, prior, config);
  std::size_t index = 0;
  return map_objects(member, config, [&](const Value& wanted) {
    const Value* before = counterpart(config, index++, prior);
    if (before != nullptr) return propose_object(*member.nested, *before, wanted);
    return prior.is_known() ? wanted : propose_object(*member.nested, Value::unknown(), wanted);
  });
}

Value propose_object(const Block& block, const Value& prior, const Value& config) {
  return map_members(block, config, [&](const Member& member, const Value& wanted) {
    const Attribute* attribute = member.attribute;
    if (attribute != nullptr && attribute->computed && wanted.is_null()) {
      const Value before = member.in(prior);
      // What the configuration once set and now omits has been removed, not left to the provider.
      const bool removed =
          attribute->optional && member.nested != nullptr && has_configured_part(member, before);
      return removed ? wanted : before;
    }
    return member.nested != nullptr ? propose_nested(member, member.in(prior), wanted) : wanted;
  });
}

}  // namespace

Value propose(const Block& block, const Value& prior, const Value& config) {
  return config.is_present() ? propose_object(block, prior, config) : prior;
}

Value defer_read(const Block& block, const Value& config) {
  return propose(block, Value::unknown(block.type), config);
}

}  // namespace loam::schema
