#include "state/legacy.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/semver.h"
#include "base/strings.h"
#include "state/objects.h"
#include "state/parts.h"
#include "value/json_codec.h"

namespace loam::state {
namespace {

constexpr std::string_view legacy_namespace = "-";

JsonDocument parse_old_state(std::string_view text) {
  auto document = JsonDocument::parse(text);
  if (!document) throw Failure{"its JSON is cut short or malformed"};
  return *std::move(document);
}

std::int64_t read_old_number(std::string_view text, std::string_view what) {
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size() || number < 0) {
    throw Failure{fmt::format("{} is no valid {}", quote(text), what)};
  }
  return number;
}

/// Takes `[data.]TYPE.NAME` off the front of `parts`.
std::optional<address::Resource> take_old_resource(std::vector<std::string_view>& parts) {
  const bool is_data = parts.front() == "data";
  const std::size_t size = is_data ? 3 : 2;
  if (parts.size() < size || parts[size - 2].empty() || parts[size - 1].empty()) {
    return std::nullopt;
  }
  address::Resource resource{is_data ? address::Mode::data : address::Mode::managed,
                             std::string(parts[size - 2]), std::string(parts[size - 1])};
  parts.erase(parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(size));
  return resource;
}

/// Keeps only resources. `module.NAME` stood for any one output, and to wait for all of that
/// module could close a cycle that the configuration does not have.
Dependencies read_old_dependencies(const Json& list, const address::ModulePath& module) {
  std::set<std::string> found;
  for (const Json& item : list.children()) {
    auto parts = split(item.text().substr(0, item.text().find('[')), '.');
    if (parts.front() == "module" || parts.front() == "local" || parts.front() == "var") continue;
    auto resource = take_old_resource(parts);
    if (!resource) continue;
    // Names could once start with a digit, and format 4 has no way to refer to those.
    auto name = read_dependency(address::ConfigResource{module, *std::move(resource)}.text());
    if (name) found.insert(*std::move(name));
  }
  if (found.empty()) return nullptr;
  return std::make_shared<const std::vector<std::string>>(found.begin(), found.end());
}

/// Format 3 has lists and maps, but JSON alone gives tuples and objects.
Value as_collections(const Value& value) {
  if (value.size() == 0) return value;
  std::vector<Value> members;
  for (const Value& member : value.elements()) members.push_back(as_collections(member));
  const Type type = members.front().type();
  if (std::ranges::any_of(members, [&](const Value& each) { return each.type() != type; })) {
    return value.with_elements(std::move(members));
  }
  if (value.is(TypeKind::tuple)) return Value::list(type, std::move(members));
  std::vector<Value::Entry> entries;
  entries.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) entries.emplace_back(value.key(i), members[i]);
  return Value::map(type, std::move(entries));
}

void read_old_outputs(const Json& outputs, State& state) {
  for (const Json& output : outputs.children()) {
    const ValueResult value = implied_value_from_json(output["value"]);
    if (!value || output.kind() != JsonKind::object) {
      throw Failure{fmt::format("the output {} has no valid value", quote(output.key()))};
    }
    state.outputs[std::string(output.key())] = {
        as_collections(*value), typed_member(output, "sensitive", JsonKind::boolean).is_true()};
  }
}

ObjectPtr read_old_object(const Json& json, const Dependencies& dependencies) {
  Object object{.tainted = typed_member(json, "tainted", JsonKind::boolean).is_true(),
                .dependencies = dependencies};
  for (const Json& item : typed_member(json, "attributes", JsonKind::object).children()) {
    object.flat_attributes.emplace(item.key(), item.text());
  }
  object.flat_attributes.try_emplace("id", json["id"].text());
  // The provider's own notes, such as timeouts, which it now gets back as private data.
  const Json& meta = typed_member(json, "meta", JsonKind::object);
  if (!meta.children().empty()) object.private_data = JsonWriter().copy(meta).take();
  if (const Json& version = meta["schema_version"]; !version.is_null()) {
    object.schema_version = read_old_number(version.text(), "schema version");
  }
  return std::make_shared<const Object>(std::move(object));
}

/// An object that no run of 0.11 has touched has just `NAME.ALIAS`, or nothing.
address::ProviderConfig read_old_provider(std::string_view text, const address::Instance& user) {
  if (text.starts_with("provider.") || text.starts_with("module.")) {
    return read_provider_instance(text).config;
  }
  const std::string name = text.empty() ? user.resource.implied_provider() : std::string(text);
  return read_provider_instance(user.module.qualify("provider." + name)).config;
}

address::Instance read_old_address(std::string_view key, const address::ModuleInstance& module) {
  std::vector<std::string_view> parts = split(key, '.');
  auto resource = take_old_resource(parts);
  if (!resource || parts.size() > 1) {
    throw Failure{fmt::format("{} is not a valid address", quote(key))};
  }
  return {module, *std::move(resource),
          parts.empty() ? address::InstanceKey()
                        : address::InstanceKey(read_old_number(parts.front(), "index"))};
}

