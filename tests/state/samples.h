#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "address/target.h"
#include "state/edit.h"

// Small states for the tests of `state` and `backend`.
namespace loam::test {

inline address::Target target(std::string_view text) {
  Diagnostics diagnostics;
  return address::parse_target(text, diagnostics).value();
}

inline address::Instance address_of(std::string_view text) {
  Diagnostics diagnostics;
  return address::parse_instance(text, diagnostics).value();
}

inline address::ProviderConfig builtin_provider() { return {{}, address::Provider::builtin()}; }

inline state::Instance instance_with(const std::string& id,
                                     std::vector<std::string> dependencies = {}) {
  state::Object object{.attributes = R"({"id":")" + id + "\"}"};
  object.dependencies = std::make_shared<const std::vector<std::string>>(std::move(dependencies));
  return {std::make_shared<const state::Object>(std::move(object))};
}

/// Each object's id is the name of its resource.
inline state::State state_of(std::initializer_list<std::string_view> addresses) {
  state::State state;
  for (const std::string_view text : addresses) {
    const address::Instance address = address_of(text);
    state.put(address, builtin_provider(), instance_with(address.resource.name));
  }
  return state;
}

using Names = std::vector<std::string>;

inline Names names_of(const std::vector<address::Instance>& addresses) {
  Names names;
  names.reserve(addresses.size());
  for (const address::Instance& address : addresses) names.push_back(address.text());
  return names;
}

inline Names names_of(const state::State& state) {
  return names_of(state::find_instances(state, {}));
}

}  // namespace loam::test
