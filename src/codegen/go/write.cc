#include <fmt/core.h>

#include "base/file.h"
#include "base/strings.h"
#include "codegen/language.h"
#include "codegen/model/names.h"
#include "codegen/model/text.h"

namespace loam::codegen::go {
namespace {

constexpr std::string_view keywords =
    "any break case chan const continue default defer else fallthrough for func go goto if import "
    "interface loam map package range return select struct switch type var";

/// Also those that Go's tools give a meaning as folders, and the names that need no import.
const NameRule& package_rule() {
  static const NameRule rule{
      flat_case, words_of(fmt::format("{} fn init internal main modules testdata vendor bool error "
                                      "int len new nil string true false",
                                      keywords))};
  return rule;
}

/// What the runtime embeds or declares, and methods whose signatures `go vet` prescribes.
Names member_names(const Shape& shape) {
  static const NameRule rule{
      pascal_case, words_of("Block Object Expr Fits GobDecode GobEncode MarshalJSON MarshalXML "
                            "ReadByte ReadRune UnmarshalJSON UnmarshalXML UnreadByte UnreadRune "
                            "WriteByte")};
  return {shape.fields, rule};
}

std::string comment(std::string_view doc, bool deprecated, const std::string& indent) {
  std::string lines = comment_lines(doc, indent + "// ");
  if (!deprecated) return lines;
  if (!lines.empty()) lines += indent + "//\n";
  return lines + indent + "// Deprecated: it may be removed.\n";
}

std::string field_tag(std::string_view name) {
  const std::string tag = "loam:" + replace_all(literal(name), "`", "\\x60");
  return "`" + tag + "`";
}

class Writer {
 public:
  explicit Writer(const Unit& unit) : unit_(unit) {}

