#include "codegen/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/paths.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "base/unicode.h"
#include "codegen/language.h"
#include "hcl/parse.h"

namespace loam::codegen {
namespace {

constexpr std::int64_t settings_version = 1;

Diagnostic& report_setting(const Range& range, Diagnostics& diagnostics) {
  return diagnostics.error("invalid-loam-setting"_code, "Invalid setting").at(range);
}

bool is_setting_text(const Value& value) {
  return value.is(TypeKind::string) && value.is_present() && !value.as_string().empty();
}

std::string setting_text(const hcl::Content& content, std::string_view name,
                         Diagnostics& diagnostics) {
  const hcl::Attribute* attribute = content.find(name);
  if (attribute == nullptr) return {};
  const Value value = hcl::evaluate_constant(*attribute->expression, diagnostics);
  if (is_setting_text(value)) return std::string(value.as_string());
  if (value.is_known()) {
    report_setting(attribute->range, diagnostics)
        .because(fmt::format("{} takes a string that is not empty.", name));
  }
  return {};
}

std::vector<std::string> setting_texts(const hcl::Content& content, std::string_view name,
                                       Diagnostics& diagnostics) {
  const hcl::Attribute* attribute = content.find(name);
  if (attribute == nullptr) return {};
  const Value value = hcl::evaluate_constant(*attribute->expression, diagnostics);
  std::vector<std::string> texts;
  if (value.type().is_sequence() && value.size() > 0 &&
      std::ranges::all_of(value.elements(), is_setting_text)) {
    for (const Value& item : value.elements()) texts.emplace_back(item.as_string());
  } else if (value.is_wholly_known()) {
    report_setting(attribute->range, diagnostics)
        .because(fmt::format("{} takes a list of one or more strings.", name))
        .fix(fmt::format(R"(Write it as {} = ["first", "second"].)", name));
  }
  return texts;
}

/// Read before the rest, which another version may spell differently.
bool has_known_version(const hcl::Content& content, Diagnostics& diagnostics) {
  const hcl::Attribute* attribute = content.find("version");
  if (attribute == nullptr) return true;
  if (hcl::range_of(*attribute->expression).text() == std::to_string(settings_version)) return true;
  diagnostics.error("loam-settings-version"_code, "Unsupported version of loam.hcl")
      .at(attribute->range)
      .because(fmt::format("This release of Loam reads version {}.", settings_version))
      .fix("Use the release of Loam that the file was written for.");
  return false;
}

void read_program_block(const hcl::Block& block, Settings& settings, Diagnostics& diagnostics) {
  if (settings.command_range) {
    report_setting(block.header, diagnostics)
        .because(fmt::format("A root module has one program, and {} names it already.",
                             settings.command_range.place()));
    return;
  }
  const hcl::Content content = block.body->content({{{"command", true}}}, diagnostics);
  settings.command = setting_texts(content, "command", diagnostics);
  if (!settings.command.empty()) settings.command_range = content.find("command")->range;
}

SdkSettings read_sdk_block(const hcl::Block& block, Diagnostics& diagnostics) {
  const hcl::Content content =
      block.body->content({{{"directory"}, {"only"}}, {{"module", {"name"}}}}, diagnostics);
  SdkSettings sdk{.language = block.labels[0],
                  .directory = setting_text(content, "directory", diagnostics),
                  .only = setting_texts(content, "only", diagnostics),
                  .range = block.header};
  if (sdk.directory.empty()) sdk.directory = default_sdk_directory;
  for (const hcl::Block& inner : content.blocks) {
    const hcl::Content call = inner.body->content({{{"source", true}, {"version"}}}, diagnostics);
    sdk.modules.push_back({inner.labels[0], setting_text(call, "source", diagnostics),
                           setting_text(call, "version", diagnostics)});
  }
  return sdk;
}

void add_sdk(SdkSettings sdk, Settings& settings, Diagnostics& diagnostics) {
  for (const SdkSettings& earlier : settings.sdks) {
    if (!is_within(sdk.directory, earlier.directory) &&
        !is_within(earlier.directory, sdk.directory)) {
      continue;
    }
    report_setting(sdk.range, diagnostics)
        .because(fmt::format("The SDK at {} uses the folder {} already.", earlier.range.place(),
                             quote(earlier.directory)))
        .fix("Give each SDK a directory of its own.");
  }
  settings.sdks.push_back(std::move(sdk));
}

}  // namespace

bool normalize_sdk(SdkSettings& sdk, const std::string& root, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  if (find_language(sdk.language) == nullptr) {
    diagnostics.error("unknown-sdk-language"_code, "Unsupported language")
        .at(sdk.range)
        .because(fmt::format("Loam generates no SDK for {}.", quote(sdk.language)))
        .fix("Name python, typescript or go.");
  }
  const std::string folder = resolve_path(root, sdk.directory);
  sdk.directory = relative_path(root, folder);
  if (is_within(folder, root)) {
    report_setting(sdk.range, diagnostics)
        .because(fmt::format("The SDK's folder {} holds the root module.", quote(sdk.directory)))
        .fix("Give the SDK a folder of its own, such as \"sdk\".");
  }
  std::ranges::sort(sdk.modules, {}, &ModuleSource::name);
  for (std::size_t i = 0; i < sdk.modules.size(); ++i) {
    const std::string& name = sdk.modules[i].name;
    if (is_identifier(name) && (i == 0 || name != sdk.modules[i - 1].name)) continue;
    report_setting(sdk.range, diagnostics)
        .because(fmt::format("{} cannot name a module of the SDK.", quote(name)))
        .fix("Give each module its own name, of letters, digits, underscores and dashes.");
  }
  return diagnostics.error_count() == errors;
}

std::optional<Settings> load_settings(const std::string& directory, Diagnostics& diagnostics) {
  const std::string path = resolve_path(directory, settings_file);
  if (file_kind(path) == FileKind::missing) return Settings{};

  const std::size_t errors = diagnostics.error_count();
  Settings settings{.source = read_source(path, std::string(settings_file), diagnostics)};
  if (!settings.source) return std::nullopt;
  const hcl::File file = hcl::parse_native(settings.source, diagnostics);
  if (diagnostics.error_count() != errors) return std::nullopt;
  const hcl::Content head = file.body->partial_content({{{"version"}}}, diagnostics);
  if (!has_known_version(head, diagnostics)) return std::nullopt;

  const hcl::Content content =
      head.rest->content({{}, {{"program"}, {"sdk", {"language"}}}}, diagnostics);
  for (const hcl::Block& block : content.blocks) {
    if (block.type == "program") {
      read_program_block(block, settings, diagnostics);
    } else if (SdkSettings sdk = read_sdk_block(block, diagnostics);
               normalize_sdk(sdk, directory, diagnostics)) {
      add_sdk(std::move(sdk), settings, diagnostics);
    }
  }
  if (diagnostics.error_count() != errors) return std::nullopt;
  return settings;
}

}  // namespace loam::codegen
