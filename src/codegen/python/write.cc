#include <fmt/core.h>

#include "base/strings.h"
#include "codegen/language.h"
#include "codegen/model/names.h"
#include "codegen/model/text.h"

namespace loam::codegen::python {
namespace {

constexpr std::string_view keywords =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

NameRule rule_with(std::string_view more) {
  return {snake_case, words_of(fmt::format("{} {}", keywords, more))};
}

std::string escaped(std::string_view doc) {
  return replace_all(replace_all(doc, "\\", "\\\\"), "\"\"\"", R"(\"\"\")");
}

std::string with_deprecation(const std::string& doc, bool deprecated) {
  return deprecated ? std::string(trim("Deprecated. " + doc)) : doc;
}

/// `rest` is whole lines, to follow the paragraph.
std::string docstring(std::string_view doc, const std::string& indent, std::string_view rest = {}) {
  if (doc.empty()) return {};
  std::string text = comment_lines(escaped(doc), indent).substr(indent.size()).append(rest);
  if (text.find('\n') + 1 == text.size() && !text.ends_with("\"\n")) {
    text.pop_back();
  } else {
    text += indent;
  }
  return fmt::format("{}\"\"\"{}\"\"\"\n", indent, text);
}

std::string header(std::string_view doc) {
  return fmt::format("# {}\n{}", generated_notice, docstring(doc, ""));
}

class Writer {
 public:
  explicit Writer(const Unit& unit) : unit_(unit) {}

