#include "render/json/expressions.h"
#include "render/json/parts.h"
#include "render/json/provider_configs.h"
#include "render/plan.h"
#include "value/json_codec.h"

namespace loam::render {
namespace {

/// Describes a module tree. Expressions and child modules need schemas.
class ConfigurationWriter {
 public:
  ConfigurationWriter(JsonWriter& out, const config::Config& root, const plan::Schemas* schemas)
      : out_(out), schemas_(schemas), providers_(root, schemas != nullptr) {}

  void write(const config::Config& root) {
    providers_.write(out_.begin_object(), schemas_);
    out_.key("root_module");
    write_module(root);
    out_.end_object();
  }

 private:
  void write_module(const config::Config& place) {
    const config::Module& module = *place.module;
    out_.begin_object();
    write_named("outputs", module.outputs, [&](const auto& output) { write_output(output); });
    if (!module.resources.empty()) {
      out_.key("resources").begin_array();
      for (const auto& entry : module.resources) write_resource(place, entry.second);
      out_.end_array();
    }
    write_named("module_calls", module.calls, [&](const auto& call) { write_call(place, call); });
    write_named("variables", module.variables, [&](const auto& each) { write_variable(each); });
    out_.end_object();
  }

  template <typename Declaration, typename Write>
  void write_named(std::string_view key, const config::ByName<Declaration>& declarations,
                   const Write& write_members) {
    if (declarations.empty()) return;
    out_.key(key).begin_object();
    for (const auto& [name, declaration] : declarations) {
      out_.key(name).begin_object();
      write_members(declaration);
      out_.end_object();
    }
    out_.end_object();
  }

  void write_output(const config::Output& output) {
    write_if_true(out_, "sensitive", output.sensitive);
    write_if_true(out_, "ephemeral", output.ephemeral);
    write_unless_empty(out_, "deprecated", output.deprecated);
    if (schemas_ != nullptr && output.expression != nullptr) {
      out_.key("expression").raw(expression_json(*output.expression));
    }
    write_depends_on(output.depends_on);
    write_unless_empty(out_, "description", output.description);
  }

  void write_variable(const config::Variable& variable) {
    if (const Type type = variable.constraint.type; !type.is_dynamic()) {
      write_type(out_.key("type"), type);
    }
    if (variable.default_value) write_known(out_.key("default"), *variable.default_value);
    write_unless_empty(out_, "description", variable.description);
    write_if_true(out_, "required", !variable.default_value);
    write_if_true(out_, "sensitive", variable.sensitive);
    write_if_true(out_, "ephemeral", variable.ephemeral);
    write_unless_empty(out_, "deprecated", variable.deprecated);
  }

  void write_resource(const config::Config& place, const config::Resource& resource) {
    const address::Resource& address = resource.address;
    out_.begin_object().key("address").string(address.text());
    out_.key("mode").string(address::mode_name(address.mode));
    out_.key("type").string(address.type).key("name").string(address.name);
    out_.key("provider_config_key")
        .string(providers_.key_for(place, resource.provider_reference.text()));
    write_provisioners(resource.provisioners);
    if (schemas_ != nullptr) {
      const schema::Schema schema = schemas_->find(resource.provider, address);
      if (schema) write_unless_blank(out_, "expressions", body_json(*resource.body, *schema.block));
      out_.key("schema_version").integer(schema.version);
      write_repetition(resource.repetition);
    }
    write_depends_on(resource.depends_on);
    out_.end_object();
  }

  void write_provisioners(const std::vector<config::Provisioner>& provisioners) {
    if (provisioners.empty()) return;
    out_.key("provisioners").begin_array();
    for (const config::Provisioner& provisioner : provisioners) {
      out_.begin_object().key("type").string(provisioner.type);
      if (schemas_ != nullptr && schemas_->provisioners.contains(provisioner.type)) {
        const schema::Block& block = *schemas_->provisioners.at(provisioner.type);
        write_unless_blank(out_, "expressions", body_json(*provisioner.body, block));
      }
      out_.end_object();
    }
    out_.end_array();
  }

  void write_call(const config::Config& place, const config::ModuleCall& call) {
    const auto found = place.children.find(call.name);
    const config::Config* child = found == place.children.end() ? nullptr : found->second.get();
    write_unless_empty(out_, "source", child != nullptr ? child->source : constant(call.source));
    if (schemas_ != nullptr && child != nullptr) {
      std::vector<schema::Attribute> inputs;
      for (const auto& entry : child->module->variables) inputs.push_back({.name = entry.first});
      write_unless_blank(out_, "expressions",
                         body_json(*call.body, *schema::make_block(std::move(inputs))));
      write_repetition(call.repetition);
      out_.key("module");
      write_module(*child);
    }
    write_unless_empty(out_, "version_constraint",
                       child != nullptr ? child->version : constant(call.version));
    write_depends_on(call.depends_on);
  }

  /// Empty unless the expression is a constant string.
  static std::string constant(const hcl::Expression* expression) {
    if (expression == nullptr) return {};
    Diagnostics ignored;
    return std::string(hcl::evaluate_constant(*expression, ignored).as_string());
  }

  void write_repetition(const config::Repetition& repetition) {
    if (repetition.count != nullptr) {
      write_unless_blank(out_, "count_expression", expression_json(*repetition.count));
    } else if (repetition.for_each != nullptr) {
      write_unless_blank(out_, "for_each_expression", expression_json(*repetition.for_each));
    }
  }

  void write_depends_on(const config::Traversals& traversals) {
    std::vector<std::string> texts;
    texts.reserve(traversals.size());
    for (const hcl::Traversal* traversal : traversals) texts.push_back(traversal->text());
    write_unless_empty(out_, "depends_on", texts);
  }

  JsonWriter& out_;
  const plan::Schemas* schemas_;
  const ProviderConfigs providers_;
};

}  // namespace

void write_configuration(JsonWriter& out, const config::Config& config,
                         const plan::Schemas* schemas) {
  ConfigurationWriter(out, config, schemas).write(config);
}

std::string configuration_json(const config::Config& config, const plan::Schemas* schemas) {
  JsonWriter out;
  write_configuration(out, config, schemas);
  return out.take() + "\n";
}

}  // namespace loam::render
