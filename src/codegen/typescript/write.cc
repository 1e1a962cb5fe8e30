#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "codegen/language.h"
#include "codegen/model/names.h"
#include "codegen/model/text.h"

namespace loam::codegen::typescript {
namespace {

const NameRule& binding_rule() {
  static const NameRule rule{
      camel_case,
      words_of("arguments await break case catch class const continue debugger default delete do "
               "else enum eval export exports extends false finally for function if implements "
               "import in instanceof interface let loam new null package private protected public "
               "require return static super switch this throw true try typeof undefined var void "
               "while with yield")};
  return rule;
}

/// Keywords may name properties, but what the language looks for on every object may not.
Names property_names(const Shape& shape) {
  static const NameRule rule{
      camel_case, words_of("constructor hasOwnProperty isPrototypeOf propertyIsEnumerable then "
                           "toJSON toLocaleString toString valueOf")};
  return {shape.fields, rule};
}

std::string comment(std::string_view doc, bool deprecated, const std::string& indent) {
  std::string lines = comment_lines(replace_all(doc, "*/", "*\\/"), indent + " * ");
  if (deprecated) lines += indent + " * @deprecated\n";
  if (lines.empty()) return {};
  if (lines.find('\n') + 1 < lines.size()) return fmt::format("{0}/**\n{1}{0} */\n", indent, lines);
  return fmt::format("{}/**{} */\n", indent, trim(lines).substr(1));
}

std::string_view container_name(Container container) {
  return container == Container::list ? "list" : container == Container::set ? "set" : "map";
}

class Writer {
 public:
  explicit Writer(const Unit& unit) : unit_(unit) {}

  /// `path` is the file's, within the SDK.
  std::string write(std::string_view path) && {
    std::string up;
    for (std::size_t depth = split(path, '/').size(); depth > 1; --depth) up += "../";
    out_ = fmt::format("// {}\n\nimport * as loam from \"{}loam.js\";\n", generated_notice,
                       up.empty() ? "./" : up);
    for (const Shape& shape : unit_.shapes) {
      if (shape.name.empty()) continue;
      if (shape.settable) write_input(shape.name, shape);
      if (shape.readable) write_reference(shape.name + "Ref", shape);
      write_description(shape.name, shape.readable ? shape.name + "Ref" : "loam.Ref", shape);
    }
    if (unit_.kind == UnitKind::functions) {
      write_functions();
    } else {
      write_root();
    }
    return std::move(out_);
  }

 private:
  /// What may stand where anything is expected is `loam.Ref`; what is read is `loam.Untyped`.
  [[nodiscard]] std::string reference_type(const Form& form, std::string_view any) const {
    if (!form.containers.empty()) {
      return fmt::format("loam.{}Ref<{}>", pascal_case(container_name(form.containers.front())),
                         reference_type(form.element(), any));
    }
    switch (form.leaf) {
      case Leaf::string: return "loam.StringRef";
      case Leaf::number: return "loam.NumberRef";
      case Leaf::boolean: return "loam.BoolRef";
      case Leaf::shape: return unit_.shapes[form.shape].name + "Ref";
      default: return std::string(any);
    }
  }

  [[nodiscard]] std::string read_type(const Form& form) const {
    return reference_type(form, "loam.Untyped");
  }

  [[nodiscard]] std::string input_type(const Form& form) const {
    if (!form.containers.empty()) {
      const Form element = form.element();
      return fmt::format("loam.{}Like<{}, {}>",
                         form.containers.front() == Container::map ? "Map" : "List",
                         input_type(element), reference_type(element, "loam.Ref"));
    }
    switch (form.leaf) {
      case Leaf::string: return "loam.StringLike";
      case Leaf::number: return "loam.NumberLike";
      case Leaf::boolean: return "loam.BoolLike";
      case Leaf::shape: return fmt::format("{0} | {0}Ref", unit_.shapes[form.shape].name);
      default: return "unknown";
    }
  }

  [[nodiscard]] std::string argument_type(const Field& field) const {
    if (!unit_.is_block(field.form)) return input_type(field.form);
    const std::string& name = unit_.shapes[field.form.shape].name;
    if (field.one_block) return fmt::format("{0} | loam.Dynamic<{0}>", name);
    return fmt::format("loam.{}Blocks<{}>",
                       field.form.containers.front() == Container::map ? "Labelled" : "", name);
  }

  /// The `loam.Type` that tells the runtime what the interfaces tell the compiler.
  [[nodiscard]] std::string description(const Form& form) const {
    if (!form.containers.empty()) {
      return fmt::format("loam.{}({})", container_name(form.containers.front()),
                         description(form.element()));
    }
    switch (form.leaf) {
      case Leaf::string: return "loam.string";
      case Leaf::number: return "loam.number";
      case Leaf::boolean: return "loam.bool";
      case Leaf::shape: return "$" + unit_.shapes[form.shape].name;
      default: return "loam.untyped";
    }
  }

