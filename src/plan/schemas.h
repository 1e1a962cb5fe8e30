#pragma once

#include <map>
#include <string>
#include <tuple>

#include "address/provider.h"
#include "schema/schema.h"

namespace loam::plan {

/// The schemas that a configuration and its state use: all that is needed to show them.
struct Schemas {
  std::map<address::Provider, schema::Schema> providers;
  std::map<std::tuple<address::Provider, address::Mode, std::string>, schema::Schema> resources;
  std::map<std::string, schema::BlockPtr> provisioners;

  /// Empty if it is not here.
  [[nodiscard]] schema::Schema find(const address::Provider& provider,
                                    const address::Resource& resource) const {
    const auto found = resources.find({provider, resource.mode, resource.type});
    return found == resources.end() ? schema::Schema{} : found->second;
  }
};

}  // namespace loam::plan
