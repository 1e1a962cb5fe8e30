#include "state/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "address/target.h"
#include "base/strings.h"
#include "hcl/parse.h"
#include "state/legacy.h"
#include "value/json_codec.h"

namespace loam::state {
namespace {

constexpr std::array<std::string_view, 4> stored_check_statuses{"unknown", "pass", "fail", "error"};
constexpr std::array<std::string_view, 4> stored_check_kinds{"resource", "output", "check", "var"};

void write_typed_value(JsonWriter& out, const Value& value) {
  write_value(out.key("value"), value, value.type());
  write_type(out.key("type"), value.type());
}

Value read_typed_value(const Json& json, std::string_view what) {
  const auto type = type_from_json(json["type"]);
  if (!type) throw Failure{fmt::format("{} has no valid type", what)};
  auto value = value_from_json(json["value"], *type);
  if (!value) throw Failure{fmt::format("{} does not fit its type", what)};
  return *std::move(value);
}

[[noreturn]] void refuse_stored_address(std::string_view text) {
  throw Failure{fmt::format("{} is not a valid address", quote(text))};
}

/// An address split into its modules and the steps after them, whose ranges are of no use.
struct StoredAddress {
  address::ModuleInstance module;
  std::vector<hcl::Step> rest;
};

StoredAddress read_stored_address(std::string_view text) {
  Diagnostics ignored;
  const SourcePtr source = std::make_shared<SourceFile>("", std::string(text));
  const auto traversal = hcl::parse_traversal(source, ignored);
  if (!traversal) refuse_stored_address(text);
  std::span<const hcl::Step> steps = traversal->steps;
  auto module = address::read_module_prefix(steps, ignored);
  if (!module) refuse_stored_address(text);
  return {*std::move(module), {steps.begin(), steps.end()}};
}

/// Whether this is `[module.NAME.]...[data.]TYPE.NAME`, in ASCII. A large state has millions of
/// dependencies, too many for the parser.
bool is_plain_dependency(std::string_view text) {
  std::size_t names = 1;
  bool starts_name = true;
  for (const char c : text) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
    if (!letter && (starts_name || !((c >= '0' && c <= '9') || c == '-' || c == '.'))) return false;
    starts_name = c == '.';
    if (starts_name) ++names;
  }
  if (starts_name) return false;
  constexpr std::string_view call = "module.";
  for (; text.starts_with(call); names -= 2) {
    if (names < 4) return false;
    text.remove_prefix(text.find('.', call.size()) + 1);
  }
  return names == (text.starts_with("data.") || text.starts_with("ephemeral.") ? 3U : 2U);
}

address::InstanceKey final_key(const StoredAddress& stored) {
  if (stored.rest.empty() || stored.rest.back().is_attribute()) return {};
  return address::InstanceKey::from_value(stored.rest.back().step.key)
      .value_or(address::InstanceKey());
}

CheckStatus read_check_status(const Json& json) {
  const auto* found =
      std::find(stored_check_statuses.begin(), stored_check_statuses.end(), json["status"].text());
  if (found == stored_check_statuses.end()) return CheckStatus::unknown;
  return static_cast<CheckStatus>(found - stored_check_statuses.begin());
}

CheckResult read_check(const Json& json, CheckKind kind) {
  const StoredAddress stored = read_stored_address(json["config_addr"].text());
  const auto& rest = stored.rest;
  if (rest.size() < 2) refuse_stored_address(json["config_addr"].text());
  CheckResult check{.kind = kind, .module = stored.module.path()};
  check.status = read_check_status(json);
  check.resource.name = rest.back().name();
  if (kind == CheckKind::resource) {
    check.resource.type = rest[rest.size() - 2].name();
    if (rest.size() > 2) {
      check.resource.mode =
          rest[0].name() == "data" ? address::Mode::data : address::Mode::ephemeral;
    }
  }
  for (const Json& item : json["objects"].children()) {
    const StoredAddress place = read_stored_address(item["object_addr"].text());
    CheckedObject object{place.module, final_key(place), read_check_status(item)};
    for (const Json& message : item["failure_messages"].children()) {
      object.failure_messages.emplace_back(message.text());
    }
    check.objects.push_back(std::move(object));
  }
  return check;
}

/// Each item beside its address, in the order of the addresses.
template <typename Item, typename Address>
std::map<std::string, const Item*> by_address(const std::vector<Item>& items, Address address_of) {
  std::map<std::string, const Item*> sorted;
  for (const Item& item : items) sorted.emplace(address_of(item), &item);
  return sorted;
}

void write_checked_objects(JsonWriter& out, const CheckResult& check) {
  if (check.objects.empty()) {
    out.null();
    return;
  }
  out.begin_array();
  const auto address_of = [&](const CheckedObject& object) { return check.address_of(object); };
  for (const auto& [address, object] : by_address(check.objects, address_of)) {
    out.begin_object().key("object_addr").string(address);
    out.key("status").string(stored_check_statuses[static_cast<std::size_t>(object->status)]);
    if (!object->failure_messages.empty()) {
      out.key("failure_messages").begin_array();
      for (const std::string& message : object->failure_messages) out.string(message);
      out.end_array();
    }
    out.end_object();
  }
  out.end_array();
}

}  // namespace

