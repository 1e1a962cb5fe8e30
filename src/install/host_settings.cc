#include "install/host_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "base/file.h"
#include "base/json.h"
#include "base/strings.h"
#include "net/discovery.h"

namespace loam::install {
namespace {

std::optional<int> parse_setting_count(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 0) return std::nullopt;
  return count;
}

/// The blocks of a kind that takes one label, which becomes their key.
const std::vector<Setting>& labelled_blocks(const Setting& setting) {
  const auto is_argument = [](const Setting& member) { return !member.text.empty(); };
  if (is_argument(setting) || std::ranges::any_of(setting.members, is_argument)) {
    throw Failure{fmt::format("{} must be a block with one label", setting.key)};
  }
  return setting.members;
}

std::string labelled_host(const Setting& block) {
  try {
    return net::canonical_host(block.key);
  } catch (const std::runtime_error& failure) {
    throw Failure{failure.what()};
  }
}

/// Settings have no types, and readers of a discovery document take numbers as text too.
void write_setting(const Setting& setting, JsonWriter& json) {
  if (setting.members.empty()) {
    json.string(setting.text);
    return;
  }
  const bool is_list = setting.members.front().key.empty();
  is_list ? json.begin_array() : json.begin_object();
  for (const Setting& member : setting.members) {
    write_setting(member, is_list ? json : json.key(member.key));
  }
  is_list ? json.end_array() : json.end_object();
}

std::string read_services(const Setting& block) {
  const Setting* services = block.find("services");
  if (services == nullptr || services->members.empty()) return "{}";
  JsonWriter json;
  write_setting(*services, json);
  return json.take();
}

void read_oci_credentials(const Setting& block, net::oci::CredentialSettings& settings) {
  const net::oci::Credentials read{block.text_of("username"), block.text_of("password"),
                                   block.text_of("access_token"), block.text_of("refresh_token"),
                                   block.text_of("docker_credentials_helper")};
  const bool forms[] = {!read.username.empty(), !read.access_token.empty(), !read.helper.empty()};
  if (std::ranges::count(forms, true) != 1 || read.username.empty() != read.password.empty() ||
      read.access_token.empty() != read.refresh_token.empty()) {
    throw Failure{
        fmt::format("oci_credentials {} needs either username and password, or access_token and "
                    "refresh_token, or docker_credentials_helper",
                    quote(block.key))};
  }
  if (!settings.by_prefix.emplace(block.key, read).second) {
    throw Failure{fmt::format("there is a second oci_credentials {}", quote(block.key))};
  }
}

void read_oci_defaults(const Setting& block, const std::string& path,
                       net::oci::CredentialSettings& settings) {
  settings.discover_ambient = block.text_of("discover_ambient_credentials") != "false";
  settings.default_helper = block.text_of("docker_credentials_helper");
  if (block.find("docker_style_config_files") == nullptr) return;
  std::vector<std::string> files = block.list_of("docker_style_config_files");
  for (std::string& file : files) file = resolve_path(parent_path(path), file);
  settings.docker_style_files = std::move(files);
}

}  // namespace

std::optional<int> read_count(const Setting& block, std::string_view name) {
  if (block.find(name) == nullptr) return std::nullopt;
  const auto count = parse_setting_count(block.text_of(name));
  if (!count) throw Failure{fmt::format("{} must be a whole number from 0 up", name)};
  return count;
}

void read_host_setting(const Setting& setting, const std::string& path, HostSettings& settings) {
  if (setting.key == "credentials") {
    for (const Setting& block : labelled_blocks(setting)) {
      settings.tokens[labelled_host(block)] = {block.text_of("token"), path};
    }
  } else if (setting.key == "credentials_helper") {
    for (const Setting& block : labelled_blocks(setting)) {
      if (settings.helper) throw Failure{"there may be only one credentials_helper block"};
      settings.helper = {block.key, block.list_of("args")};
    }
  } else if (setting.key == "host") {
    for (const Setting& block : labelled_blocks(setting)) {
      settings.services[labelled_host(block)] = read_services(block);
    }
  } else if (setting.key == "oci_credentials") {
    for (const Setting& block : labelled_blocks(setting)) {
      read_oci_credentials(block, settings.oci);
    }
  } else if (setting.key == "oci_default_credentials") {
    if (settings.has_oci_defaults)
      throw Failure{"there may be only one oci_default_credentials block"};
    settings.has_oci_defaults = true;
    read_oci_defaults(setting, path, settings.oci);
  } else if (setting.key == "registry_protocols") {
    if (const auto count = read_count(setting, "retry_count")) settings.registry_retries = count;
    if (const auto time = read_count(setting, "request_timeout_seconds")) {
      settings.registry_timeout_seconds = time;
    }
  }
}

void read_host_variables(const Environment& environment, HostSettings& settings) {
  const auto take = [&](std::string_view variable, std::optional<int>& setting) {
    if (const auto count = parse_setting_count(environment.get(variable))) setting = count;
  };
  take("TF_REGISTRY_DISCOVERY_RETRY", settings.registry_retries);
  take("TF_REGISTRY_CLIENT_TIMEOUT", settings.registry_timeout_seconds);
  take("TF_PROVIDER_DOWNLOAD_RETRY", settings.download_retries);
}

}  // namespace loam::install
