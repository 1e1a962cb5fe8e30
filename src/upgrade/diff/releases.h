#pragma once

#include <optional>
#include <string>

#include "project/project.h"
#include "upgrade/diff/schema_diff.h"

// A function that gives nothing has added an error.
namespace loam::upgrade {

/// Takes `1.2.3` or `v1.2.3`.
[[nodiscard]] std::optional<Version> read_release(std::string_view text, Diagnostics& diagnostics);

/// The provider that a source, a local name or a type means in a tree, whether it is used or not.
[[nodiscard]] std::optional<address::Provider> provider_meant(const std::string& name,
                                                              const config::Config& root,
                                                              Diagnostics& diagnostics);

/// Where `init` would take the project's providers from.
[[nodiscard]] std::optional<install::CliConfig> provider_sources(project::Project& project,
                                                                 Diagnostics& diagnostics);

/// Installs a release somewhere else than in the project, and asks for its schema. The lock's
/// checksums, if it has any, must hold. Null after an error.
[[nodiscard]] provider::ProviderSchemaPtr schema_of_release(project::Project& project,
                                                            const address::Provider& provider,
                                                            const lockfile::Entry& lock,
                                                            Diagnostics& diagnostics);

/// `providers diff`. Changes nothing in the project, which may have no configuration.
[[nodiscard]] std::optional<SchemaDiff> diff_releases(project::Project& project,
                                                      const std::string& name, const Version& from,
                                                      const Version& to, Diagnostics& diagnostics);

}  // namespace loam::upgrade
