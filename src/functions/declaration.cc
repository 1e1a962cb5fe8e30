#include "functions/declaration.h"

#include <string>
#include <utility>

namespace loam::functions {
namespace {

hcl::Parameter make_parameter(std::string_view name, Type type, Allow allowed) {
  const auto allows = [allowed](Allow one) { return (allowed | one) == allowed; };
  return {.name = std::string(name),
          .type = type,
          .allow_null = allows(Allow::null),
          .allow_unknown = allows(Allow::unknown),
          .allow_dynamic = allows(Allow::untyped),
          .allow_marked = allows(Allow::marks)};
}

}  // namespace

Declaration& Declaration::takes(std::string_view name, Type type, Allow allowed) {
  function_.parameters.push_back(make_parameter(name, type, allowed));
  return *this;
}

Declaration& Declaration::takes_string(std::string_view name, Allow allowed) {
  return takes(name, Type::string(), allowed);
}

Declaration& Declaration::takes_number(std::string_view name, Allow allowed) {
  return takes(name, Type::number(), allowed);
}

Declaration& Declaration::takes_any(std::string_view name, Allow allowed) {
  return takes(name, Type::dynamic(), allowed);
}

Declaration& Declaration::takes_more(std::string_view name, Type type, Allow allowed) {
  function_.variadic = make_parameter(name, type, allowed);
  return *this;
}

Declaration& Declaration::may_give_null() {
  function_.never_null = false;
  return *this;
}

Declaration& Declaration::typed_by(std::function<Type(Arguments)> result_type) {
  function_.result_type = std::move(result_type);
  return *this;
}

void Declaration::gives(Type type, std::function<Value(const Call&)> run) {
  function_.returns = type;
  function_.run = std::move(run);
}

void Declaration::gives(Type type, hcl::Function::Form form) {
  function_.returns = type;
  function_.form = form;
}

Declaration Family::add(std::string_view name, std::string_view description) {
  hcl::Function& function = functions.emplace_back();
  function.name = name;
  function.description = description;
  function.never_null = true;
  return Declaration(function);
}

}  // namespace loam::functions
