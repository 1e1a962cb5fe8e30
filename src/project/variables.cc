#include "project/variables.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/links.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "base/unicode.h"

namespace loam::project {
namespace {

using Origin = config::Input::Origin;

/// Null after an error. Takes pipes too, as in `-var-file=<(command)`.
SourcePtr read_variables_source(const std::string& path, const std::string& name,
                                Diagnostics& diagnostics) {
  const FileKind kind = file_kind(path);
  if (kind != FileKind::missing && kind != FileKind::directory) {
    return read_source(path, name, diagnostics);
  }
  diagnostics.error("unreadable-variables-file"_code, "Failed to read variables file")
      .because(fmt::format("{} {}.", quote(name),
                           kind == FileKind::missing ? "does not exist" : "is a folder"))
      .fix("Name a .tfvars or .tfvars.json file, by its path from the root module.");
  return nullptr;
}

/// A file with any name is JSON if it starts as an object does.
hcl::File parse_variables(const SourcePtr& source, Diagnostics& diagnostics) {
  const std::string& name = source->name();
  const bool is_json = name.ends_with(".json") ||
                       (!name.ends_with(".tfvars") && trim(source->text()).starts_with('{'));
  return is_json ? hcl::parse_json(source, diagnostics) : hcl::parse_native(source, diagnostics);
}

/// People often paste a declaration where an assignment belongs.
void refuse_declarations(const hcl::Body& body, Diagnostics& diagnostics) {
  Diagnostics ignored;
  for (const hcl::Block& block :
       body.partial_content({.blocks = {{"variable", {"name"}}}}, ignored).blocks) {
    diagnostics.error("declaration-in-variables-file"_code, "Variable declaration in .tfvars file")
        .at(block.type_range)
        .because("A variables file gives values to variables that a .tf file declares.")
        .fix(fmt::format("Move this block to a .tf file, and write {} = VALUE here.",
                         block.labels.front()));
  }
}

/// Keeps the file and line of a diagnostic, and has views show `stand_in` for the line's text.
void replace_source_line(Diagnostic& diagnostic, std::string_view stand_in) {
  const SourceFile& file = *diagnostic.range.file;
  const std::uint32_t line = file.position(diagnostic.range.begin).line;
  const auto blank = std::make_shared<SourceFile>(
      file.name(), fmt::format("{}{}\n", std::string(line - 1, '\n'), stand_in));
  diagnostic.context = {};
  diagnostic.at({blank.get(), line - 1, line - 1});
}

/// In a file that cannot be parsed, there is no telling which variable a line belongs to.
Diagnostics without_source_lines(Diagnostics problems) {
  constexpr std::size_t shortest_hidden = 4;  // Punctuation that a message quotes stays.
  for (Diagnostic& problem : problems) {
    if (!problem.range) continue;
    if (const std::string_view text = problem.range.text(); text.size() >= shortest_hidden) {
      problem.detail = replace_all(problem.detail, text, "...");
      problem.remedy = replace_all(problem.remedy, text, "...");
    }
    const std::uint32_t column = problem.range.file->position(problem.range.begin).column;
    replace_source_line(problem, fmt::format("(may hold a secret; see column {})", column));
  }
  return problems;
}

/// Keeps the text of a secret out of the messages about it.
void hide_secret_source(const config::Variable& variable, Diagnostics& diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.detail =
        fmt::format("The value given for var.{} cannot be read. It is secret, so it is not shown.",
                    variable.name);
    diagnostic.remedy = "Write it as a constant, such as \"text\", [1, 2] or { key = true }.";
    diagnostic.values.clear();
    if (diagnostic.range) replace_source_line(diagnostic, "(sensitive value)");
  }
}

}  // namespace

