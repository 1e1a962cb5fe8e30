#pragma once

#include <string>
#include <string_view>

#include "address/address.h"
#include "base/expected.h"

namespace loam::address {

inline constexpr std::string_view default_registry = "registry.opentofu.org";

/// `registry.opentofu.org/hashicorp/aws`, in lower case.
struct Provider {
  std::string host;
  std::string owner;  // The namespace.
  std::string type;

  /// `[HOST/][NAMESPACE/]TYPE`. A source with no host gets `default_host`.
  static Expected<Provider> parse(std::string_view source,
                                  std::string_view default_host = default_registry);
  static Provider builtin() { return {"terraform.io", "builtin", "terraform"}; }

  [[nodiscard]] bool is_builtin() const { return host == "terraform.io" && owner == "builtin"; }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string short_text() const;  // Without the default host.
  friend auto operator<=>(const Provider&, const Provider&) = default;
};

/// `module.a.provider["registry.opentofu.org/hashicorp/aws"].west`
struct ProviderConfig {
  ModulePath module;
  Provider provider;
  std::string alias;

  [[nodiscard]] std::string text() const;
  friend auto operator<=>(const ProviderConfig&, const ProviderConfig&) = default;
};

}  // namespace loam::address
