#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "address/provider.h"
#include "base/semver.h"
#include "provider/provider_schema.h"

namespace loam::upgrade {

/// A line of the configuration, or of the program that emits it.
struct TouchedLine {
  std::string file;
  std::uint32_t line = 0;
  std::string text;  // What stands there, with no value in it: `local_file.a sets content`.
  friend auto operator<=>(const TouchedLine&, const TouchedLine&) = default;
};

struct SchemaChange {
  /// The gravest first. All before `deprecated` can break a configuration.
  enum class Kind : std::uint8_t {
    removed,
    renamed,
    retyped,
    required,
    read_only,
    limited,
    sensitive,
    deprecated,
    redeclared,  // In any other way optional or computed.
    added,
  };
  enum class Subject : std::uint8_t { settings, resource, data_source, ephemeral, function };
  struct Step {
    std::string name;
    bool keyed = false;  // A map, so a key stands between it and its members.
  };

  Kind kind = Kind::removed;
  Subject subject = Subject::settings;
  std::string type;        // Or the function. Empty for the provider's settings.
  std::vector<Step> path;  // Empty for a whole type.
  std::string before;      // The name, type or limit, for the kinds that change one.
  std::string after;
  std::vector<TouchedLine> places;

  [[nodiscard]] bool breaks() const { return kind < Kind::deprecated; }
};

struct SchemaDiff {
  address::Provider provider;
  Version from;
  Version to;
  std::vector<SchemaChange> changes;
};

[[nodiscard]] SchemaChange::Subject subject_of(address::Mode mode);

/// By kind, then by name. A schema does not say what was renamed, so that is inferred.
[[nodiscard]] std::vector<SchemaChange> compare_schemas(const provider::ProviderSchema& before,
                                                        const provider::ProviderSchema& after);

}  // namespace loam::upgrade
