#include "upgrade/providers/choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "install/selection.h"
#include "install/source_problems.h"
#include "project/providers.h"
#include "upgrade/diff/releases.h"
#include "upgrade/providers/constraints.h"

namespace loam::upgrade {
namespace {

/// Chooses the release of one provider.
class Chooser {
 public:
  Chooser(Root& root, const address::Provider& provider, install::Offer offer,
          const UpgradeOptions& options, Diagnostics& diagnostics)
      : root_(root),
        provider_(provider),
        demands_(root.demands.at(provider)),
        offer_(std::move(offer)),
        options_(options),
        diagnostics_(diagnostics) {}

  std::string run() {
    if (!find_current() || !(options_.to ? check_wanted(*options_.to) : find_newest())) return {};
    std::string text = fmt::format("{} {}", provider_.short_text(), current_.version.text());
    if (chosen_ == current_.version) {
      text += " stays";
    } else {
      text += " -> " + chosen_.text();
      root_.moves[provider_] = {current_, chosen_};
    }
    const Version* newest = offer_.newest({});
    if (!options_.to && newest != nullptr && *newest > chosen_) {
      text += fmt::format(" ({} {})", newest->text(), obstacle(*newest));
    }
    return text + "\n";
  }

 private:
  /// The locked release, else the one that `init` would install.
  bool find_current() {
    const lockfile::Locks& locks = *root_.loaded().locks(diagnostics_);
    if (const auto lock = locks.find(provider_); lock != locks.end()) {
      current_ = lock->second;
      return true;
    }
    const config::Requirement requirement = root_.loaded().requirements().at(provider_);
    const auto& hints = root_.state().provider_versions;
    const auto last = Version::parse(hints.contains(provider_) ? hints.at(provider_) : "");
    const Version* release =
        last && offer_.versions.contains(*last) ? &*last : offer_.newest(requirement.constraints);
    if (release == nullptr) {
      install::report_unavailable(provider_, requirement, nullptr, offer_, diagnostics_);
      return false;
    }
    current_.version = *release;
    return true;
  }

  /// The first that keeps a release out, even once it is rewritten. Null if there is none.
  [[nodiscard]] const Demand* objection(const Version& version) const {
    const bool lifts = options_.major || options_.to.has_value();
    const auto found = std::ranges::find_if(demands_, [&](const Demand& demand) {
      const VersionConstraints written = *VersionConstraints::parse(demand.constraint);
      return !written.allows(version) &&
             (demand.path.empty() || !firm_part(demand.constraint, lifts).allows(version));
    });
    return found == demands_.end() ? nullptr : &*found;
  }

  /// Why a release cannot be taken, as the rest of a sentence about it. Empty if it can.
  [[nodiscard]] std::string obstacle(const Version& version) const {
    if (version < current_.version) return "is older than " + current_.version.text();
    if (const Demand* demand = objection(version)) {
      return fmt::format("is ruled out by {} at {}{}", quote(demand->constraint),
                         demand->range.place(),
                         demand->path.empty() ? ", in a fetched module" : "");
    }
    if (!options_.major && version.numbers[0] != current_.version.numbers[0]) {
      return "is a new major version, and needs -major";
    }
    const bool is_named = root_.loaded().requirements().at(provider_).constraints.allows(version);
    return version.prerelease.empty() || is_named
               ? ""
               : "is a prerelease, which the constraints must name exactly";
  }

  bool find_newest() {
    for (const Version& version : std::views::reverse(offer_.versions)) {
      chosen_ = version;
      if (obstacle(chosen_).empty()) return true;
    }
    chosen_ = current_.version;
    if (!offer_.versions.empty() && objection(chosen_) == nullptr) return true;
    const Version* newest = offer_.newest({});
    if (newest == nullptr) return report_not_offered("any release");
    return refuse(std::max(*newest, chosen_), "No release can be taken. The newest, ");
  }

  bool check_wanted(const Version& wanted) {
    chosen_ = wanted;
    if (!offer_.versions.contains(wanted)) return report_not_offered(wanted.text());
    return obstacle(wanted).empty() || refuse(wanted, "");
  }

  bool refuse(const Version& version, std::string_view opening) {
    const Demand* demand = version < current_.version ? nullptr : objection(version);
    diagnostics_.error("upgrade-unsatisfiable"_code, "Cannot upgrade " + provider_.short_text())
        .at(demand != nullptr ? demand->range : Range())
        .because(fmt::format("{}{}{} {}.", opening, version.text(), opening.empty() ? "" : ",",
                             obstacle(version)))
        .fix(demand == nullptr      ? "Choose another release with -to, or allow this one."
             : demand->path.empty() ? "Move to a release of that module which allows it."
                                    : "Change that constraint: an upgrade keeps lower bounds and "
                                      "exclusions.");
    return false;
  }

  bool report_not_offered(const std::string& wanted) {
    const Version* newest = offer_.newest({});
    diagnostics_.error("upgrade-not-offered"_code, "Cannot upgrade " + provider_.short_text())
        .because(fmt::format(
            "No source has {} for this platform. Loam looked in {}.{}", wanted,
            offer_.searched.empty() ? "none, as none includes it" : join(offer_.searched, ", "),
            newest == nullptr ? "" : fmt::format(" The newest release is {}.", newest->text())))
        .fix("Choose a release that there is, or add this one to a mirror.");
    return false;
  }

  Root& root_;
  const address::Provider& provider_;
  const std::vector<Demand>& demands_;
  const install::Offer offer_;
  const UpgradeOptions& options_;
  Diagnostics& diagnostics_;
  lockfile::Entry current_;
  Version chosen_;
};

}  // namespace

std::string choose_releases(Root& root, const std::string& name, const UpgradeOptions& options,
                            Diagnostics& diagnostics) {
  project::Project& project = root.loaded();
  const std::optional<install::CliConfig> sources = provider_sources(project, diagnostics);
  const auto unmanaged = project::unmanaged_providers(options.project.environment, diagnostics);
  const auto named = name.empty()
                         ? std::nullopt
                         : provider_meant(name, *project.config(nullptr, diagnostics), diagnostics);
  if (project.locks(diagnostics) == nullptr || diagnostics.has_errors()) return {};
  std::string text;
  for (const auto& [provider, demands] : root.demands) {
    if (named && provider != *named) continue;
    if (sources->dev_overrides.contains(provider) || unmanaged.contains(provider)) {
      text +=
          fmt::format("{} stays (a development build stands in for it)\n", provider.short_text());
      continue;
    }
    install::Offer offer;
    try {
      offer = install::Sources(*sources, *project.hosts(diagnostics), project.layout().directory,
                               provider)
                  .offer(install::this_platform);
    } catch (const std::exception&) {
      install::report_source_problem(provider, "Failed to query available provider packages",
                                     diagnostics);
      continue;
    }
    text += Chooser(root, provider, std::move(offer), options, diagnostics).run();
  }
  return text;
}

}  // namespace loam::upgrade
