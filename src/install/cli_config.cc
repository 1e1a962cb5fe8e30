#include "install/cli_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "install/identity.h"
#include "install/settings_syntax.h"

namespace loam::install {
namespace {

/// A folder that an XDG variable names, or else the usual one. Empty if there is no home.
std::string user_folder(const Environment& environment, std::string_view variable,
                        std::string_view in_home) {
  std::string chosen = environment.get(variable);
  if (chosen.starts_with('/')) return chosen;
  const std::string home = environment.get("HOME");
  return home.starts_with('/') ? resolve_path(home, in_home) : "";
}

std::string first_existing(std::initializer_list<std::string> paths) {
  for (const std::string& path : paths) {
    if (file_kind(path) != FileKind::missing) return path;
  }
  return {};
}

/// The folder of further files, such as the credentials. Empty if there is no home.
std::string settings_folder(const Environment& environment) {
  const std::string home = environment.get("HOME");
  if (!home.starts_with('/')) return {};
  const std::string usual = home + "/.terraform.d";
  const std::string xdg = user_folder(environment, "XDG_CONFIG_HOME", ".config") + "/opentofu";
  std::string existing = first_existing({usual, xdg});
  if (!existing.empty()) return existing;
  return environment.get("XDG_CONFIG_HOME").empty() ? usual : xdg;
}

std::vector<std::string> cli_config_files(const Environment& environment,
                                          const std::string& start_directory,
                                          Diagnostics& diagnostics) {
  for (const std::string_view variable : {"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"}) {
    if (environment.get(variable).empty()) continue;
    const std::string path = resolve_path(start_directory, environment.get(variable));
    if (file_kind(path) != FileKind::missing) return {path};
    diagnostics.warning("cli-config-missing"_code, "Unable to open CLI configuration file")
        .because(fmt::format("{} names {}, which does not exist.", variable, path))
        .fix("Correct the variable, or unset it.");
    return {};
  }
  const std::string home = environment.get("HOME");
  if (!home.starts_with('/')) return {};
  const std::string xdg = user_folder(environment, "XDG_CONFIG_HOME", ".config") + "/opentofu";
  std::vector<std::string> files;
  std::string main = first_existing({home + "/.tofurc", home + "/.terraformrc", xdg + "/tofurc"});
  if (!main.empty()) files.push_back(std::move(main));
  const std::string folder = settings_folder(environment);
  if (file_kind(folder) != FileKind::directory) return files;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    if (entry.name.ends_with(".tfrc") || entry.name.ends_with(".tfrc.json")) {
      files.push_back(resolve_path(folder, entry.name));
    }
  }
  return files;
}

/// The user's and the system's folders for providers and credentials helpers.
std::vector<std::string> plugin_folders(const Environment& environment) {
  std::vector<std::string> found;
  if (const std::string home = environment.get("HOME"); home.starts_with('/')) {
    found.push_back(home + "/.terraform.d/plugins");
  }
  std::string shared = environment.get("XDG_DATA_DIRS");
  if (shared.empty()) shared = "/usr/local/share:/usr/share";
  const std::string folders =
      user_folder(environment, "XDG_DATA_HOME", ".local/share") + ":" + shared;
  for (const std::string_view folder : split(folders, ':')) {
    if (!folder.starts_with('/')) continue;
    found.push_back(resolve_path(folder, "opentofu/plugins"));
    found.push_back(resolve_path(folder, "terraform/plugins"));
  }
  return found;
}

std::vector<Method> implied_methods(const std::vector<std::string>& folders) {
  std::vector<Method> methods{{.location = "terraform.d/plugins"}};
  for (const std::string& folder : folders) methods.push_back({.location = folder});
  methods.push_back({.kind = Method::Kind::direct});
  return methods;
}

/// Replaces `$NAME` and `${NAME}`.
std::string expand_variables(std::string_view text, const Environment& environment) {
  const auto is_name_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::string result;
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    const bool braced = text.starts_with('{');
    if (braced) text.remove_prefix(1);
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_name_part));
    result += name.empty() ? "$" : environment.get(name);
    text.remove_prefix(name.size());
    if (braced && text.starts_with('}')) text.remove_prefix(1);
  }
  return result.append(text);
}

// The readers below throw `Failure`.

/// A source without a host means the same provider in either default registry.
std::vector<address::Provider> expand_pattern(const std::string& written) {
  const std::string pattern = ascii_lower(written);
  const auto parts = split(pattern, '/');
  if (parts.size() < 2 || parts.size() > 3 || std::ranges::count(parts, std::string_view()) != 0) {
    throw Failure{fmt::format("{} does not have the form [HOST/]NAMESPACE/TYPE", quote(written))};
  }
  const std::string owner(parts[parts.size() - 2]);
  const std::string type(parts.back());
  if (parts.size() == 3) return {{std::string(parts[0]), owner, type}};
  return {{std::string(address::default_registry), owner, type},
          {std::string(terraform_registry), owner, type}};
}

std::vector<address::Provider> read_patterns(const std::vector<std::string>& list) {
  std::vector<address::Provider> patterns;
  for (const std::string& item : list) {
    std::ranges::move(expand_pattern(item), std::back_inserter(patterns));
  }
  return patterns;
}

