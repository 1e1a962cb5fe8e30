#include "codegen/model/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "codegen/model/names.h"
#include "codegen/model/text.h"

namespace loam::codegen {
namespace {

/// Adds a sentence to a paragraph.
void add_note(std::string& doc, bool applies, std::string_view note) {
  if (!applies) return;
  if (!doc.empty()) doc += doc.ends_with('.') ? " " : ". ";
  doc += note;
}

std::vector<Container> containers_of(schema::Nesting nesting) {
  switch (nesting) {
    case schema::Nesting::list: return {Container::list};
    case schema::Nesting::set: return {Container::set};
    case schema::Nesting::map: return {Container::map};
    default: return {};
  }
}

/// Two shapes are the same if this is.
std::string shape_key(const Shape& shape) {
  std::string key = shape.doc + (shape.is_block ? "\n" : "\t");
  for (const Field& field : shape.fields) {
    key.append(field.name).append(1, '\0').append(field.doc).append(1, '\0');
    for (const Container container : field.form.containers) key += static_cast<char>(container);
    key += std::to_string(field.form.shape);
    key += static_cast<char>(field.form.leaf);
    for (const bool flag : {field.required, field.settable, field.deprecated, field.one_block}) {
      key += flag ? 'y' : 'n';
    }
  }
  return key;
}

class UnitBuilder {
 public:
  explicit UnitBuilder(Unit unit) : unit_(std::move(unit)) {}

  /// A provider's object types cannot mark attributes as optional, so with `lenient` all are.
  Form form_of(const std::string& name, Type type, bool lenient) {
    Form form;
    for (; type.is_collection(); type = type.element()) {
      form.containers.push_back(type.is(TypeKind::list)  ? Container::list
                                : type.is(TypeKind::set) ? Container::set
                                                         : Container::map);
    }
    if (type.is(TypeKind::string)) form.leaf = Leaf::string;
    if (type.is(TypeKind::number)) form.leaf = Leaf::number;
    if (type.is(TypeKind::boolean)) form.leaf = Leaf::boolean;
    if (!type.is(TypeKind::object)) return form;
    Shape shape;
    for (const TypeAttribute& attribute : type.attributes()) {
      shape.fields.push_back({.name = attribute.name,
                              .form = form_of(attribute.name, attribute.type, lenient),
                              .required = !lenient && !attribute.optional});
    }
    return {std::move(form.containers), Leaf::shape, share(name, std::move(shape))};
  }

  Shape shape_of(const schema::Block& block, bool is_block) {
    Shape shape{.doc = paragraph(block.documentation.text), .is_block = is_block};
    for (const schema::Attribute& attribute : block.attributes) {
      shape.fields.push_back(attribute_field(attribute));
    }
    for (const schema::NestedBlock& nested : block.blocks)
      shape.fields.push_back(block_field(nested));
    return shape;
  }

  /// `arguments` is given, and `attributes`, if it is another shape, is read.
  Unit finish(Shape arguments, std::optional<Shape> attributes = {}) && {
    unit_.arguments = unit_.shapes.size();
    unit_.shapes.push_back(std::move(arguments));
    if (attributes) unit_.shapes.push_back(*std::move(attributes));
    unit_.attributes = unit_.shapes.size() - 1;
    unit_.shapes[unit_.arguments].settable = true;
    unit_.shapes[unit_.attributes].readable = unit_.kind != UnitKind::provider;
    spread_uses();
    name_shapes();
    return std::move(unit_);
  }

  Unit finish(std::vector<Function> functions) && {
    Shape parameters;
    Shape results;
    for (const Function& function : functions) {
      for (const Field& parameter : function.parameters) {
        parameters.fields.push_back({function.name + "_" + parameter.name, parameter.form});
      }
      results.fields.push_back({function.name + "_result", function.result});
    }
    unit_.functions = std::move(functions);
    return std::move(*this).finish(std::move(parameters), std::move(results));
  }

