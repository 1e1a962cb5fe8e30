#include "install/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file.h"
#include "base/strings.h"

namespace loam::install {
namespace {

std::string describe_releases(const Offer& offer) {
  std::set<Version> versions;
  for (const Package& package : offer.packages) versions.insert(package.version);
  std::vector<std::string> texts;
  texts.reserve(versions.size());
  for (const Version& version : versions) texts.push_back(version.text());
  return join(texts, ", ");
}

std::string describe_remote(const Method& method, const address::Provider& provider) {
  if (method.kind == Method::Kind::direct) return "the registry " + provider.host;
  return method.kind == Method::Kind::oci_mirror ? "an oci_mirror" : "a network_mirror";
}

}  // namespace

const Package* Offer::find(const Version& version) const {
  const auto found = std::ranges::find(packages, version, &Package::version);
  return found == packages.end() ? nullptr : &*found;
}

const Package* Offer::newest(const VersionConstraints& constraints) const {
  const Package* best = nullptr;
  for (const Package& package : packages) {
    if (!constraints.allows(package.version)) continue;
    if (best == nullptr || package.version > best->version) best = &package;
  }
  return best;
}

Offer find_offer(const CliConfig& cli_config, const std::string& directory,
                 const address::Provider& provider, std::string_view platform) {
  Offer offer;
  for (const Method& method : cli_config.methods) {
    if (!method.serves(provider)) continue;
    if (method.kind != Method::Kind::filesystem_mirror) {
      if (!cli_config.implied || offer.packages.empty()) offer.remote = &method;
      continue;
    }
    const std::string root = resolve_path(directory, method.location);
    if (cli_config.implied && file_kind(root) != FileKind::directory) continue;
    offer.searched.push_back(root);
    std::ranges::move(find_packages(root, provider, platform), std::back_inserter(offer.packages));
  }
  return offer;
}

std::string describe_demands(const config::Requirement& requirement) {
  std::vector<std::string> parts;
  parts.reserve(requirement.demands.size());
  for (const auto& [constraint, range] : requirement.demands) {
    parts.push_back(fmt::format("{} at {}", quote(constraint), range.place()));
  }
  return join(parts, ", ");
}

Diagnostic& report_unavailable(const address::Provider& provider,
                               const config::Requirement& requirement, const Version* locked,
                               const Offer& offer, Diagnostics& diagnostics) {
  const std::string name = provider.short_text();
  const std::string place = fmt::format("{}/{}/PLATFORM/", provider.text(),
                                        locked != nullptr ? locked->text() : "VERSION");
  if (offer.remote != nullptr) {
    return diagnostics.error("remote-provider-source"_code, "Unsupported provider source")
        .because(fmt::format("{} would have to come from {}, and Loam installs only from folders.",
                             name, describe_remote(*offer.remote, provider)))
        .fix(fmt::format("Fill a folder with \"tofu providers mirror DIR\", or unpack the provider "
                         "into DIR/{} there. Then give DIR to -plugin-dir, or to a "
                         "filesystem_mirror in the CLI configuration.",
                         place));
  }
  if (offer.packages.empty()) {
    const std::string where = offer.searched.empty()
                                  ? "any folder: no installation method includes it"
                                  : join(offer.searched, ", ");
    return diagnostics
        .error("provider-not-found"_code, "Failed to query available provider packages")
        .because(fmt::format("There is no package of {} in {}.", name, where))
        .fix(requirement.declared || provider.owner != "hashicorp"
                 ? fmt::format("Check its source, or unpack it into {} in a mirror.", place)
                 : fmt::format("No module gives this provider a source. If it is not HashiCorp's, "
                               "add {0} = {{ source = \"NAMESPACE/{0}\" }} to required_providers "
                               "in each module that uses it.",
                               provider.type));
  }
  const std::string wanted = locked != nullptr
                                 ? fmt::format("the locked version {}", locked->text())
                             : requirement.demands.empty() ? "a release that is no prerelease"
                                                           : describe_demands(requirement);
  return diagnostics.error("no-matching-release"_code, "Failed to resolve provider packages")
      .because(fmt::format("The mirrors have {} {}, but what is needed is {}.", name,
                           describe_releases(offer), wanted))
      .fix(locked != nullptr ? "Add that release to a mirror, or run loam init -upgrade."
                             : "Change the constraints, or add a release that fits to a mirror.");
}

}  // namespace loam::install
