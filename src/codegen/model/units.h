#pragma once

#include <functional>
#include <span>
#include <string>

#include "codegen/model/model.h"
#include "config/module.h"
#include "hcl/function.h"
#include "schema/schema.h"

// Makes units from schemas and modules.
namespace loam::codegen {

/// `provider` is the local name.
[[nodiscard]] Unit resource_unit(address::Mode mode, const std::string& type,
                                 const schema::Block& block, const std::string& provider);
[[nodiscard]] Unit provider_unit(const std::string& provider, const schema::Block& settings);
/// `provider` is empty for the built-in functions.
[[nodiscard]] Unit functions_unit(const std::string& provider,
                                  std::span<const hcl::Function> functions);
/// Leaves `source` and `version` to the caller.
[[nodiscard]] Unit module_unit(const std::string& name, const config::Module& module,
                               const std::function<Type(const config::Output&)>& type_of);

}  // namespace loam::codegen
