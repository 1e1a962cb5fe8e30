#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "address/provider.h"
#include "base/diagnostic.h"
#include "base/semver.h"

// The dependency lock file: the release of each provider that a directory uses, and the checksums
// that its packages may have.
namespace loam::lockfile {

inline constexpr std::string_view file_name = ".terraform.lock.hcl";

struct Entry {
  Version version;
  std::string constraints;       // In normal form. A record for readers; it decides nothing.
  std::set<std::string> hashes;  // `h1:…`, `zh:…` and schemes yet to come, for any platform.
  friend bool operator==(const Entry&, const Entry&) = default;
};

using Locks = std::map<address::Provider, Entry>;

/// Entries that have errors are left out.
[[nodiscard]] Locks parse(SourcePtr source, Diagnostics& diagnostics);
/// The lock file of a root module. Empty if there is none.
[[nodiscard]] Locks load(const std::string& directory, Diagnostics& diagnostics);

/// The same bytes as OpenTofu writes.
[[nodiscard]] std::string to_text(const Locks& locks);
void save(const std::string& directory, const Locks& locks);

/// Whether providers, versions and hashes agree. A changed constraint is no reason to rewrite.
[[nodiscard]] bool same_selections(const Locks& a, const Locks& b);

}  // namespace loam::lockfile
