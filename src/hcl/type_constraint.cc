#include "hcl/type_constraint.h"

#include <fmt/core.h>

#include <map>

#include "base/strings.h"
#include "base/unicode.h"
#include "hcl/type_defaults.h"
#include "value/convert.h"

namespace loam::hcl {
namespace {

std::optional<Type> keyword_type(std::string_view word) {
  if (word == "string") return Type::string();
  if (word == "number") return Type::number();
  if (word == "bool") return Type::boolean();
  if (word == "any") return Type::dynamic();
  return std::nullopt;
}

/// How a type that takes an argument is written; empty for any other word.
std::string constructor_example(std::string_view word) {
  if (word == "list" || word == "set" || word == "map") return fmt::format("{}(string)", word);
  if (word == "object") return "object({ name = string })";
  return word == "tuple" ? "tuple([string, number])" : "";
}

class ConstraintReader {
 public:
  explicit ConstraintReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  TypeConstraint read(const Expression& expression) {
    const Range range = range_of(expression);
    if (const std::string_view word = as_keyword(expression); !word.empty()) {
      if (const std::optional<Type> type = keyword_type(word)) return {*type};
      return refuse_word(word, range);
    }
    const std::optional<StaticCall> call = as_call(expression);
    if (!call) {
      return refuse(range, "This is not a type.",
                    "Write a keyword such as string, or a constructor such as list(string).");
    }
    if (constructor_example(call->name).empty() || call->arguments.size() != 1) {
      return refuse_word(call->name, range);
    }
    const Expression& argument = *call->arguments.front();
    if (call->name == "object") return object(argument);
    if (call->name == "tuple") return tuple(argument);
    TypeConstraint element = read(argument);
    const auto collection = call->name == "list"  ? Type::list
                            : call->name == "set" ? Type::set
                                                  : Type::map;
    return with_defaults(collection(element.type), {.of_each = std::move(element.defaults)});
  }

 private:
  static TypeConstraint with_defaults(Type type, TypeDefaults defaults) {
    if (defaults.values.empty() && defaults.of_member.empty() && !defaults.of_each) return {type};
    return {type, std::make_shared<TypeDefaults>(std::move(defaults))};
  }

  TypeConstraint refuse(const Range& range, std::string cause, std::string remedy) {
    diagnostics_.error("invalid-type"_code, "Invalid type specification")
        .at(range)
        .because(std::move(cause))
        .fix(std::move(remedy));
    return {};
  }

  TypeConstraint refuse_word(std::string_view word, const Range& range) {
    if (const std::string example = constructor_example(word); !example.empty()) {
      return refuse(range, fmt::format("The type {} takes one argument.", word),
                    fmt::format("Write it like {}.", example));
    }
    if (keyword_type(word)) {
      return refuse(range, fmt::format("The type {} takes no arguments.", word),
                    "Remove the parentheses.");
    }
    if (word == "optional") {
      return refuse(range, "Only an attribute of an object type can be optional.",
                    "Write object({ name = optional(string) }), or give the variable a default.");
    }
    const std::vector<std::string> words{"string", "number", "bool",   "any",  "list",
                                         "set",    "map",    "object", "tuple"};
    return refuse(range, fmt::format("There is no type named \"{}\".", word),
                  did_you_mean(word, words, "Use one of " + join(words, ", ") + "."));
  }

  TypeConstraint tuple(const Expression& argument) {
    const auto items = as_list(argument);
    if (!items) return refuse_word("tuple", range_of(argument));
    std::vector<Type> types;
    TypeDefaults defaults;
    for (const Expression* item : *items) {
      const TypeConstraint element = read(*item);
      if (element.defaults) defaults.of_member[std::to_string(types.size())] = element.defaults;
      types.push_back(element.type);
    }
    return with_defaults(Type::tuple(std::move(types)), std::move(defaults));
  }

  TypeConstraint object(const Expression& argument) {
    const auto items = as_map(argument);
    if (!items) return refuse_word("object", range_of(argument));
    std::map<std::string_view, TypeAttribute> by_name;
    TypeDefaults defaults;
    for (const Pair& item : *items) {
      const std::string_view name = as_keyword(*item.key);
      if (name.empty()) {
        refuse(range_of(*item.key), "The attributes of an object type have bare names.",
               "Write the name without quotes, or use a map.");
      } else if (by_name.contains(name)) {
        refuse(range_of(*item.key), fmt::format("The attribute \"{}\" is declared twice.", name),
               "Remove one of the two.");
      } else {
        by_name.emplace(name, attribute(std::string(name), *item.value, defaults));
      }
    }
    std::vector<TypeAttribute> attributes;
    attributes.reserve(by_name.size());
    for (auto& entry : by_name) attributes.push_back(std::move(entry.second));
    return with_defaults(Type::object(std::move(attributes)), std::move(defaults));
  }

  TypeAttribute attribute(const std::string& name, const Expression& expression,
                          TypeDefaults& defaults) {
    const std::optional<StaticCall> call = as_call(expression);
    const bool optional = call && call->name == "optional";
    if (optional && (call->arguments.empty() || call->arguments.size() > 2)) {
      refuse(range_of(expression), "optional takes a type, and perhaps a default.",
             "Write it like optional(string) or optional(string, \"default\").");
      return {name, Type::dynamic(), true};
    }
    const TypeConstraint inner = read(optional ? *call->arguments.front() : expression);
    if (inner.defaults) defaults.of_member[name] = inner.defaults;
    if (optional && call->arguments.size() == 2) {
      const Expression& given = *call->arguments.back();
      if (ValueResult value = convert(evaluate_constant(given, diagnostics_), inner.type)) {
        defaults.values[name] = inner.defaults ? inner.defaults->fill(*value) : *value;
      } else {
        diagnostics_
            .error("invalid-optional-default"_code, "Invalid default value for optional attribute")
            .at(range_of(given))
            .because(fmt::format("The default does not fit the type: {}.", value.error().text()))
            .fix("Change the default or the type.");
      }
    }
    return {name, inner.type, optional};
  }

  Diagnostics& diagnostics_;
};

}  // namespace

ValueResult TypeConstraint::apply(const Value& value) const {
  return convert(defaults ? defaults->fill(value) : value, type);
}

TypeConstraint read_type_constraint(const Expression& expression, Diagnostics& diagnostics) {
  return ConstraintReader(diagnostics).read(expression);
}

std::string type_text(Type type) {
  std::vector<std::string> parts;
  switch (type.kind()) {
    case TypeKind::dynamic: return "any";
    case TypeKind::boolean: return "bool";
    case TypeKind::number: return "number";
    case TypeKind::string: return "string";
    case TypeKind::list: return "list(" + type_text(type.element()) + ")";
    case TypeKind::set: return "set(" + type_text(type.element()) + ")";
    case TypeKind::map: return "map(" + type_text(type.element()) + ")";
    case TypeKind::tuple:
      for (const Type element : type.elements()) parts.push_back(type_text(element));
      return "tuple([" + join(parts, ",") + "])";
    case TypeKind::object: break;
  }
  for (const auto& [name, attribute, optional] : type.attributes()) {
    const std::string text = type_text(attribute);
    parts.push_back((is_identifier(name) ? name : quote(name)) + "=" +
                    (optional ? "optional(" + text + ")" : text));
  }
  return "object({" + join(parts, ",") + "})";
}

}  // namespace loam::hcl
