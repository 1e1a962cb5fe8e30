#include "samples.h"

#include <stdexcept>

#include "hcl/parse.h"
#include "support/support.h"
#include "value/convert.h"

namespace loam::render {
namespace {

schema::BlockPtr box_block() {
  using schema::Nesting;
  const Type text = Type::string();
  const auto pair = schema::make_block({{"k", text}, {"v", text}});
  return schema::make_block({{"id", text},
                             {"text", text},
                             {"any", Type::dynamic()},
                             {"list", Type::list(text)},
                             {"set", Type::set(text)},
                             {"map", Type::map(text)},
                             {"rows", Type::list(pair->type)},
                             {.name = "one", .nested = pair},
                             {.name = "many", .nested = pair, .nesting = Nesting::set}},
                            {{"rule", Nesting::list, pair}, {"zone", Nesting::map, pair}});
}

Value object_of(const std::string& expression, const schema::Block& block) {
  const Value given = value_of(expression);
  if (given.is_null()) return Value::null(block.type);
  std::vector<Value> members;
  for (const TypeAttribute& attribute : block.type.attributes()) {
    members.push_back(*convert(given.get(attribute.name), attribute.type));
  }
  return Value::object(block.type, std::move(members));
}

}  // namespace

Value value_of(const std::string& expression) {
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_expression(test::source(expression), diagnostics);
  const hcl::Scope constants;
  hcl::ChildScope scope(constants);
  scope.bind("unknown", Value::unknown());
  scope.bind("secret", Value::string("hush").marked(Marks::sensitive));
  Value value = hcl::evaluate(*file.expression, scope, diagnostics);
  if (diagnostics.has_errors()) throw std::invalid_argument(expression);
  return value;
}

address::Instance instance_at(std::string_view text) {
  Diagnostics diagnostics;
  return address::parse_instance(text, diagnostics).value();
}

address::ProviderConfig provider_of(const address::Instance& address) {
  if (address.resource.type == "terraform_data") return {{}, address::Provider::builtin()};
  return {{}, {"example.com", "acme", "shop"}};
}

plan::Schemas sample_schemas() {
  plan::Schemas schemas;
  const auto add = [&](std::string_view text, schema::BlockPtr block) {
    const address::Instance address = instance_at(text);
    schemas.resources[{provider_of(address).provider, address.resource.mode,
                       address.resource.type}] = {0, std::move(block)};
  };
  add("shop_box.a", box_block());
  add("data.shop_box.a", box_block());
  add("shop_key.a",
      schema::make_block({{"id", Type::string()},
                          {.name = "pin", .type = Type::string(), .sensitive = true},
                          {.name = "token", .type = Type::string(), .write_only = true}}));
  add("terraform_data.a", schema::make_block({{"input"}, {"output"}}));
  return schemas;
}

plan::Change change_of(plan::Action action, const std::string& before, const std::string& after,
                       std::string_view address) {
  plan::Change change{.address = instance_at(address), .action = action};
  change.provider = provider_of(change.address);
  const schema::Schema schema =
      sample_schemas().find(change.provider.provider, change.address.resource);
  change.before = object_of(before, *schema.block);
  change.after = object_of(after, *schema.block);
  return change;
}

plan::Plan plan_of(std::vector<plan::Change> changes) {
  return {.changes = std::move(changes), .schemas = sample_schemas()};
}

}  // namespace loam::render