void read_old_instance(const Json& json, const address::ModuleInstance& module, State& state) {
  const address::Instance address = read_old_address(json.key(), module);
  const auto refuse = [&](std::string_view problem) {
    throw Failure{fmt::format("{} {}", address.text(), problem)};
  };
  if (json.kind() != JsonKind::object) refuse("is no object");
  if (state.find(address) != nullptr) refuse("is there twice");

  const Dependencies dependencies = read_old_dependencies(json["depends_on"], module.path());
  Instance instance;
  // Without an id, the object was never created.
  if (const Json& primary = typed_member(json, "primary", JsonKind::object);
      !primary["id"].text().empty()) {
    instance.current = read_old_object(primary, dependencies);
  }
  for (const Json& deposed : typed_member(json, "deposed", JsonKind::array).children()) {
    if (deposed["id"].text().empty()) continue;
    instance.deposed.emplace(fmt::format("{:08x}", instance.deposed.size() + 1),
                             read_old_object(deposed, dependencies));
  }
  if (instance.empty()) return;
  const address::ProviderConfig provider = read_old_provider(json["provider"].text(), address);
  const auto earlier = state.resources.find(address.whole());
  if (earlier != state.resources.end() && earlier->second.provider != provider) {
    refuse("has another provider configuration than the instance before it");
  }
  state.put(address, provider, std::move(instance));
}

void read_old_module(const Json& json, State& state) {
  const auto path = json["path"].children();
  if (path.empty() || path.front().text() != "root") {
    throw Failure{"the path of a module does not start at the root"};
  }
  address::ModuleInstance module;
  for (const Json& call : path.subspan(1)) module.steps.push_back({std::string(call.text())});
  if (module.is_root()) read_old_outputs(typed_member(json, "outputs", JsonKind::object), state);
  for (const Json& instance : typed_member(json, "resources", JsonKind::object).children()) {
    read_old_instance(instance, module, state);
  }
}

void add_dependencies_of(const Json& entry, const address::AbsResource& place, State& state) {
  const Dependencies dependencies = read_old_dependencies(entry["depends_on"], place.module.path());
  const ValueResult key = implied_value_from_json(entry["index_key"]);
  if (!dependencies || !key) return;
  const address::Instance address{
      place.module, place.resource,
      address::InstanceKey::from_value(*key).value_or(address::InstanceKey())};
  const std::string deposed(entry["deposed"].text());
  const ObjectPtr stored = find_object(state, address, deposed);
  if (!stored || stored->dependencies) return;
  auto object = std::make_shared<Object>(*stored);
  object->dependencies = dependencies;
  Instance& instance = state.resources.at(place).instances.at(address.key);
  (deposed.empty() ? instance.current : instance.deposed.at(deposed)) = std::move(object);
}

}  // namespace

address::Provider legacy_provider(std::string_view name) {
  if (name == "terraform") return address::Provider::builtin();
  return {std::string(address::default_registry), std::string(legacy_namespace), ascii_lower(name)};
}

bool is_legacy(const address::Provider& provider) { return provider.owner == legacy_namespace; }

std::optional<address::Provider> parse_legacy_provider(std::string_view source) {
  const std::vector<std::string_view> parts = split(source, '/');
  if (parts.size() < 2 || parts.size() > 3 || parts[parts.size() - 2] != legacy_namespace ||
      !address::Provider::parse(parts.back())) {
    return std::nullopt;
  }
  return legacy_provider(parts.back());
}

bool is_from_old_engine(const State& state) {
  const auto version = Version::parse(state.written_by);
  return version && version->numbers[0] == 0 && version->numbers[1] <= 13;
}

State read_format_3(std::string_view text) {
  const JsonDocument document = parse_old_state(text);
  const Json& root = document.root();
  State state{.lineage = std::string(root["lineage"].text()),
              .written_by = std::string(root["terraform_version"].text())};
  if (!is_from_old_engine(state)) state.written_by = "0.11";  // The last to write this format.
  if (const Json& serial = root["serial"]; !serial.is_null()) {
    state.serial = static_cast<std::uint64_t>(read_old_number(serial.text(), "serial"));
  }
  if (root["modules"].kind() != JsonKind::array) throw Failure{"it has no list of modules"};
  for (const Json& module : root["modules"].children()) read_old_module(module, state);
  return state;
}

void add_old_dependencies(std::string_view text, State& state) {
  if (!state.written_by.starts_with("0.12.") ||
      text.find("\"depends_on\"") == std::string_view::npos) {
    return;
  }
  const JsonDocument document = parse_old_state(text);
  for (const Json& json : document.root()["resources"].children()) {
    const address::AbsResource place{
        read_module_instance(json["module"].text()),
        {json["mode"].text() == "data" ? address::Mode::data : address::Mode::managed,
         std::string(json["type"].text()), std::string(json["name"].text())}};
    for (const Json& entry : json["instances"].children()) add_dependencies_of(entry, place, state);
  }
}

}  // namespace loam::state
