#include "server/client/setting_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/file.h"
#include "base/strings.h"
#include "hcl/parse.h"
#include "value/json_codec.h"

namespace loam::server::client {

std::map<std::string, InputValue> read_inputs_file(const std::string& path,
                                                   Diagnostics& diagnostics) {
  Diagnostics problems;
  const SourcePtr source = std::make_shared<SourceFile>(path, read_file(path));
  const hcl::File file = hcl::parse_file(source, problems);
  std::map<std::string, InputValue> inputs;
  for (const hcl::Attribute& attribute : file.body->attributes(problems)) {
    if (problems.has_errors()) break;
    const Value value = hcl::evaluate_constant(*attribute.expression, problems);
    inputs[attribute.name].input_value.text = value_to_json(value, value.type());
  }
  for (const Diagnostic& problem : problems) {
    if (!problem.is_error()) continue;
    const auto before = std::string_view(source->text()).substr(0, problem.range.begin);
    diagnostics.error("invalid-inputs-file"_code, "Invalid file of inputs")
        .because(fmt::format("{}, line {}: {}.", path, std::ranges::count(before, '\n') + 1,
                             problem.summary))
        .fix("Write it as a .tfvars file: NAME = VALUE, with constant values.");
  }
  return inputs;
}

bool is_variable_name(std::string_view name) {
  constexpr std::string_view allowed =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-";
  return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos;
}

TextMap read_environment_file(const std::string& path, Diagnostics& diagnostics) {
  constexpr std::string_view keyword = "export ";
  const std::string text = read_file(path);
  TextMap variables;
  std::size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with(keyword)) line = trim(line.substr(keyword.size()));
    const std::string_view name = line.substr(0, line.find('='));
    const std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
    const bool quoted = value.starts_with('"') || value.starts_with('\'');
    if (name.size() == line.size() || !is_variable_name(name) ||
        (quoted && (value.size() < 2 || value.back() != value.front()))) {
      diagnostics.error("invalid-environment-file"_code, "Invalid file of environment variables")
          .because(fmt::format("{}, line {} is not NAME=VALUE.", path, number))
          .fix("For a value of several lines, export it and give its name to -env.");
      break;
    }
    variables[std::string(name)] = quoted ? value.substr(1, value.size() - 2) : value;
  }
  return variables;
}

}  // namespace loam::server::client
