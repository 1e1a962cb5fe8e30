#include "server/service/admission.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/semver.h"
#include "base/strings.h"
#include "base/version.h"
#include "server/model/names.h"
#include "server/model/redaction.h"
#include "server/model/refusal.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"

namespace loam::server {
namespace {

[[noreturn]] void refuse_setting(const std::string& message) {
  throw Refusal(Refusal::Code::invalid_argument, message);
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
}

/// Letters, digits, underscores and those of `also`, with no digit first.
bool is_plain_name(std::string_view name, std::string_view also) {
  const auto is_digit = [](char each) { return each >= '0' && each <= '9'; };
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, [&](char each) {
    return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || is_digit(each) ||
           each == '_' || also.find(each) != std::string_view::npos;
  });
}

void check_inner_path(std::string_view path, std::string_view field) {
  const std::string clean = clean_path(path);
  if (clean.starts_with('/') || clean == ".." || clean.starts_with("../") ||
      has_control_character(path)) {
    refuse_setting(
        fmt::format("{} is {}, which is not inside the source. Give a path from its top "
                    "folder.",
                    field, quote(path)));
  }
}

/// Lets through only addresses in which Git sees the same host and path as `repository_key` does.
/// The messages quote nothing, as the address may hold a password.
void check_repository_address(std::string_view address) {
  const std::size_t marker = address.find("://");
  const bool url = marker != std::string_view::npos;
  const std::string_view scheme = url ? address.substr(0, marker) : "";
  const std::string_view rest = url ? address.substr(marker + 3) : address;
  const std::string_view authority = rest.substr(0, rest.find_first_of(url ? "/" : "/:"));
  const bool local = rest.starts_with('/') && (!url || scheme == "file");
  const bool web = scheme == "https" || scheme == "http";

  const std::size_t at = authority.rfind('@');
  if (at != std::string_view::npos && (web || authority.find(':') < at)) {
    refuse_setting(
        "gitSource.repo holds credentials, which every viewer would see. Remove them, "
        "and give them to the workers.");
  }
  const bool remote = !authority.empty() && !authority.starts_with('-') &&
                      (url ? web || scheme == "ssh" || scheme == "git"
                           : rest.substr(authority.size()).starts_with(':'));
  const bool odd = has_control_character(address) || address.find("..") != std::string::npos ||
                   address.find("::") != std::string::npos ||
                   rest.find_first_of(local ? "%" : "%?#[\\ ") != std::string_view::npos;
  if (odd || !(local || remote)) {
    refuse_setting(
        "gitSource.repo is not the plain address of a repository. Write it as "
        "https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH or an absolute path.");
  }
}

void check_git_source(const Policy& policy, const GitSource& source) {
  check_repository_address(source.repo);
  if (!policy.allows(source.repo)) {
    throw Refusal(Refusal::Code::permission_denied,
                  fmt::format("The repository {} is not allowed, and a plan would run its code. If "
                              "you trust it, start the server with -allow-repository {}.",
                              source.repo, repository_key(source.repo)));
  }
  check_inner_path(source.directory, "gitSource.directory");
  if (source.ref.starts_with('-') || source.ref.starts_with('+') ||
      has_control_character(source.ref) ||
      source.ref.find_first_of(" ~^:?*[\\") != std::string::npos) {
    refuse_setting(
        fmt::format("gitSource.ref is {}. Name a branch, a tag or a commit.", quote(source.ref)));
  }
}

void keep_upload(Transaction& tx, const std::string& owner, const UploadSource& source,
                 const std::string& lender) {
  check_inner_path(source.directory, "uploadSource.directory");
  const BlobKey kept{owner, Blob::source, source.upload};
  if (std::ranges::binary_search(blob_parts(tx, owner, Blob::source), source.upload)) return;
  std::optional<std::string> archive = find_blob(tx, {source.upload, Blob::source});
  if (!archive) archive = find_blob(tx, {lender, Blob::source, source.upload});
  if (!archive) {
    throw Refusal(Refusal::Code::not_found,
                  fmt::format("There is no upload {}; an unused one is kept for a day. Upload the "
                              "folder again.",
                              quote(source.upload)));
  }
  put_blob(tx, kept, *archive);
}

void check_variable_name(const std::string& name) {
  if (!is_plain_name(name, "-")) {
    refuse_setting(
        fmt::format("{} is not the name of a variable. Use letters, digits, underscores "
                    "and hyphens.",
                    quote(name)));
  }
}

void admit_inputs(Transaction& tx, const std::string& owner, Blueprint& blueprint) {
  for (const auto& [name, value] : blueprint.input_values) {
    check_variable_name(name);
    if (value.input_value.text.empty()) {
      refuse_setting(
          fmt::format(R"(The input {} has no value. Write it as {{"inputValue": …}}.)", name));
    }
  }
  for (auto& [name, value] : blueprint.external_values) {
    check_variable_name(name);
    DeploymentSource& source = value.deployment_source;
    if (blueprint.input_values.contains(name)) {
      refuse_setting(
          fmt::format("{} is in both inputValues and externalValues. Remove one.", name));
    }
    if (source.deployment.empty() || source.output_name.empty()) {
      refuse_setting(fmt::format(
          "The external value {} needs a deploymentSource with deployment and outputName.", name));
    }
    source.deployment =
        require<Deployment>(tx, deployment_name(location_of(owner), source.deployment)).name;
  }
}

void check_environment(const TextMap& environment) {
  for (const auto& [name, value] : environment) {
    if (!is_plain_name(name, "-.") || value.find('\0') != std::string::npos) {
      refuse_setting(
          fmt::format("The environment variable {} has an invalid name, or a null byte "
                      "in its value.",
                      quote(name.substr(0, name.find('=')))));
    }
    if (value == hidden_value) {
      refuse_setting(
          fmt::format("The environment variable {} has the value {}, which only stands "
                      "for one that is set. Give its real value.",
                      name, hidden_value));
    }
  }
}

void check_labels(const TextMap& labels) {
  constexpr std::size_t most = 64;
  constexpr std::size_t longest = 63;
  if (labels.size() > most) refuse_setting(fmt::format("There may be {} labels at most.", most));
  for (const auto& [name, value] : labels) {
    if (!is_plain_name(name, "-") || name.size() > longest || value.size() > longest ||
        has_control_character(value)) {
      refuse_setting(
          fmt::format("The label {} is not valid. Use letters, digits, underscores and "
                      "hyphens in its name, and {} bytes at most for name and value.",
                      quote(name), longest));
    }
  }
}

void check_version_constraint(const std::string& text) {
  const Expected<VersionConstraints> constraints =
      VersionConstraints::parse(text, VersionConstraints::Dialect::engine);
  if (!constraints) {
    refuse_setting(
        fmt::format("tfVersionConstraint is not valid: {}", constraints.error().message));
  }
  if (!constraints->allows(*Version::parse(compatible_version))) {
    refuse_setting(
        fmt::format("tfVersionConstraint is {}, and this server behaves as version {}. "
                    "Allow that version, or leave the constraint out.",
                    quote(text), compatible_version));
  }
}

}  // namespace

