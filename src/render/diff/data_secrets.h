#pragma once

#include "address/provider.h"
#include "value/value.h"

namespace loam::render {

/// `terraform_data` copies its `input` to its `output` without the marks. This puts them on the
/// output as well, for display only; objects of other types stay as they are.
void hide_copied_secrets(const address::Provider& provider, const address::Resource& resource,
                         Value& before, Value& after);

}  // namespace loam::render