  std::string write(std::string_view package, std::string_view import_path) && {
    out_ = fmt::format("// {}\n\n{}package {}\n\nimport {}\n", generated_notice,
                       comment(unit_.doc, unit_.deprecated, ""), package,
                       literal(std::string(import_path) + "/loam"));
    if (unit_.kind == UnitKind::functions) {
      write_functions();
    } else {
      write_root();
    }
    for (const Shape& shape : unit_.shapes) {
      if (shape.name.empty()) continue;
      if (shape.settable) write_input(shape.name, shape);
      if (shape.readable) write_reference(shape.name + "Ref", shape);
    }
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::string read_type(const Form& form) const {
    if (!form.containers.empty()) {
      const Container outer = form.containers.front();
      return fmt::format("loam.{}[{}]",
                         outer == Container::list  ? "List"
                         : outer == Container::set ? "Set"
                                                   : "Map",
                         read_type(form.element()));
    }
    switch (form.leaf) {
      case Leaf::string: return "loam.String";
      case Leaf::number: return "loam.Number";
      case Leaf::boolean: return "loam.Bool";
      case Leaf::shape: return unit_.shapes[form.shape].name + "Ref";
      default: return "loam.Untyped";
    }
  }

  [[nodiscard]] std::string input_type(const Form& form) const {
    if (form.leaf == Leaf::any) return "any";
    if (form.containers.empty()) {
      return form.leaf == Leaf::shape ? "loam.In[" + read_type(form) + "]" : read_type(form);
    }
    if (form.containers.front() == Container::map) return read_type(form);
    return "loam.Seq[" + read_type(form.element()) + "]";
  }

  [[nodiscard]] std::string argument_type(const Field& field) const {
    if (!unit_.is_block(field.form)) return input_type(field.form);
    const std::string& name = unit_.shapes[field.form.shape].name;
    if (field.one_block) return "*" + name;
    return (field.form.containers.front() == Container::map ? "map[string]" : "[]") + name;
  }

  /// Fields stand apart, so that there are no columns for gofmt to align.
  void write_input(std::string_view name, const Shape& shape) {
    const Names names = member_names(shape);
    out_ += fmt::format("\n{}type {} struct {{\n\tloam.{}\n", comment(shape.doc, false, ""), name,
                        shape.is_block ? "Block" : "Object");
    for (const Field& field : shape.fields) {
      if (!field.settable) continue;
      const std::string doc = field.required ? "Required. " + field.doc : field.doc;
      out_ += fmt::format("\n{}\t{} {} {}\n", comment(trim(doc), field.deprecated, "\t"),
                          names[field.name], argument_type(field), field_tag(field.name));
    }
    out_ += "}\n";
    if (!shape.is_block) write_fits(name, std::string(name) + "Ref");
  }

  void write_fits(std::string_view name, std::string_view reference) {
    out_ +=
        fmt::format("\n// Fits makes it a loam.In.\nfunc ({}) Fits({}) {{\n}}\n", name, reference);
  }

  void write_reference(std::string_view name, const Shape& shape) {
    const Names names = member_names(shape);
    out_ += fmt::format("\n// {0} is a reference.\ntype {0} struct{{ loam.Expr }}\n", name);
    write_fits(name, name);
    for (const Field& field : shape.fields) {
      out_ += fmt::format("\n{0}func (r {1}) {2}() {3} {{\n\treturn loam.Attr[{3}](r, {4})\n}}\n",
                          comment(field.doc, field.deprecated, ""), name, names[field.name],
                          read_type(field.form), literal(field.name));
    }
  }

  void write_root() {
    const std::string& type = unit_.type_name;
    if (unit_.kind == UnitKind::provider) {
      out_ += fmt::format(
          "\n// New declares the default configuration.\n"
          "func New(args Args) loam.Provider {{\n\treturn NewAlias(\"\", args)\n}}\n"
          "\n// NewAlias declares another configuration.\n"
          "func NewAlias(alias string, args Args) loam.Provider {{\n"
          "\treturn loam.DeclareProvider({}, alias, args)\n}}\n",
          literal(unit_.name));
      write_input("Args", unit_.shapes[unit_.arguments]);
      return;
    }
    const bool is_module = unit_.kind == UnitKind::module;
    const std::string call =
        is_module
            ? fmt::format("Module[{}]({}, {}", type, literal(unit_.source), literal(unit_.version))
            : fmt::format("Resource({}, {}, {}", literal(unit_.block_type()), literal(unit_.name),
                          literal(unit_.provider));
    out_ += fmt::format(
        "\n// New declares the block. It takes at most one Options.\n"
        "func New(name string, args Args, options ...Options) {} {{\n"
        "\treturn loam.Declare{}, name, args, options)\n}}\n"
        "\n// Options are the meta-arguments.\ntype Options = loam.{}\n",
        type, call, is_module ? "ModuleOptions" : "Options[" + type + "]");
    write_input("Args", unit_.shapes[unit_.arguments]);
    write_reference(type, unit_.shapes[unit_.attributes]);
  }

  void write_functions() {
    const NameRule parameter_rule{camel_case, words_of(keywords)};
    const Names functions(unit_.functions, NameRule{pascal_case, {}});
    for (const Function& function : unit_.functions) {
      const Names names(function.parameters, parameter_rule);
      std::vector<std::string> parameters;
      std::string passed;
      for (const Field& parameter : function.parameters) {
        const bool repeats = function.variadic && &parameter == &function.parameters.back();
        const std::string& name = names[parameter.name];
        parameters.push_back(name + (repeats ? " ..." : " ") + input_type(parameter.form));
        passed += repeats ? ", loam.Spread(" + name + ")" : ", " + name;
      }
      out_ += fmt::format("\n{0}func {1}({2}) {3} {{\n\treturn loam.Call[{3}]({4}{5})\n}}\n",
                          comment(function.doc, false, ""), functions[function.name],
                          join(parameters, ", "), read_type(function.result),
                          literal(function.call), passed);
    }
  }

  const Unit& unit_;
  std::string out_;
};

void add_runtime(Files& files) {
  const auto add = [&](const std::string& name, std::string_view text) {
    files["loam/" + name] = fmt::format("// {}\n\n{}", generated_notice, text);
  };
  add("blocks.go",
#include "codegen/go/runtime/blocks.go.inc"
  );
  add("collections.go",
#include "codegen/go/runtime/collections.go.inc"
  );
  add("record.go",
#include "codegen/go/runtime/record.go.inc"
  );
  add("values.go",
#include "codegen/go/runtime/values.go.inc"
  );
}

}  // namespace

/// Each unit is a package, since that is the least that Go compiles. Its name is the whole type's,
/// `awsvpc`, so that it clashes neither with another provider's nor with a variable `vpc`.
Files write(const Package& package) {
  std::vector<UnitFile> units;
  const auto add = [&](const Unit& unit, const std::string& folder, const std::string& name) {
    units.push_back({&unit, fmt::format("{0}{1}/{1}.go", folder, name)});
  };
  add(package.functions, "", "fn");
  const Names folders(package.providers, package_rule());
  for (const ProviderPackage& provider : package.providers) {
    Words taken = package_rule().reserved;
    for (const Unit& unit : provider.units) {
      std::string name = flat_case(unit.type_name);
      while (!taken.insert(name).second) name += '_';
      add(unit, folders[provider.name] + "/", name);
    }
  }
  const Names modules(package.modules, package_rule());
  for (const Unit& module : package.modules) add(module, "modules/", modules[module.name]);

  Files files;
  if (package.own_go_module) {
    files["go.mod"] =
        fmt::format("// {}\n\nmodule {}\n\ngo 1.22\n", generated_notice, package.import_path);
  }
  add_runtime(files);
  add_files(files, units, [&](const UnitFile& file) {
    return Writer(*file.unit).write(file_name(parent_path(file.path)), package.import_path);
  });
  return files;
}

}  // namespace loam::codegen::go