 private:
  /// Only under one name, so that `ingress` does not take a type that is called `Egress`.
  std::size_t share(const std::string& name, Shape shape) {
    const auto [entry, is_new] =
        shared_.try_emplace(name + " " + shape_key(shape), unit_.shapes.size());
    if (is_new) unit_.shapes.push_back(std::move(shape));
    return entry->second;
  }

  Field attribute_field(const schema::Attribute& attribute) {
    Field field{.name = attribute.name,
                .form = attribute.nested
                            ? Form{containers_of(attribute.nesting), Leaf::shape,
                                   share(attribute.name, shape_of(*attribute.nested, false))}
                            : form_of(attribute.name, attribute.type, true),
                .doc = paragraph(attribute.documentation.text),
                .required = attribute.required,
                .settable = attribute.required || attribute.optional,
                .deprecated = attribute.documentation.deprecated};
    add_note(field.doc, attribute.computed,
             field.settable ? "Computed unless it is set." : "Computed by the provider.");
    add_note(field.doc, attribute.sensitive, "Sensitive.");
    add_note(field.doc, attribute.write_only, "Write-only: it is not stored, and reads as null.");
    return field;
  }

  Field block_field(const schema::NestedBlock& nested) {
    Field field{.name = nested.name,
                .form = {containers_of(nested.nesting), Leaf::shape,
                         share(nested.name, shape_of(*nested.block, true))},
                .doc = paragraph(nested.block->documentation.text),
                .required = nested.min_items > 0,
                .deprecated = nested.block->documentation.deprecated};
    field.one_block = field.form.containers.empty() ||
                      (nested.max_items == 1 && nested.nesting != schema::Nesting::map);
    add_note(field.doc, nested.max_items > 1, fmt::format("At most {} blocks.", nested.max_items));
    return field;
  }

  void spread_uses() {
    for (std::size_t i = unit_.shapes.size(); i-- > 0;) {
      const Shape& outer = unit_.shapes[i];
      for (const Field& field : outer.fields) {
        if (field.form.leaf != Leaf::shape) continue;
        Shape& inner = unit_.shapes[field.form.shape];
        inner.settable = inner.settable || (outer.settable && field.settable);
        // Where an object is given, a reference to one may stand.
        inner.readable = inner.readable || outer.readable || !inner.is_block;
      }
    }
  }

  /// Breadth first, so that the shapes nearest to the root get the short names.
  void name_shapes() {
    Words taken = words_of("Args Options New NewAlias None True False");
    taken.insert({unit_.type_name, unit_.type_name + "Args"});
    for (const Function& function : unit_.functions) taken.insert(pascal_case(function.name));
    const auto is_free = [&](const std::string& name) {
      return !taken.contains(name) && !taken.contains(name + "Ref");
    };
    for (std::deque queue{unit_.arguments, unit_.attributes}; !queue.empty(); queue.pop_front()) {
      const Shape& outer = unit_.shapes[queue.front()];
      for (const Field& field : outer.fields) {
        if (field.form.leaf != Leaf::shape) continue;
        std::string& name = unit_.shapes[field.form.shape].name;
        if (!name.empty()) continue;
        name = pascal_case(field.name);
        if (!is_free(name)) name.insert(0, outer.name.empty() ? unit_.type_name : outer.name);
        while (!is_free(name)) name += '_';
        taken.insert({name, name + "Ref"});
        queue.push_back(field.form.shape);
      }
    }
  }