std::vector<std::string> automatic_variable_files(const std::string& directory) {
  std::vector<std::string> first;
  std::vector<std::string> later;
  for (DirectoryEntry& entry : list_directory(directory)) {
    if (entry.name == "terraform.tfvars" || entry.name == "terraform.tfvars.json") {
      first.push_back(std::move(entry.name));
    } else if (entry.name.ends_with(".auto.tfvars") || entry.name.ends_with(".auto.tfvars.json")) {
      later.push_back(std::move(entry.name));
    }
  }
  first.insert(first.end(), later.begin(), later.end());
  return first;
}

void report_missing_variable(const config::Variable& variable, Diagnostics& diagnostics) {
  diagnostics.error("missing-root-variable"_code, "No value for required variable")
      .at(variable.range)
      .because(fmt::format("The variable {} has no default, and no value was given for it.",
                           quote(variable.name)))
      .fix(fmt::format("Set it with -var {0}=VALUE, in a .tfvars file or as TF_VAR_{0}.",
                       variable.name));
}

bool RootVariables::sources_are_sound(Diagnostics& diagnostics) {
  if (!source_problems_) read_sources(source_problems_.emplace());
  diagnostics.append(without_source_lines(*source_problems_));
  return !source_problems_->has_errors();
}

void RootVariables::read_sources(Diagnostics& diagnostics) {
  constexpr std::string_view prefix = "TF_VAR_";
  for (const auto& [name, text] : options_.environment.variables) {
    if (name.starts_with(prefix)) given_[name.substr(prefix.size())] = {Origin::environment, text};
  }
  for (const std::string& name : automatic_variable_files(options_.directory)) {
    read_file(name, diagnostics);
  }
  for (const VariableArgument& argument : options_.variables) {
    if (argument.kind == VariableArgument::Kind::file) {
      read_file(argument.text, diagnostics);
    } else {
      read_assignment(argument.text, diagnostics);
    }
  }
}

void RootVariables::read_file(const std::string& name, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const SourcePtr source =
      read_variables_source(resolve_given_path(options_.directory, name), name, diagnostics);
  if (!source) return;
  const hcl::File file = parse_variables(source, diagnostics);
  if (!trim(source->text()).starts_with('{')) refuse_declarations(*file.body, diagnostics);
  if (diagnostics.error_count() != errors) return;
  for (const hcl::Attribute& attribute : file.body->attributes(diagnostics)) {
    given_[attribute.name] = {.origin = Origin::file,
                              .file = {file.source, file.arena, nullptr, attribute.expression},
                              .name_range = attribute.name_range};
  }
}

void RootVariables::read_assignment(const std::string& text, Diagnostics& diagnostics) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  if (equals != std::string::npos && !name.ends_with(' ')) {
    given_[name] = {Origin::flag, text.substr(equals + 1)};
    return;
  }
  diagnostics.error("malformed-var-flag"_code, "Invalid -var option")
      .because(equals == std::string::npos
                   ? "A -var option has no equals sign."
                   : fmt::format("The name {} ends with a space.", quote(name)))
      .fix("Write it as -var NAME=VALUE, with no space around the equals sign.");
}

const RootVariables::Given* RootVariables::ask(const config::Variable& variable) {
  if (!options_.ask) return nullptr;
  std::optional<std::string> answer = options_.ask(
      {"var." + variable.name, variable.description, variable.sensitive || variable.ephemeral});
  if (!answer) return nullptr;
  return &(given_[variable.name] = {Origin::prompt, *std::move(answer)});
}

