#pragma once

#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "provider/provider_schema.h"
#include "provider/schema_image.h"

namespace loam::provider {

/// The schema of a plugin, decoded from its image part by part as it is asked for.
/// A part that makes no sense throws `std::runtime_error`.
class PluginSchema final : public ProviderSchema {
 public:
  explicit PluginSchema(SchemaImage image);

  [[nodiscard]] schema::Schema settings() const override;
  [[nodiscard]] schema::Schema meta() const override;
  [[nodiscard]] schema::Schema find(address::Mode mode, std::string_view type) const override;
  [[nodiscard]] std::vector<std::string> types(address::Mode mode) const override;
  [[nodiscard]] std::vector<FunctionSignature> functions() const override;
  [[nodiscard]] std::string function_summary(std::string_view name) const override;
  [[nodiscard]] bool plans_destroy() const override { return plans_destroy_; }

  /// Whether a process works without having been asked for its schema.
  [[nodiscard]] bool call_is_optional() const { return call_is_optional_; }
  [[nodiscard]] const SchemaImage& image() const { return image_; }

 private:
  [[nodiscard]] schema::Schema decoded(SchemaImage::Section section, std::string_view name) const;

  SchemaImage image_;
  bool plans_destroy_ = false;
  bool call_is_optional_ = false;

  mutable std::mutex mutex_;
  mutable std::map<std::pair<SchemaImage::Section, std::string>, schema::Schema> decoded_;
};

/// From a `wire::Function` message.
[[nodiscard]] FunctionSignature decode_function(std::string_view name, std::string_view message);

}  // namespace loam::provider
