#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "value/value.h"

// Plain values. Each has the text that OpenTofu prints, and an order that suits maps.
namespace loam::address {

/// Nothing, a `count` index or a `for_each` key; they sort in that order.
class InstanceKey {
 public:
  InstanceKey() = default;
  explicit InstanceKey(std::int64_t index) : key_(index) {}
  explicit InstanceKey(std::string name) : key_(std::move(name)) {}
  /// Nothing unless it is a known string or whole number.
  static std::optional<InstanceKey> from_value(const Value& value);

  [[nodiscard]] bool is_none() const { return key_.index() == 0; }
  [[nodiscard]] const std::int64_t* index() const { return std::get_if<std::int64_t>(&key_); }
  [[nodiscard]] const std::string* name() const { return std::get_if<std::string>(&key_); }
  [[nodiscard]] Value value() const;       // Null for none.
  [[nodiscard]] std::string text() const;  // ``, `[0]` or `["a"]`.
  friend auto operator<=>(const InstanceKey&, const InstanceKey&) = default;

 private:
  std::variant<std::monostate, std::int64_t, std::string> key_;
};

/// A place in the module tree: `module.a.module.b`. Empty for the root.
struct ModulePath {
  std::vector<std::string> calls;

  [[nodiscard]] bool is_root() const { return calls.empty(); }
  [[nodiscard]] ModulePath child(std::string call) const;
  [[nodiscard]] std::string text() const;
  friend auto operator<=>(const ModulePath&, const ModulePath&) = default;
};

struct ModuleStep {
  std::string call;
  InstanceKey key;
  friend auto operator<=>(const ModuleStep&, const ModuleStep&) = default;
};

/// `module.a[0].module.b`. Empty for the root.
struct ModuleInstance {
  std::vector<ModuleStep> steps;

  [[nodiscard]] bool is_root() const { return steps.empty(); }
  [[nodiscard]] ModuleInstance child(std::string call, InstanceKey key) const;
  [[nodiscard]] ModulePath path() const;
  [[nodiscard]] std::string text() const;
  /// The address of something inside: `module.a.var.x` for "var.x".
  [[nodiscard]] std::string qualify(std::string_view local) const;
  friend auto operator<=>(const ModuleInstance&, const ModuleInstance&) = default;
};

enum class Mode : std::uint8_t { managed, data, ephemeral };
/// "managed", "data" or "ephemeral", as in JSON.
[[nodiscard]] std::string_view mode_name(Mode mode);

/// Within one module: `data.aws_ami.base`.
struct Resource {
  Mode mode = Mode::managed;
  std::string type;
  std::string name;

  /// The local name of the provider that the type implies: "aws".
  [[nodiscard]] std::string implied_provider() const;
  [[nodiscard]] std::string text() const;
  friend auto operator<=>(const Resource&, const Resource&) = default;
};

/// One block of the configuration: `module.a.aws_vpc.main`.
struct ConfigResource {
  ModulePath module;
  Resource resource;

  [[nodiscard]] std::string text() const;
  friend auto operator<=>(const ConfigResource&, const ConfigResource&) = default;
};

/// One block in one module instance: `module.a[0].aws_vpc.main`.
struct AbsResource {
  ModuleInstance module;
  Resource resource;

  [[nodiscard]] ConfigResource config() const { return {module.path(), resource}; }
  [[nodiscard]] std::string text() const;
  friend auto operator<=>(const AbsResource&, const AbsResource&) = default;
};

/// `module.a[0].aws_vpc.main["x"]`
struct Instance {
  ModuleInstance module;
  Resource resource;
  InstanceKey key;

  [[nodiscard]] AbsResource whole() const { return {module, resource}; }
  [[nodiscard]] ConfigResource config() const { return {module.path(), resource}; }
  [[nodiscard]] std::string text() const;
  friend auto operator<=>(const Instance&, const Instance&) = default;
};

/// The order in which OpenTofu lists instances for people: by module depth, data sources first.
[[nodiscard]] bool listed_before(const Instance& a, const Instance& b);

}  // namespace loam::address