std::optional<config::Input> RootVariables::find(const config::Variable& variable, Missing missing,
                                                 Diagnostics& diagnostics) {
  if (!sources_are_sound(diagnostics)) return std::nullopt;
  const auto found = given_.find(variable.name);
  const Given* given = found == given_.end() ? nullptr : &found->second;
  if (const auto input = options_.inputs.find(variable.name);
      given == nullptr && input != options_.inputs.end()) {
    // Once it is known, it comes as text, and such a variable keeps it as that.
    const bool will_be_text = !variable.parsed_as_expression && !input->second.is_wholly_known();
    return config::Input{will_be_text ? Value::unknown(Type::string()) : input->second,
                         Origin::environment};
  }
  if (given == nullptr && missing == Missing::ask && !variable.default_value) given = ask(variable);
  if (given == nullptr) return std::nullopt;
  // A state cannot hold such bytes, so every plan would find the value changed.
  if (!is_valid_utf8(given->text)) {
    diagnostics.error("variable-not-utf8"_code, "Invalid value for input variable")
        .at(variable.range)
        .because(fmt::format("The text given for var.{} is not UTF-8.", variable.name))
        .fix("Convert it to UTF-8, or give binary data as Base64.");
    return std::nullopt;
  }
  if (given->origin != Origin::file && !variable.parsed_as_expression) {
    return config::Input{Value::string(given->text), given->origin};
  }

  Diagnostics problems;
  config::Input input{.origin = given->origin};
  if (given->origin == Origin::file) {
    input.value = hcl::evaluate_constant(*given->file.expression, problems);
    input.range = hcl::range_of(*given->file.expression);
    input.source = given->file.source;
  } else {
    const std::string name = fmt::format("<value for var.{}>", variable.name);
    const hcl::File parsed =
        hcl::parse_expression(std::make_shared<SourceFile>(name, given->text), problems);
    if (!problems.has_errors()) input.value = hcl::evaluate_constant(*parsed.expression, problems);
  }
  if (!problems.has_errors()) return input;
  if (variable.sensitive || variable.ephemeral) hide_secret_source(variable, problems);
  diagnostics.append(std::move(problems));
  return std::nullopt;
}

void RootVariables::report_undeclared(const config::Module& module,
                                      Diagnostics& diagnostics) const {
  constexpr std::size_t most_warnings = 2;
  const auto remedy = [&](const std::string& name) {
    std::vector<std::string> declared;
    for (const auto& entry : module.variables) declared.push_back(entry.first);
    return did_you_mean(name, declared, "Declare it in a variable block, or stop setting it.");
  };
  std::size_t in_files = 0;
  for (const auto& [name, given] : given_) {
    if (module.variables.contains(name)) continue;
    if (given.origin == Origin::flag) {
      diagnostics.error("undeclared-variable-flag"_code, "Value for undeclared variable")
          .because(
              fmt::format("-var sets {}, which the root module does not declare.", quote(name)))
          .fix(remedy(name));
    } else if (given.origin == Origin::file && ++in_files <= most_warnings) {
      // The place goes into the prose, as a source line would show a value that may be secret.
      diagnostics.warning("undeclared-variable-value"_code, "Value for undeclared variable")
          .because(fmt::format("{} sets {}, which the root module does not declare.",
                               given.name_range.place(), quote(name)))
          .fix(remedy(name));
    }
  }
  if (in_files > most_warnings) {
    diagnostics.warning("undeclared-variable-value"_code, "Values for undeclared variables")
        .because(
            fmt::format("The variables files set {} more that the root module does not declare.",
                        in_files - most_warnings))
        .fix("Give values that several configurations share as TF_VAR_ environment variables.");
  }
}

std::optional<config::Inputs> RootVariables::collect(const config::Module& module, Missing missing,
                                                     Diagnostics& diagnostics) {
  const bool has_secrets = std::ranges::any_of(module.variables, [](const auto& entry) {
    return entry.second.sensitive || entry.second.ephemeral;
  });
  Diagnostics concealed;
  const bool sound = sources_are_sound(concealed);
  diagnostics.append(has_secrets ? concealed : *source_problems_);
  if (!sound) return std::nullopt;
  const std::size_t errors = diagnostics.error_count();
  report_undeclared(module, diagnostics);
  config::Inputs inputs;
  for (const auto& [name, variable] : module.variables) {
    if (std::optional<config::Input> input = find(variable, missing, diagnostics)) {
      inputs.emplace(name, *std::move(input));
    } else if (missing == Missing::ask && !variable.default_value && !given_.contains(name)) {
      report_missing_variable(variable, diagnostics);
    }
  }
  if (diagnostics.error_count() != errors) return std::nullopt;
  return inputs;
}

}  // namespace loam::project