Method read_method(const Setting& block) {
  struct Form {
    std::string_view name;
    Method::Kind kind;
    std::string_view location;
  };
  static constexpr Form forms[] = {{"filesystem_mirror", Method::Kind::filesystem_mirror, "path"},
                                   {"network_mirror", Method::Kind::network_mirror, "url"},
                                   {"oci_mirror", Method::Kind::oci_mirror, "repository_template"},
                                   {"direct", Method::Kind::direct}};
  const Form* form = std::ranges::find(forms, block.key, &Form::name);
  if (form == std::end(forms)) {
    throw Failure{fmt::format("provider_installation has no method {}", quote(block.key))};
  }
  std::string location = block.text_of(form->location);
  if (!form->location.empty() && location.empty()) {
    throw Failure{fmt::format("{} needs the argument {}", form->name, form->location)};
  }
  return {form->kind, std::move(location), read_patterns(block.list_of("include")),
          read_patterns(block.list_of("exclude")), read_count(block, "download_retry_count")};
}

void read_installation(const Setting& block, CliConfig& config) {
  if (!config.implied) throw Failure{"there may be only one provider_installation block"};
  config.implied = false;
  for (const Setting& method : block.members) {
    if (method.key != "dev_overrides") {
      config.methods.push_back(read_method(method));
      continue;
    }
    for (const Setting& entry : method.members) {
      for (const address::Provider& provider : expand_pattern(entry.key)) {
        config.dev_overrides[provider] = entry.text;
      }
    }
  }
}

void read_cli_settings(const Setting& root, const Environment& environment, CliConfig& config) {
  for (const Setting& setting : root.members) {
    if (setting.key == "provider_installation") {
      read_installation(setting, config);
    } else if (setting.key == "plugin_cache_dir" && config.plugin_cache_directory.empty()) {
      config.plugin_cache_directory = expand_variables(setting.text, environment);
    } else if (setting.key == "plugin_cache_may_break_dependency_lock_file") {
      config.plugin_cache_may_break_lock_file |= setting.text == "true";
    }
  }
}

/// Other engines and other releases share the file, so a name that Loam does not know is no error.
/// But a slip in one of these would quietly take providers from somewhere else.
void warn_of_slips(const Setting& root, const std::string& path, Diagnostics& diagnostics) {
  const auto check = [&](const Setting& block, const std::vector<std::string>& known) {
    for (const Setting& member : block.members) {
      const std::string meant = closest_name(member.key, known);
      if (meant.empty() || meant == member.key) continue;
      diagnostics.warning("cli-setting-misspelled"_code, "Unknown setting in CLI configuration")
          .because(fmt::format("In {}, {} has no effect.", path, quote(member.key)))
          .fix(did_you_mean(member.key, known));
    }
  };
  check(root, {"provider_installation", "plugin_cache_dir", "credentials", "credentials_helper",
               "oci_credentials", "oci_default_credentials", "registry_protocols"});
  if (const Setting* installation = root.find("provider_installation")) {
    for (const Setting& method : installation->members) {
      check(method, {"include", "exclude", "download_retry_count"});
    }
  }
}

}  // namespace

bool Method::serves(const address::Provider& provider) const {
  const auto matches = [&](const address::Provider& pattern) {
    return (pattern.host == "*" || pattern.host == provider.host) &&
           (pattern.owner == "*" || pattern.owner == provider.owner) &&
           (pattern.type == "*" || pattern.type == provider.type);
  };
  return (include.empty() || std::ranges::any_of(include, matches)) &&
         std::ranges::none_of(exclude, matches);
}

std::string cache_directory(const Environment& environment) {
  const std::string caches = user_folder(environment, "XDG_CACHE_HOME", ".cache");
  return caches.empty() ? "" : caches + "/loam";
}

CliConfig load_cli_config(const Environment& environment, const std::string& start_directory,
                          Diagnostics& diagnostics) {
  const std::string may_break = environment.get("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE");
  CliConfig config{.implied = true,
                   .plugin_cache_directory = environment.get("TF_PLUGIN_CACHE_DIR"),
                   .plugin_cache_may_break_lock_file = !may_break.empty() && may_break != "0",
                   .use_package_store = environment.get("LOAM_PACKAGE_STORE") != "off",
                   .cache_directory = cache_directory(environment)};
  for (const std::string& path : cli_config_files(environment, start_directory, diagnostics)) {
    const SourcePtr source = read_source(path, path, diagnostics);
    if (!source) continue;
    try {
      const auto root = parse_settings(source->text());
      if (!root) throw Failure(root.error());
      read_cli_settings(*root, environment, config);
      for (const Setting& setting : root->members) read_host_setting(setting, path, config.hosts);
      warn_of_slips(*root, path, diagnostics);
    } catch (const Failure& failure) {
      diagnostics.error("invalid-cli-config"_code, "Invalid CLI configuration")
          .because(fmt::format("In {}, {}.", path, failure.message))
          .fix("Correct the file, or name another in TF_CLI_CONFIG_FILE.");
    }
  }
  read_host_variables(environment, config.hosts);
  config.hosts.helper_folders = plugin_folders(environment);
  if (const std::string folder = settings_folder(environment); !folder.empty()) {
    config.hosts.credentials_file = folder + "/credentials.tfrc.json";
  }
  if (config.implied) config.methods = implied_methods(config.hosts.helper_folders);
  return config;
}

}  // namespace loam::install