const Json& typed_member(const Json& parent, std::string_view name, JsonKind kind) {
  const Json& member = parent[name];
  if (!member.is_null() && member.kind() != kind) {
    throw Failure{fmt::format("its part {} has the wrong type", quote(name))};
  }
  return member;
}

std::string write_outputs(const std::map<std::string, Output>& outputs) {
  JsonWriter out;
  out.begin_object();
  for (const auto& [name, output] : outputs) {
    write_typed_value(out.key(name).begin_object(), output.value);
    if (output.sensitive) out.key("sensitive").boolean(true);
    if (!output.deprecated.empty()) out.key("deprecated").string(output.deprecated);
    out.end_object();
  }
  return out.end_object().take();
}

std::map<std::string, Output> read_outputs(const Json& json) {
  std::map<std::string, Output> outputs;
  for (const Json& output : json.children()) {
    outputs[std::string(output.key())] = {
        read_typed_value(output, "the output " + quote(output.key())),
        typed_member(output, "sensitive", JsonKind::boolean).is_true(),
        std::string(output["deprecated"].text())};
  }
  return outputs;
}

std::string write_checks(const std::vector<CheckResult>& checks) {
  if (checks.empty()) return "null";
  JsonWriter out;
  out.begin_array();
  const auto address_of = [](const CheckResult& check) { return check.address(); };
  for (const auto& [address, check] : by_address(checks, address_of)) {
    out.begin_object();
    out.key("object_kind").string(stored_check_kinds[static_cast<std::size_t>(check->kind)]);
    out.key("config_addr").string(address);
    out.key("status").string(stored_check_statuses[static_cast<std::size_t>(check->status)]);
    write_checked_objects(out.key("objects"), *check);
    out.end_object();
  }
  return out.end_array().take();
}

std::vector<CheckResult> read_checks(const Json& json) {
  std::vector<CheckResult> checks;
  for (const Json& item : json.children()) {
    // Kinds that another engine added are skipped: the next run works out all checks afresh.
    const auto* kind =
        std::find(stored_check_kinds.begin(), stored_check_kinds.end(), item["object_kind"].text());
    if (kind == stored_check_kinds.end()) continue;
    checks.push_back(read_check(item, static_cast<CheckKind>(kind - stored_check_kinds.begin())));
  }
  return checks;
}

std::string write_paths(const std::vector<Path>& paths) {
  JsonWriter out;
  out.begin_array();
  for (const Path& path : paths) {
    out.begin_array();
    for (const PathStep& step : path) {
      out.begin_object().key("type");
      if (step.kind == PathStep::Kind::attribute) {
        out.string("get_attr").key("value").string(step.key.as_string());
      } else {
        write_typed_value(out.string("index").key("value").begin_object(), step.key);
        out.end_object();
      }
      out.end_object();
    }
    out.end_array();
  }
  return out.end_array().take();
}

std::vector<Path> read_paths(const Json& json) {
  std::vector<Path> paths;
  for (const Json& steps : json.children()) {
    if (steps.kind() != JsonKind::array) throw Failure{"a sensitive path is not a list of steps"};
    Path& path = paths.emplace_back();
    for (const Json& step : steps.children()) {
      const std::string_view type = step["type"].text();
      if (type == "get_attr") {
        path.push_back(PathStep::attribute(std::string(step["value"].text())));
      } else if (type == "index") {
        path.push_back(PathStep::index(read_typed_value(step["value"], "a sensitive path")));
      } else {
        throw Failure{"a sensitive path has a step of an unknown type"};
      }
    }
  }
  return paths;
}

ProviderInstance read_provider_instance(std::string_view text) {
  const StoredAddress stored = read_stored_address(text);
  const auto& rest = stored.rest;
  if (rest.size() < 2 || rest[0].name() != "provider") refuse_stored_address(text);
  const std::string_view source = rest[1].name();
  std::optional<address::Provider> provider = parse_legacy_provider(source);
  if (rest[1].is_attribute()) {
    provider = legacy_provider(source);
  } else if (auto modern = address::Provider::parse(source)) {
    provider = *std::move(modern);
  }
  if (!provider) refuse_stored_address(text);

  ProviderInstance result{{stored.module.path(), *provider}};
  std::size_t used = 2;
  if (used < rest.size() && rest[used].is_attribute()) result.config.alias = rest[used++].name();
  if (used < rest.size()) result.key = final_key(stored);
  if (rest.size() != used + (result.key.is_none() ? 0 : 1)) refuse_stored_address(text);
  return result;
}

address::ModuleInstance read_module_instance(std::string_view text) {
  if (text.empty()) return {};
  StoredAddress stored = read_stored_address(text);
  if (!stored.rest.empty()) refuse_stored_address(text);
  return std::move(stored.module);
}

std::optional<std::string> read_dependency(std::string_view text) {
  if (is_plain_dependency(text)) return std::string(text);
  Diagnostics ignored;
  const auto target = address::parse_target(text, ignored);
  if (!target || !target->resource || !target->key.is_none()) return std::nullopt;
  return address::ConfigResource{target->module.path(), *target->resource}.text();
}

}  // namespace loam::state