  void write_input(std::string_view name, const Shape& shape) {
    const Names names = property_names(shape);
    out_ += fmt::format("\n{}export interface {} {{\n", comment(shape.doc, false, ""), name);
    for (const Field& field : shape.fields) {
      if (!field.settable) continue;
      out_ += comment(field.doc, field.deprecated, "  ");
      out_ += fmt::format("  {}{}: {}{};\n", names[field.name], field.required ? "" : "?",
                          argument_type(field), field.required ? "" : " | undefined");
    }
    out_ += "}\n";
  }

  void write_reference(std::string_view name, const Shape& shape) {
    const Names names = property_names(shape);
    out_ += fmt::format("\n{}export interface {} extends loam.Ref {{\n",
                        comment(shape.doc, false, ""), name);
    for (const Field& field : shape.fields) {
      out_ += comment(field.doc, field.deprecated, "  ");
      out_ += fmt::format("  readonly {}: {};\n", names[field.name], read_type(field.form));
    }
    out_ += "}\n";
  }

  void write_description(std::string_view name, std::string_view reference, const Shape& shape) {
    const Names names = property_names(shape);
    out_ += fmt::format("\nconst ${} = loam.{}<{}>({{\n", name, shape.is_block ? "block" : "object",
                        reference);
    for (const Field& field : shape.fields) {
      out_ += fmt::format("  {}: [{}, {}],\n", names[field.name], literal(field.name),
                          description(field.form));
    }
    out_ += "});\n";
  }

  void write_root() {
    const std::string& name = unit_.type_name;
    const Shape& given = unit_.shapes[unit_.arguments];
    write_input(name + "Args", given);
    const bool is_required = std::ranges::any_of(given.fields, &Field::required);
    const std::string args = fmt::format("args: {}Args{}", name, is_required ? "" : " = {}");
    if (unit_.kind == UnitKind::provider) {
      write_description(name, "loam.Ref", given);
      write_declaration(args + ", options: loam.ProviderOptions = {}", "loam.Provider",
                        fmt::format("Provider({}, ${}, args, options)", literal(unit_.name), name));
      return;
    }
    write_reference(name, unit_.shapes[unit_.attributes]);
    write_description(name, name, unit_.shapes[unit_.attributes]);
    if (unit_.kind == UnitKind::module) {
      write_description(name + "Args", "loam.Ref", given);
      write_declaration(fmt::format("name: string, {}, options: loam.ModuleOptions = {{}}", args),
                        name,
                        fmt::format("Module({0}, {1}, ${2}Args, ${2}, name, args, options)",
                                    literal(unit_.source), literal(unit_.version), name));
      return;
    }
    write_declaration(
        fmt::format("name: string, {}, options: loam.Options<{}> = {{}}", args, name), name,
        fmt::format("Resource({}, {}, {}, ${}, name, args, options)", literal(unit_.block_type()),
                    literal(unit_.name), literal(unit_.provider), name));
  }

  void write_declaration(std::string_view parameters, std::string_view result,
                         std::string_view call) {
    const Names names(std::vector<std::string_view>{unit_.type_name}, binding_rule());
    out_ += fmt::format("\n{}export function {}({}): {} {{\n  return loam.declare{};\n}}\n",
                        comment(unit_.doc, unit_.deprecated, ""), names[unit_.type_name],
                        parameters, result, call);
  }

  void write_functions() {
    const Names functions(unit_.functions, binding_rule());
    for (const Function& function : unit_.functions) {
      const Names names(function.parameters, binding_rule());
      std::vector<std::string> parameters;
      std::vector<std::string> types;
      std::vector<std::string> passed;
      for (const Field& parameter : function.parameters) {
        const bool repeats = function.variadic && &parameter == &function.parameters.back();
        const std::string type = input_type(parameter.form);
        passed.push_back((repeats ? "..." : "") + names[parameter.name]);
        parameters.push_back(passed.back() + ": " + (repeats ? "(" + type + ")[]" : type));
        types.push_back(description(parameter.form));
      }
      out_ += fmt::format(
          "\n{}export function {}({}): {} {{\n  return loam.call({}, {}, [{}], [{}]);\n}}\n",
          comment(function.doc, false, ""), functions[function.name], join(parameters, ", "),
          read_type(function.result), description(function.result), literal(function.call),
          join(passed, ", "), join(types, ", "));
    }
  }

  const Unit& unit_;
  std::string out_;
};

void add_runtime(Files& files) {
  const auto add = [&](const std::string& path, std::string_view text) {
    files[path] = fmt::format("// {}\n\n{}", generated_notice, text);
  };
  add("loam.ts",
#include "codegen/typescript/runtime/loam.ts.inc"
  );
  add("loam/blocks.ts",
#include "codegen/typescript/runtime/loam/blocks.ts.inc"
  );
  add("loam/expressions.ts",
#include "codegen/typescript/runtime/loam/expressions.ts.inc"
  );
  add("loam/values.ts",
#include "codegen/typescript/runtime/loam/values.ts.inc"
  );
}

}  // namespace

Files write(const Package& package) {
  const NameRule rule{snake_case, words_of("loam fn modules node_modules")};
  Files files;
  add_runtime(files);
  add_files(files, unit_files(package, rule, {}, ".ts"),
            [](const UnitFile& file) { return Writer(*file.unit).write(file.path); });
  return files;
}

}  // namespace loam::codegen::typescript