void check_location(const std::string& location) {
  const std::vector<std::string_view> parts = split(location, '/');
  if (parts.size() != 4 || parts[0] != "projects" || parts[2] != "locations") {
    refuse_setting(fmt::format("{} is not of the form projects/P/locations/L.", quote(location)));
  }
  check_id(parts[1], "project");
  check_id(parts[3], "location");
}

std::string deployment_name(const std::string& location, const std::string& given) {
  std::string name = location + "/deployments/" + id_of(given);
  if (given != name && given != id_of(given)) {
    refuse_setting(
        fmt::format("{} is not a deployment of {}. Name one of the same project and "
                    "location.",
                    quote(given), location));
  }
  return name;
}

void admit_settings(const Call& call, const std::string& owner, Settings& settings,
                    const std::string& lender) {
  Blueprint& blueprint = settings.terraform_blueprint;
  if (blueprint.git_source.has_value() == blueprint.upload_source.has_value()) {
    refuse_setting("terraformBlueprint needs one source: either gitSource or uploadSource.");
  }
  if (blueprint.git_source) check_git_source(call.policy, *blueprint.git_source);
  if (blueprint.upload_source) keep_upload(call.tx, owner, *blueprint.upload_source, lender);
  admit_inputs(call.tx, owner, blueprint);
  check_environment(settings.environment);
  check_labels(settings.labels);
  check_version_constraint(settings.tf_version_constraint);
  if (!settings.worker_pool.empty()) check_id(settings.worker_pool, "worker pool");
}

void admit_deployment(const Call& call, Deployment& deployment, const std::string& lender) {
  admit_settings(call, deployment.name, deployment, lender);
  for (const std::string& path : deployment.watch_paths) check_inner_path(path, "watchPaths");
  if (deployment.drift_check_interval.count() < 0 ||
      deployment.drift_check_interval > std::chrono::days(366)) {
    refuse_setting("driftCheckInterval must be between a second and a year, or 0s for no checks.");
  }
}

}  // namespace loam::server
