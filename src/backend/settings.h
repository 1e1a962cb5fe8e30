#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backend/selection.h"

// The kinds of backend and their settings. Where a function gives nothing, it has added an error.
namespace loam::backend {

/// A kind of backend, with an object of all its settings.
struct Settings {
  std::string type;
  Value values;

  [[nodiscard]] std::string json() const;
  /// As OpenTofu computes it, so that neither engine asks for a second `init`.
  [[nodiscard]] std::uint64_t hash() const;
  friend bool operator==(const Settings&, const Settings&) = default;
};

/// What a directory without a `backend` block uses.
[[nodiscard]] Settings default_settings();

/// `summary` heads the error for a type that does not exist or that Loam lacks.
[[nodiscard]] std::optional<Settings> read_declaration(const Declaration& declared,
                                                       std::string_view summary,
                                                       Diagnostics& diagnostics);
/// With each `-backend-config` laid over it in turn.
[[nodiscard]] std::optional<Settings> override_settings(Settings settings, const Site& site,
                                                        const Declaration& declared,
                                                        const std::vector<std::string>& overrides,
                                                        Diagnostics& diagnostics);
/// From an object, a map or null.
[[nodiscard]] std::optional<Settings> settings_from_value(const std::string& type,
                                                          const Value& values,
                                                          Diagnostics& diagnostics);
[[nodiscard]] std::optional<Settings> settings_from_json(const std::string& type,
                                                         std::string_view json,
                                                         Diagnostics& diagnostics);

[[nodiscard]] std::optional<Selection> open_backend(const Site& site, const Settings& settings,
                                                    const std::string& workspace,
                                                    const StateFlags& flags,
                                                    Diagnostics& diagnostics);

}  // namespace loam::backend
