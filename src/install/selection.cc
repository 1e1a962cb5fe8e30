#include "install/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/file.h"
#include "base/strings.h"

namespace loam::install {
namespace {

std::string describe_releases(const Offer& offer) {
  constexpr std::size_t shown = 12;
  std::vector<std::string> texts;
  texts.reserve(offer.versions.size());
  for (const Version& version : offer.versions) texts.push_back(version.text());
  if (texts.size() > shown) {
    texts.erase(texts.begin() + 1, texts.end() - shown + 2);
    texts.insert(texts.begin() + 1, "...");
  }
  return join(texts, ", ");
}

std::unique_ptr<Source> remote_source(const SourceSite& site) {
  if (site.method.kind == Method::Kind::direct) return registry_source(site);
  return site.method.kind == Method::Kind::oci_mirror ? oci_mirror_source(site)
                                                      : network_mirror_source(site);
}

}  // namespace

const Version* Offer::newest(const VersionConstraints& constraints) const {
  const auto found = std::find_if(versions.rbegin(), versions.rend(), [&](const Version& version) {
    return constraints.allows(version);
  });
  return found == versions.rend() ? nullptr : &*found;
}

Sources::Sources(const CliConfig& cli_config, const Hosts& hosts, const std::string& directory,
                 const address::Provider& provider) {
  bool held_locally = false;
  for (const Method& method : cli_config.methods) {
    if (!method.serves(provider)) continue;
    if (method.kind != Method::Kind::filesystem_mirror) {
      if (!held_locally) sources_.push_back(remote_source({provider, method, hosts}));
      continue;
    }
    const std::string root = resolve_path(directory, method.location);
    if (cli_config.implied) {
      if (file_kind(root) != FileKind::directory) continue;
      held_locally |= !find_packages(root, provider).empty();
    }
    sources_.push_back(folder_source(provider, root));
  }
}

Offer Sources::offer(std::string_view platform) const {
  Offer offer;
  for (const auto& source : sources_) {
    offer.searched.push_back(source->name());
    std::optional<Listing> listing = source->list(platform);
    if (!listing) continue;
    offer.known = true;
    offer.versions.merge(listing->versions);
    std::ranges::move(listing->notices, std::back_inserter(offer.notices));
  }
  return offer;
}

std::optional<Artifact> Sources::find(const Version& version, std::string_view platform) const {
  for (const auto& source : sources_) {
    if (auto artifact = source->find(version, platform)) return artifact;
  }
  return std::nullopt;
}

std::string describe_demands(const config::Requirement& requirement) {
  if (requirement.demands.empty()) return "a release that is no prerelease";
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
  if (offer.versions.empty()) {
    const std::string where = offer.searched.empty()
                                  ? "any source: no installation method includes it"
                                  : join(offer.searched, ", ");
    return diagnostics
        .error("provider-not-found"_code, "Failed to query available provider packages")
        .because(fmt::format("There is no package of {} {}in {}.", name,
                             offer.known ? "for this platform " : "", where))
        .fix(requirement.declared || provider.owner != "hashicorp"
                 ? fmt::format("Check its source, or unpack it into {} in a mirror.", place)
                 : fmt::format("No module gives this provider a source. If it is not HashiCorp's, "
                               "add {0} = {{ source = \"NAMESPACE/{0}\" }} to required_providers "
                               "in each module that uses it.",
                               provider.type));
  }
  const std::string wanted = locked != nullptr
                                 ? fmt::format("the locked version {}", locked->text())
                                 : describe_demands(requirement);
  return diagnostics.error("no-matching-release"_code, "Failed to resolve provider packages")
      .because(fmt::format("The sources have {} {}, but what is needed is {}.", name,
                           describe_releases(offer), wanted))
      .fix(locked != nullptr ? "Add that release to a mirror, or run loam init -upgrade."
                             : "Change the constraints, or add a release that fits to a mirror.");
}

}  // namespace loam::install
