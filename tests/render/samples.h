#pragma once

#include <string>

#include "plan/plan.h"
#include "render/options.h"

namespace loam::render {

/// An HCL expression, in which `unknown` is an unknown and `secret` is a sensitive "hush".
[[nodiscard]] Value value_of(const std::string& expression);
[[nodiscard]] address::Instance instance_at(std::string_view text);

/// Has `shop_box`, with an attribute or block of each shape, and `terraform_data`.
[[nodiscard]] plan::Schemas sample_schemas();
[[nodiscard]] address::ProviderConfig provider_of(const address::Instance& address);

/// The values are object expressions that leave out null attributes, or `null`.
[[nodiscard]] plan::Change change_of(plan::Action action, const std::string& before,
                                     const std::string& after,
                                     std::string_view address = "shop_box.a");
[[nodiscard]] plan::Plan plan_of(std::vector<plan::Change> changes);

struct Captured {
  std::string out;
  std::string err;

  [[nodiscard]] Streams streams() {
    return {[this](std::string_view text) { out += text; },
            [this](std::string_view text) { err += text; }};
  }
};

}  // namespace loam::render

#define EXPECT_HOLDS(text, part) \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, std::string(part), std::string(text))
#define EXPECT_LACKS(text, part) \
  EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, std::string(part), std::string(text))
