#include "render/outputs.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "render/value.h"
#include "value/json_codec.h"

namespace loam::render {
namespace {

std::string all_outputs_json(const Outputs& outputs) {
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object();
  for (const auto& [name, output] : outputs) {
    out.key(name).begin_object().key("sensitive").boolean(output.sensitive);
    if (!output.deprecated.empty()) out.key("deprecated").string(output.deprecated);
    write_type(out.key("type"), output.value.type());
    write_value(out.key("value"), output.value, output.value.type());
    out.end_object();
  }
  return out.end_object().take() + "\n";
}

std::string raw_output(const std::string& name, const Value& value, Diagnostics& diagnostics) {
  if (value.is_present() && value.type().is_primitive()) {
    return value.is(TypeKind::string) ? std::string(value.as_string()) : value_text(value);
  }
  diagnostics.error("output-not-raw"_code, "Unsupported value for raw output")
      .because(fmt::format("-raw prints a string, a number or a bool, but {} is {}.", quote(name),
                           value.is_null() ? "null" : "of type " + value.type().friendly_name()))
      .fix("Use -json, which prints any value.");
  return {};
}

void report_missing_output(const Outputs& outputs, const std::string& name,
                           Diagnostics& diagnostics) {
  std::vector<std::string> names;
  names.reserve(outputs.size());
  for (const auto& entry : outputs) names.push_back(entry.first);
  diagnostics.error("output-not-found"_code, fmt::format("Output {} not found", quote(name)))
      .because(
          "The state holds no output of this name. An output is stored by the first apply "
          "after it is declared, unless it is null.")
      .fix(did_you_mean(name, names, "Run `loam apply` if the output is new."));
}

}  // namespace

std::string outputs_text(const Outputs& outputs, const Options& options) {
  std::string out;
  for (const auto& [name, output] : outputs) {
    const bool hidden = output.sensitive && !options.show_sensitive;
    out += fmt::format("{} = {}\n", name, hidden ? "<sensitive>" : value_text(output.value));
  }
  return out;
}

std::string output_report(const Outputs& outputs, const std::string& name, OutputFormat format,
                          const Options& options, Diagnostics& diagnostics) {
  if (outputs.empty() && format != OutputFormat::json) {
    diagnostics.warning("no-outputs"_code, "No outputs found")
        .because("The state holds no outputs.")
        .fix("Declare an `output` block in the root module and run `loam apply`.");
    return {};
  }
  if (name.empty()) {
    if (format == OutputFormat::json) return all_outputs_json(outputs);
    if (format == OutputFormat::text) return outputs_text(outputs, options);
    diagnostics
        .error("output-not-raw"_code, "Raw output format is only supported for single outputs")
        .fix("Name one output, or use -json.");
    return {};
  }
  const auto found = outputs.find(name);
  if (found == outputs.end()) {
    report_missing_output(outputs, name, diagnostics);
    return {};
  }
  const Value& value = found->second.value;
  if (format == OutputFormat::raw) return raw_output(name, value, diagnostics);
  return (format == OutputFormat::json ? value_to_json(value, value.type()) : value_text(value)) +
         "\n";
}

}  // namespace loam::render
