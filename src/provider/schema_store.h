#pragma once

#include <optional>
#include <string>

#include "base/environment.h"
#include "provider/schema_image.h"

namespace loam::provider {

/// Schemas on disk, by package and by the parts of the environment that may shape them. A cache:
/// safe to delete and to share between processes, and trouble with it is never an error.
class SchemaStore {
 public:
  /// With an empty `cache_directory` or package hash, nothing is kept.
  SchemaStore(std::string cache_directory, const Environment& environment);

  [[nodiscard]] std::optional<SchemaImage> load(const std::string& package_hash) const;
  /// For showing values, where any of a package's schemas tells what is secret.
  [[nodiscard]] std::optional<SchemaImage> load_for_any_environment(
      const std::string& package_hash) const;
  void save(const std::string& package_hash, const SchemaImage& image) const;
  /// Differs between packages, and between environments that may shape the schema differently.
  [[nodiscard]] std::string path_for(const std::string& package_hash) const;

 private:
  std::string cache_directory_;
  std::string environment_outline_;
};

}  // namespace loam::provider
