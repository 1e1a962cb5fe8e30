#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "state/state.h"

// The small parts of format 4, each as JSON. The readers throw `Failure` at what is damaged.
namespace loam::state {

/// One that is missing is null. One of another kind is damage, since it would be read as empty.
[[nodiscard]] const Json& typed_member(const Json& parent, std::string_view name, JsonKind kind);

[[nodiscard]] std::string write_outputs(const std::map<std::string, Output>& outputs);
[[nodiscard]] std::map<std::string, Output> read_outputs(const Json& json);

[[nodiscard]] std::string write_checks(const std::vector<CheckResult>& checks);
[[nodiscard]] std::vector<CheckResult> read_checks(const Json& json);

[[nodiscard]] std::string write_paths(const std::vector<Path>& paths);
[[nodiscard]] std::vector<Path> read_paths(const Json& json);

/// `provider["HOST/NAMESPACE/TYPE"].ALIAS[KEY]`
struct ProviderInstance {
  address::ProviderConfig config;
  address::InstanceKey key;
};
/// Also takes `provider.NAME.ALIAS`, as Terraform 0.12 and earlier wrote it.
[[nodiscard]] ProviderInstance read_provider_instance(std::string_view text);
[[nodiscard]] address::ModuleInstance read_module_instance(std::string_view text);
/// The address of a whole resource, with the keys of its modules dropped. Nothing for other text.
[[nodiscard]] std::optional<std::string> read_dependency(std::string_view text);

}  // namespace loam::state