  /// `path` is the file's, within the SDK.
  std::string write(std::string_view path) && {
    out_ = header(unit_.doc) +
           fmt::format("\nfrom __future__ import annotations\n\nfrom {} import loam as _loam\n",
                       std::string(split(path, '/').size(), '.'));
    for (const Shape& shape : unit_.shapes) {
      if (shape.name.empty()) continue;
      if (shape.settable) write_input(shape);
      if (shape.readable) write_reference(shape);
    }
    if (unit_.kind == UnitKind::functions) {
      write_functions();
    } else {
      write_root();
    }
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::string read_type(const Form& form) const {
    if (!form.containers.empty()) {
      const Container outer = form.containers.front();
      return fmt::format("_loam.{}[{}]",
                         outer == Container::list  ? "List"
                         : outer == Container::set ? "Set"
                                                   : "Map",
                         read_type(form.element()));
    }
    switch (form.leaf) {
      case Leaf::string: return "_loam.String";
      case Leaf::number: return "_loam.Number";
      case Leaf::boolean: return "_loam.Bool";
      case Leaf::shape: return unit_.shapes[form.shape].name + "Ref";
      default: return "_loam.Untyped";
    }
  }

  [[nodiscard]] std::string input_type(const Form& form) const {
    if (!form.containers.empty()) {
      return fmt::format("_loam.{}Like[{}]",
                         form.containers.front() == Container::map ? "Map" : "List",
                         input_type(form.element()));
    }
    if (form.leaf == Leaf::any) return "_loam.AnyLike";
    if (form.leaf != Leaf::shape) return read_type(form) + "Like";
    return fmt::format("{0} | {0}Ref", unit_.shapes[form.shape].name);
  }

  [[nodiscard]] std::string argument_type(const Field& field) const {
    if (!unit_.is_block(field.form)) return input_type(field.form);
    const std::string& name = unit_.shapes[field.form.shape].name;
    if (field.one_block) return fmt::format("{0} | _loam.Dynamic[{0}]", name);
    return fmt::format("_loam.{}Blocks[{}]",
                       field.form.containers.front() == Container::map ? "Labelled" : "", name);
  }

  static Names field_names(const std::vector<Field>& fields) {
    static const NameRule rule = rule_with("self opts super str");
    return {fields, rule};
  }

  void write_attributes(const Shape& shape) {
    const Names names = field_names(shape.fields);
    if (!shape.fields.empty()) out_ += '\n';
    for (const Field& field : shape.fields) {
      out_ += fmt::format("    {} = _loam.Attribute({}, {})\n", names[field.name],
                          literal(field.name), read_type(field.form));
      out_ += docstring(with_deprecation(field.doc, field.deprecated), "    ");
    }
  }

  /// `__init__` up to its body. `first` and `last` are lines of parameters around the keywords.
  void write_signature(const Shape& shape, std::string_view first, std::string_view last) {
    const Names names = field_names(shape.fields);
    std::string parameters;
    std::string docs;
    for (const Field& field : shape.fields) {
      if (!field.settable) continue;
      parameters += fmt::format("        {}: {}{},\n", names[field.name], argument_type(field),
                                field.required ? "" : " | None = None");
      const std::string doc = with_deprecation(field.doc, field.deprecated);
      if (doc.empty()) continue;
      const std::string entry = fmt::format("{}: {}", names[field.name], escaped(doc));
      docs += comment_lines(entry, std::string(16, ' ')).substr(4);
    }
    parameters += last;
    out_ += fmt::format("\n    def __init__(\n        self,\n{}{}{}    ) -> None:\n", first,
                        parameters.empty() ? "" : "        *,\n", parameters);
    if (!docs.empty())
      out_ += docstring("Sets the arguments.", "        ", "\n        Args:\n" + docs);
  }

  static std::string arguments(const Shape& shape) {
    const Names names = field_names(shape.fields);
    std::string entries;
    for (const Field& field : shape.fields) {
      if (!field.settable) continue;
      entries += fmt::format("            {}: {},\n", literal(field.name), names[field.name]);
    }
    return entries.empty() ? "{}" : "{\n" + entries + "        }";
  }

  void write_class(std::string_view name, std::string_view base, std::string_view doc) {
    out_ += fmt::format("\n\nclass {}(_loam.{}):\n{}", name, base, docstring(doc, "    "));
  }

  void write_input(const Shape& shape) {
    write_class(shape.name, shape.is_block ? "Block" : "Object",
                !shape.doc.empty() ? shape.doc
                : shape.is_block   ? "A nested block."
                                   : "An object.");
    write_signature(shape, "", "");
    out_ += fmt::format("        super().__init__({})\n", arguments(shape));
  }

  void write_reference(const Shape& shape) {
    write_class(shape.name + "Ref", "Ref", shape.doc.empty() ? "A reference." : shape.doc);
    write_attributes(shape);
  }

  void write_root() {
    const Shape& given = unit_.shapes[unit_.arguments];
    const std::string doc = with_deprecation(unit_.doc, unit_.deprecated);
    if (unit_.kind == UnitKind::provider) {
      write_class(unit_.type_name, "Provider", doc);
      write_signature(given, "        _alias: str | None = None,\n        /,\n", "");
      out_ += fmt::format("        super().__init__({}, _alias, {})\n", literal(unit_.name),
                          arguments(given));
      return;
    }
    const bool is_module = unit_.kind == UnitKind::module;
    write_class(unit_.type_name, is_module ? "Module" : "Resource", doc);
    write_attributes(unit_.shapes[unit_.attributes]);
    write_signature(given, "        _name: str,\n        /,\n",
                    fmt::format("        opts: _loam.{} | None = None,\n",
                                is_module ? "ModuleOptions" : "Options[" + unit_.type_name + "]"));
    const std::string origin =
        is_module ? fmt::format("{}, {}", literal(unit_.source), literal(unit_.version))
                  : fmt::format("{}, {}, {}", literal(unit_.block_type()), literal(unit_.name),
                                literal(unit_.provider));
    out_ +=
        fmt::format("        super().__init__({}, _name, opts, {})\n", origin, arguments(given));
  }

  void write_functions() {
    const NameRule rule = rule_with("annotations");
    const Names functions(unit_.functions, rule);
    for (const Function& function : unit_.functions) {
      const Names names(function.parameters, rule);
      std::vector<std::string> parameters;
      std::string passed;
      for (const Field& parameter : function.parameters) {
        const bool repeats = function.variadic && &parameter == &function.parameters.back();
        const std::string name = (repeats ? "*" : "") + names[parameter.name];
        parameters.push_back(fmt::format("{}: {}", name, input_type(parameter.form)));
        passed += ", " + name;
      }
      out_ +=
          fmt::format("\n\ndef {0}({1}) -> {2}:\n{3}    return _loam.call({2}, {4}{5})\n",
                      functions[function.name], join(parameters, ", "), read_type(function.result),
                      docstring(function.doc, "    "), literal(function.call), passed);
    }
  }

  const Unit& unit_;
  std::string out_;
};

void add_runtime(Files& files) {
  const auto add = [&](const std::string& name, std::string_view text) {
    files["loam/" + name] = header("").append(text);
  };
  add("__init__.py",
#include "codegen/python/runtime/loam/__init__.py.inc"
  );
  add("_blocks.py",
#include "codegen/python/runtime/loam/_blocks.py.inc"
  );
  add("_expressions.py",
#include "codegen/python/runtime/loam/_expressions.py.inc"
  );
  add("_values.py",
#include "codegen/python/runtime/loam/_values.py.inc"
  );
}

}  // namespace

Files write(const Package& package) {
  const std::vector<UnitFile> units =
      unit_files(package, rule_with("loam fn modules"), words_of(keywords), ".py");
  Files files{{"py.typed", ""}};
  add_runtime(files);
  // These import nothing, so that a program and its type checker read only the types in use.
  for (const auto& [unit, path] : units) {
    files.try_emplace(path.substr(0, path.rfind('/') + 1) + "__init__.py", header(""));
  }
  add_files(files, units, [](const UnitFile& file) { return Writer(*file.unit).write(file.path); });
  return files;
}

}  // namespace loam::codegen::python
