#include "address/address.h"

#include <tuple>

#include "base/strings.h"

namespace loam::address {
namespace {

std::string inside(std::string module, std::string_view local) {
  if (!module.empty()) module += '.';
  module += local;
  return module;
}

int listing_rank(Mode mode) {
  if (mode == Mode::data) return 0;
  return mode == Mode::ephemeral ? 1 : 2;
}

}  // namespace

std::optional<InstanceKey> InstanceKey::from_value(const Value& value) {
  if (!value.is_present()) return std::nullopt;
  if (value.is(TypeKind::string)) return InstanceKey(std::string(value.as_string()));
  if (!value.is(TypeKind::number)) return std::nullopt;
  const auto whole = value.as_number().to_int64();
  return whole ? std::optional(InstanceKey(*whole)) : std::nullopt;
}

Value InstanceKey::value() const {
  if (index() != nullptr) return Value::integer(*index());
  return name() != nullptr ? Value::string(*name()) : Value();
}

std::string InstanceKey::text() const {
  if (is_none()) return {};
  return '[' + (index() != nullptr ? std::to_string(*index()) : quote_hcl(*name())) + ']';
}

ModulePath ModulePath::child(std::string call) const {
  ModulePath result = *this;
  result.calls.push_back(std::move(call));
  return result;
}

std::string ModulePath::text() const {
  std::string out;
  for (const std::string& call : calls) out.append(out.empty() ? "module." : ".module.") += call;
  return out;
}

ModuleInstance ModuleInstance::child(std::string call, InstanceKey key) const {
  ModuleInstance result = *this;
  result.steps.push_back({std::move(call), std::move(key)});
  return result;
}

ModulePath ModuleInstance::path() const {
  ModulePath result;
  result.calls.reserve(steps.size());
  for (const ModuleStep& step : steps) result.calls.push_back(step.call);
  return result;
}

std::string ModuleInstance::text() const {
  std::string out;
  for (const ModuleStep& step : steps) {
    out.append(out.empty() ? "module." : ".module.").append(step.call) += step.key.text();
  }
  return out;
}

std::string ModuleInstance::qualify(std::string_view local) const { return inside(text(), local); }

std::string_view mode_name(Mode mode) {
  if (mode == Mode::managed) return "managed";
  return mode == Mode::data ? "data" : "ephemeral";
}

std::string Resource::implied_provider() const { return type.substr(0, type.find('_')); }

std::string Resource::text() const {
  const std::string_view prefix = mode == Mode::managed ? "" : mode_name(mode);
  return inside(std::string(prefix), type) + '.' + name;
}

std::string ConfigResource::text() const { return inside(module.text(), resource.text()); }

std::string AbsResource::text() const { return module.qualify(resource.text()); }

std::string Instance::text() const { return module.qualify(resource.text()) + key.text(); }

bool listed_before(const Instance& a, const Instance& b) {
  if (a.module.steps.size() != b.module.steps.size()) {
    return a.module.steps.size() < b.module.steps.size();
  }
  if (a.module != b.module) return a.module < b.module;
  if (a.resource.mode != b.resource.mode) {
    return listing_rank(a.resource.mode) < listing_rank(b.resource.mode);
  }
  return std::tie(a.resource, a.key) < std::tie(b.resource, b.key);
}

}  // namespace loam::address
