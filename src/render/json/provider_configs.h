#pragma once

#include <map>
#include <string>

#include "base/json.h"
#include "config/config.h"
#include "plan/schemas.h"

namespace loam::render {

/// The provider configurations of a module tree, under the keys by which resources name them in
/// JSON: `aws.west`, or `module.a:aws.west`.
class ProviderConfigs {
 public:
  /// Without `descend` it stays in the root module.
  ProviderConfigs(const config::Config& root, bool descend);

  /// Of the configuration that a module means by `name`, wherever that is declared.
  [[nodiscard]] std::string key_for(const config::Config& module, const std::string& name) const;
  /// The member `provider_config`, if there are any.
  void write(JsonWriter& out, const plan::Schemas* schemas) const;

 private:
  struct Entry {
    std::string name;
    address::Provider provider;
    std::string module;
    std::string constraint;
    const config::Provider* block = nullptr;
    std::string origin;  // The key of the configuration that this one only stands for, if any.
  };

  void add_module(const config::Config& module);
  void add_children(const config::Config& module);
  [[nodiscard]] std::string origin_in(const config::Config* parent, const std::string& name,
                                      const address::Provider& provider) const;

  std::map<std::string, Entry> entries_;
};

}  // namespace loam::render
