#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "upgrade/bridge/bridge.h"
#include "upgrade/go/imports.h"

namespace loam::upgrade::bridge {

// The modules that have a part, by name. No version of any of them is known here.
inline constexpr std::string_view bridge_project = "github.com/pulumi/pulumi-terraform-bridge";
inline constexpr std::string_view pf_module = "github.com/pulumi/pulumi-terraform-bridge/pf";
inline constexpr std::string_view pf_folder = "pkg/pf";  // In the bridge, since it took `pf` in.
inline constexpr std::string_view sdk_module = "github.com/hashicorp/terraform-plugin-sdk/v2";
inline constexpr std::string_view protocol_module = "github.com/hashicorp/terraform-plugin-go";

/// Whether this is the bridge, in any major version.
[[nodiscard]] bool is_bridge(std::string_view module);
[[nodiscard]] bool lists_bridge(const go::ModFile& file);
/// The replacement of the SDK, for whichever version. Null if there is none.
[[nodiscard]] const go::Replacement* fork_in(const go::ModFile& file);
/// Empty if the graph has none.
[[nodiscard]] std::string bridge_in(const go::Graph& graph);

/// The Go modules of a repository. A copy is a draft: nothing here writes a file.
struct Repository {
  go::ModFiles files;
  /// The go.mod files that concern the bridge: others are neither resolved nor changed.
  std::set<std::string> involved;
  std::vector<go::Build> builds;  // Each has one of those.
  std::string pf_home;            // What imports of `pf` are rewritten to, or empty.

  /// Nothing after an error.
  [[nodiscard]] static std::optional<Repository> read(const Options& options,
                                                      Diagnostics& diagnostics);

  /// Involves the files that require a module, and those that build on them.
  void involve_users_of(const std::string& module);
  /// What an import in one of the involved modules becomes.
  [[nodiscard]] std::string rewritten(const std::string& import) const;
  /// A walk that is not `thorough` fetches only the bridge's own modules.
  [[nodiscard]] go::Imports imports(const go::Graph& graph, go::Library& library,
                                    const std::string& path, bool thorough) const;

 private:
  void involve_dependents();

  std::vector<go::Build> all_builds_;
};

}  // namespace loam::upgrade::bridge
