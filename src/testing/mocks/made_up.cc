#include "testing/mocks/made_up.h"

#include <fmt/core.h>

#include <cstdint>

#include "base/strings.h"
#include "schema/members.h"
#include "value/compare.h"
#include "value/convert.h"

namespace loam::testing {
namespace {

/// Letters and digits drawn from the FNV-1a hash of `seed`.
std::string made_up_text(std::string_view seed) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
  constexpr std::size_t length = 10;
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : seed) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  std::string text;
  for (; text.size() < length; hash /= alphabet.size()) text += alphabet[hash % alphabet.size()];
  return text;
}

Value made_up_value(Type type, const std::string& seed) {
  std::vector<Value> members;
  switch (type.kind()) {
    case TypeKind::dynamic: return {};
    case TypeKind::boolean: return Value::boolean(false);
    case TypeKind::number: return Value::integer(0);
    case TypeKind::string: return Value::string(made_up_text(seed));
    case TypeKind::list: return Value::list(type.element(), {});
    case TypeKind::set: return Value::set(type.element(), {});
    case TypeKind::map: return Value::map(type.element(), {});
    case TypeKind::tuple:
      for (const Type element : type.elements()) members.push_back(made_up_value(element, seed));
      return Value::tuple(std::move(members));
    case TypeKind::object: break;
  }
  for (const TypeAttribute& attribute : type.attributes()) {
    members.push_back(made_up_value(attribute.type, seed + "." + attribute.name));
  }
  return Value::object(type, std::move(members));
}

/// `given` with the attributes that its objects lack made up, ready to be converted to `type`.
Value completed(const Value& given, Type type, const std::string& seed) {
  if (given.is_null()) return given;
  const bool keyed = given.type().is_keyed();
  std::vector<Value::Entry> entries;
  if (keyed && type.is(TypeKind::object)) {
    for (const TypeAttribute& attribute : type.attributes()) {
      const std::string inner = seed + "." + attribute.name;
      const Value* part = given.find(attribute.name);
      entries.emplace_back(attribute.name, part ? completed(*part, attribute.type, inner)
                                                : made_up_value(attribute.type, inner));
    }
    return Value::object(std::move(entries));
  }
  if (!type.is_collection() || !(keyed || given.type().is_sequence())) return given;
  std::vector<Value> elements;
  for (const Value& element : given.elements()) {
    Value whole = completed(element, type.element(), seed);
    if (keyed) {
      entries.emplace_back(given.key(entries.size()), std::move(whole));
    } else {
      elements.push_back(std::move(whole));
    }
  }
  return keyed ? Value::object(std::move(entries)) : Value::tuple(std::move(elements));
}

class ObjectMaker {
 public:
  explicit ObjectMaker(std::string_view type) : type_(type) {}

  /// `prefix` leads to the object within the resource: empty, or ending in a dot.
  Value object(const schema::Block& block, const Value& config, const Value& given,
               const std::string& prefix) {
    if (config.is_present() && given.type().is_keyed()) refuse_strangers(block, given);
    return schema::map_members(block, config, [&](const schema::Member& member, const Value& set) {
      const std::string name = prefix + std::string(member.name);
      const Value* wanted = given.find(member.name);
      const schema::Attribute* attribute = member.attribute;
      if (attribute != nullptr && attribute->write_only) return Value::null(member.type);
      if (attribute != nullptr && attribute->computed && set.is_null()) {
        return computed(member.type, wanted, name);
      }
      if (member.nested != nullptr) return nested(member, set, wanted ? *wanted : Value(), name);
      if (wanted != nullptr) refuse_configurable(*attribute, set, *wanted, name);
      return set;
    });
  }

  Diagnostics diagnostics;

 private:
  void refuse_strangers(const schema::Block& block, const Value& given) {
    for (std::size_t i = 0; i < given.size(); ++i) {
      const std::string_view name = given.key(i);
      if (block.type.find_attribute(name) != nullptr) continue;
      std::vector<std::string> known;
      known.reserve(block.type.attributes().size());
      for (const TypeAttribute& attribute : block.type.attributes())
        known.push_back(attribute.name);
      diagnostics
          .error("mock-field-unknown"_code,
                 fmt::format("Invalid override for block field `{}`", name))
          .because(
              fmt::format("The schema of {} has no attribute or block of this name there.", type_))
          .fix(did_you_mean(name, known, "Remove it from the test's defaults or values."));
    }
  }

  Value computed(Type type, const Value* wanted, const std::string& name) {
    const std::string seed = fmt::format("{}.{}", type_, name);
    if (wanted == nullptr) return made_up_value(type, seed);
    ValueResult value = convert(completed(*wanted, type, seed), type);
    if (value) return *std::move(value);
    refuse(name, fmt::format("The test's value does not fit: {}.", value.error().text()))
        .fix(fmt::format("Give a value of type {}.", type.friendly_name()));
    return Value::null(type);
  }

  Value nested(const schema::Member& member, const Value& set, const Value& wanted,
               const std::string& name) {
    if (!wanted.is_null() && !wanted.type().is_keyed()) {
      refuse(name, "The configuration decides which of these there are.")
          .fix("Give one object, whose attributes go to each of them.");
    }
    return schema::map_objects(member, set, [&](const Value& each) {
      return object(*member.nested, each, wanted, name + ".");
    });
  }

  void refuse_configurable(const schema::Attribute& attribute, const Value& set,
                           const Value& wanted, const std::string& name) {
    // `ignore_changes` passes an earlier answer back as if it were configured.
    const ValueResult converted = convert(wanted, attribute.type);
    if (!set.is_null() && !(converted && known_equal(*converted, set))) {
      refuse(name, "The configuration sets this attribute, and a test cannot change that.")
          .fix("Remove it from the test's defaults or values.");
    }
    if (attribute.computed) return;
    diagnostics
        .error("mock-not-computed"_code,
               fmt::format("Non-computed field `{}` is not allowed to be overridden", name))
        .because("A test gives only the values that a provider would.")
        .fix("Remove it from the test's defaults or values.");
  }

  Diagnostic& refuse(const std::string& name, std::string cause) {
    return diagnostics
        .error("mock-value-invalid"_code, fmt::format("Invalid mock/override field `{}`", name))
        .because(std::move(cause));
  }

  std::string_view type_;
};

}  // namespace

provider::ObjectReply make_up(const schema::Block& block, std::string_view type,
                              const Value& config, const Value& given) {
  ObjectMaker maker(type);
  provider::ObjectReply reply{maker.object(block, config, given, "")};
  for (Diagnostic& problem : maker.diagnostics) reply.problems.push_back({std::move(problem)});
  return reply;
}

}  // namespace loam::testing
