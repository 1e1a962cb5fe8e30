#include <fmt/core.h>

#include <utility>

#include "functions/families.h"
#include "functions/support.h"
#include "value/convert.h"

namespace loam::functions {
namespace {

void add_conversion(Family& family, std::string_view name, Type wanted,
                    std::string_view description) {
  const auto problem = [wanted](const Value& value) {
    return fmt::format("cannot convert this {} to {}", value.type().friendly_name(),
                       wanted.friendly_name());
  };
  family.add(name, description)
      .takes_any("v", Allow::null | Allow::untyped | Allow::marks)
      .may_give_null()
      .typed_by([=](Arguments arguments) {
        const Value& value = arguments[0];
        if (!value.is_known() && !can_convert(value.type(), wanted)) {
          throw CallError(0, problem(value));
        }
        return wanted;
      })
      .gives(wanted, [=](const Call& call) {
        ValueResult result = convert(call[0], wanted);
        if (!result) throw CallError(0, problem(call[0]) + ": " + result.error().text());
        return *std::move(result);
      });
}

Value run_sensitive(const Call& call) { return call[0].marked(Marks::sensitive); }
Value run_nonsensitive(const Call& call) { return call[0].unmarked(Marks::sensitive); }

Value run_issensitive(const Call& call) {
  if (!call[0].is_known()) return Value::unknown(Type::boolean());
  return Value::boolean(call[0].is_sensitive());
}

Value without_ephemeral_parts(const Value& value) {
  if (!value.is_known() || has(value.marks(), Marks::ephemeral)) {
    const Value blank = value.is_known() ? Value::null(value.type()) : Value::unknown(value.type());
    return blank.marked(value.marks()).unmarked(Marks::ephemeral);
  }
  if (value.is_wholly_known() && !has(value.deep_marks(), Marks::ephemeral)) return value;
  std::vector<Value> elements = copy_of(value.elements());
  for (Value& element : elements) element = without_ephemeral_parts(element);
  return value.with_elements(std::move(elements));
}

Value run_ephemeralasnull(const Call& call) { return without_ephemeral_parts(call[0]); }

void append_console_type(std::string& out, Type type, std::size_t depth) {
  const auto member = [&](std::string_view label, Type member_type) {
    append_bounded(out, fmt::format("\n{:{}}{}", "", 4 * (depth + 1), label));
    append_console_type(out, member_type, depth + 1);
    out += ',';
  };
  const auto close = [&](bool empty, std::string_view brackets) {
    if (!empty) out += fmt::format("\n{:{}}", "", 4 * depth);
    out += brackets;
  };
  if (type.is(TypeKind::tuple)) {
    out += "tuple([";
    for (const Type element : type.elements()) member("", element);
    close(type.elements().empty(), "])");
  } else if (type.is(TypeKind::object)) {
    out += "object({";
    for (const TypeAttribute& attribute : type.attributes()) {
      member(attribute.name + ": ", attribute.type);
    }
    close(type.attributes().empty(), "})");
  } else if (type.is_collection()) {
    out += type.is(TypeKind::list) ? "list(" : type.is(TypeKind::set) ? "set(" : "map(";
    const Type element = type.element();
    const bool own_lines = element.is(TypeKind::object) || element.is(TypeKind::tuple);
    if (own_lines) {
      member("", element);
    } else {
      append_console_type(out, element, depth);
    }
    close(!own_lines, ")");
  } else {
    out += type.is_dynamic() ? "dynamic" : type.friendly_name();
  }
}

Value run_type(const Call& call) {
  std::string text;
  append_console_type(text, call[0].type(), 0);
  return Value::string(std::move(text));
}

void add_retired(Family& family, std::string_view name, const char* advice) {
  family.add(name, advice)
      .takes_more("vals", Type::dynamic(), Allow::anything)
      .gives(Type::dynamic(), [advice](const Call&) -> Value { throw CallError(advice); });
}

}  // namespace

Family conversion_functions() {
  Family family{"Types, errors and marks"};
  const Type any = Type::dynamic();
  add_conversion(family, "tobool", Type::boolean(),
                 "Converts `\"true\"` or `\"false\"` to a bool.");
  add_conversion(family, "tolist", Type::list(any), "Converts a set or tuple to a list.");
  add_conversion(family, "tomap", Type::map(any), "Converts an object to a map.");
  add_conversion(family, "tonumber", Type::number(), "Converts a decimal string to a number.");
  add_conversion(family, "toset", Type::set(any), "Converts a list or tuple to a set.");
  add_conversion(family, "tostring", Type::string(), "Converts a number or bool to a string.");
  family.add("can", "Whether the expression evaluates without an error.")
      .takes_any("expression")
      .may_give_null()
      .gives(Type::boolean(), hcl::Function::Form::can_evaluate);
  family.add("try", "The value of the first expression that evaluates without an error.")
      .takes_more("expressions", any)
      .may_give_null()
      .gives(any, hcl::Function::Form::try_each);
  family.add("ephemeralasnull", "The value with each ephemeral part replaced by null.")
      .takes_any("value", Allow::anything)
      .may_give_null()
      .gives(any, run_ephemeralasnull);
  family.add("issensitive", "Whether the value as a whole is sensitive.")
      .takes_any("value", Allow::anything)
      .gives(Type::boolean(), run_issensitive);
  family.add("nonsensitive", "The value, no longer sensitive. Its parts keep their own marks.")
      .takes_any("value", Allow::anything)
      .may_give_null()
      .gives(any, run_nonsensitive);
  family.add("sensitive", "The value, marked so that plans and messages hide it.")
      .takes_any("value", Allow::anything)
      .may_give_null()
      .gives(any, run_sensitive);
  return family;
}

Family console_functions() {
  Family family{"Console"};
  family.add("type", "The type of the value, as text.")
      .takes_any("value", Allow::anything)
      .gives(Type::string(), run_type);
  return family;
}

Family retired_functions() {
  Family family{"Retired"};
  add_retired(family, "list", "this function was removed; write tolist([a, b]) instead");
  add_retired(family, "map", "this function was removed; write tomap({ a = b }) instead");
  return family;
}

}  // namespace loam::functions