  Unit unit_;
  std::unordered_map<std::string, std::size_t> shared_;  // By name and `shape_key`.
};

std::string described(std::string heading, std::string_view description) {
  const std::string more = paragraph(description);
  add_note(heading, !more.empty(), more);
  return heading;
}

Function function_from(const hcl::Function& declared, const std::string& provider,
                       UnitBuilder& builder) {
  Function function{.name = declared.name,
                    .call = provider.empty()
                                ? declared.name
                                : fmt::format("provider::{}::{}", provider, declared.name),
                    .variadic = declared.variadic.has_value(),
                    .result = builder.form_of(declared.name, declared.returns, true)};
  function.doc = described(fmt::format("Calls `{}`.", function.call), declared.description);
  std::vector<hcl::Parameter> parameters = declared.parameters;
  if (declared.variadic) parameters.push_back(*declared.variadic);
  Words taken;
  for (const hcl::Parameter& parameter : parameters) {
    std::string name = parameter.name.empty() ? "value" : parameter.name;
    while (!taken.insert(name).second) name += '_';
    function.parameters.push_back({.name = std::move(name),
                                   .form = builder.form_of(parameter.name, parameter.type, true),
                                   .doc = paragraph(parameter.description),
                                   .required = true});
  }
  return function;
}

}  // namespace

Unit resource_unit(address::Mode mode, const std::string& type, const schema::Block& block,
                   const std::string& provider) {
  Unit unit{.name = type, .deprecated = block.documentation.deprecated};
  if (mode == address::Mode::data) unit.kind = UnitKind::data;
  if (mode == address::Mode::ephemeral) unit.kind = UnitKind::ephemeral;
  unit.type_name = pascal_case(
      unit.kind == UnitKind::resource ? type : fmt::format("{}_{}", unit.block_type(), type));
  unit.doc = described(fmt::format("Declares a `{} \"{}\"` block.", unit.block_type(), type),
                       block.documentation.text);
  if (type.substr(0, type.find('_')) != provider) unit.provider = provider;
  UnitBuilder builder(std::move(unit));
  Shape body = builder.shape_of(block, true);
  return std::move(builder).finish(std::move(body));
}

Unit provider_unit(const std::string& provider, const schema::Block& settings) {
  UnitBuilder builder(
      {.kind = UnitKind::provider,
       .name = provider,
       .type_name = pascal_case(provider + "_provider"),
       .doc = described(fmt::format("Declares a `provider \"{}\"` block.", provider),
                        settings.documentation.text)});
  Shape body = builder.shape_of(settings, true);
  // Some providers require a setting only while no environment variable gives it.
  for (Field& field : body.fields) field.required = false;
  return std::move(builder).finish(std::move(body));
}

Unit functions_unit(const std::string& provider, std::span<const hcl::Function> functions) {
  UnitBuilder builder({.kind = UnitKind::functions,
                       .name = provider,
                       .type_name = provider.empty() ? "Fn" : pascal_case(provider + "_functions"),
                       .doc = provider.empty()
                                  ? "The built-in functions."
                                  : fmt::format("The functions of the provider `{}`.", provider)});
  std::vector<Function> made;
  for (const hcl::Function& function : functions) {
    made.push_back(function_from(function, provider, builder));
  }
  std::ranges::sort(made, {}, &Function::name);
  return std::move(builder).finish(std::move(made));
}

Unit module_unit(const std::string& name, const config::Module& module,
                 const std::function<Type(const config::Output&)>& type_of) {
  UnitBuilder builder({.kind = UnitKind::module,
                       .name = name,
                       .type_name = pascal_case(name + "_module"),
                       .doc = fmt::format("Calls the module `{}`.", name)});
  const auto field_from = [&](const auto& declared, Type type) {
    Field field{.name = declared.name,
                .form = builder.form_of(declared.name, type, false),
                .doc = paragraph(declared.description),
                .deprecated = !declared.deprecated.empty()};
    add_note(field.doc, declared.sensitive, "Sensitive.");
    add_note(field.doc, declared.ephemeral, "Ephemeral.");
    add_note(field.doc, field.deprecated, paragraph(declared.deprecated));
    return field;
  };
  Shape variables{.is_block = true};
  for (const auto& [key, variable] : module.variables) {
    variables.fields.push_back(field_from(variable, variable.constraint.type));
    variables.fields.back().required = !variable.default_value;
  }
  Shape outputs;
  for (const auto& [key, output] : module.outputs) {
    outputs.fields.push_back(field_from(output, type_of(output)));
  }
  return std::move(builder).finish(std::move(variables), std::move(outputs));
}

}  // namespace loam::codegen
