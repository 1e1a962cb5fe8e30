#include "plan/foreign_document.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/json.h"
#include "plan/foreign.pb.h"
#include "plan/refusal.h"
#include "schema/secrets.h"
#include "state/parts.h"
#include "value/msgpack_codec.h"

namespace loam::plan {
namespace foreign {
namespace {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

constexpr std::uint64_t readable_format = 3;

// By their numbers in the file.
constexpr std::array<std::optional<Action>, 10> actions{Action::no_op,
                                                        Action::create,
                                                        Action::read,
                                                        Action::update,
                                                        std::nullopt,
                                                        Action::destroy,
                                                        Action::delete_then_create,
                                                        Action::create_then_delete,
                                                        Action::forget,
                                                        Action::open};
constexpr std::array reasons{Reason::none,
                             Reason::replace_because_tainted,
                             Reason::replace_by_request,
                             Reason::replace_because_cannot_update,
                             Reason::delete_because_no_resource_config,
                             Reason::delete_because_wrong_repetition,
                             Reason::delete_because_count_index,
                             Reason::delete_because_each_key,
                             Reason::delete_because_no_module,
                             Reason::replace_by_triggers,
                             Reason::read_because_config_unknown,
                             Reason::read_because_dependency_pending,
                             Reason::delete_because_no_move_target,
                             Reason::read_because_check_nested,
                             Reason::delete_because_enabled_false};
constexpr std::array modes{Mode::normal, Mode::destroy, Mode::refresh_only};
constexpr std::array check_kinds{"", "resource", "output", "check", "var"};
constexpr std::array check_statuses{"unknown", "pass", "fail", "error"};

Refusal too_new(std::string_view what, std::uint64_t number) {
  return {"plan-file-version"_code,
          fmt::format("It is in a format that Loam does not know: its {} is {}.", what, number)};
}

template <typename Table>
auto choose(const Table& table, std::uint32_t number, std::string_view what) {
  if (number >= table.size()) throw too_new(what, number);
  return table[number];
}

Action action_of(const Transition& transition) {
  const std::optional<Action> action = choose(actions, transition.action(), "kind of action");
  if (!action) throw too_new("kind of action", transition.action());
  return *action;
}

template <typename Parse>
auto parsed_address(const std::string& text, Parse parse) {
  Diagnostics problems;
  auto address = parse(text, problems);
  if (!address) throw Refusal::damaged(fmt::format("{} is no address", quote(text)));
  return *std::move(address);
}

std::vector<address::Target> targets_of(const Repeated<std::string>& texts) {
  std::vector<address::Target> targets;
  for (const std::string& text : texts) {
    targets.push_back(parsed_address(text, address::parse_target));
  }
  return targets;
}

state::ProviderInstance provider_of(const ObjectEntry& entry) {
  try {
    return state::read_provider_instance(entry.provider());
  } catch (const Failure&) {
    throw Refusal::damaged(fmt::format("{} is no provider", quote(entry.provider())));
  }
}

/// The decoder's own message is left out, since it could quote a part of a secret.
Value unpack(const Packed& packed, Type type, std::string_view owner) {
  ValueResult value = value_from_msgpack(packed.msgpack(), type);
  if (!value) throw Refusal::damaged(fmt::format("a value of {} does not fit its type", owner));
  return *std::move(value);
}

/// A side that the action does not have is left out of the file, and a no-op's is there once.
std::pair<Value, Value> sides_of(const Transition& transition, Type type, std::string_view owner) {
  const Action action = action_of(transition);
  const Value null = Value::null(type);
  if (action == Action::open) return {null, null};
  const bool has_both = action == Action::update || action == Action::read || is_replace(action);
  if (transition.values_size() != (has_both ? 2 : 1)) {
    throw Refusal::damaged(fmt::format("{} has the wrong number of values", owner));
  }
  const Value first = unpack(transition.values(0), type, owner);
  if (has_both) return {first, unpack(transition.values(1), type, owner)};
  if (action == Action::create) return {null, first};
  return {first, action == Action::no_op ? first : null};
}

class DocumentReader {
 public:
  DocumentReader(Plan& plan, bool with_values) : plan_(plan), with_values_(with_values) {}

  void read(const Document& document) {
    plan_.mode = choose(modes, document.mode(), "planning mode");
    plan_.timestamp = document.timestamp();
    plan_.errored = document.errored();
    plan_.origin.workspace = document.backend().workspace();
    plan_.targets = targets_of(document.targets());
    plan_.excludes = targets_of(document.excludes());
    plan_.changes = changes_of(document.changes());
    plan_.drift = changes_of(document.drift());
    plan_.checks = checks_of(document.checks());
    plan_.outputs.clear();
    for (const OutputEntry& entry : document.outputs()) plan_.outputs.push_back(output_of(entry));
    std::ranges::sort(plan_.outputs, {}, &OutputChange::name);
    plan_.relevant_attributes.clear();
    for (const Document::Relevance& each : document.relevant()) {
      plan_.relevant_attributes.push_back(
          {parsed_address(each.address(), address::parse_instance), path_of(each.path())});
    }
    if (!with_values_) return;
    for (const Document::Variable& variable : document.variables()) {
      plan_.variables[variable.name()] = unpack(variable.value(), Type::dynamic(), "a variable");
    }
  }

 private:
  /// A key is a value too, so without values a path ends before the first. It also ends before a
  /// member of a set, and so stands for the whole set.
  [[nodiscard]] Path path_of(const Route& route) const {
    Path path;
    for (const Route::Hop& hop : route.hops()) {
      if (!hop.has_key()) {
        path.push_back(PathStep::attribute(hop.attribute()));
        continue;
      }
      ValueResult key = value_from_msgpack(hop.key().msgpack(), Type::string());
      if (!key) key = value_from_msgpack(hop.key().msgpack(), Type::number());
      if (!key || !with_values_) break;
      path.push_back(PathStep::index(*std::move(key)));
    }
    return path;
  }

  [[nodiscard]] std::vector<Path> paths_of(const Repeated<Route>& routes) const {
    std::vector<Path> paths;
    for (const Route& route : routes) paths.push_back(path_of(route));
    return paths;
  }

  void add_values(const ObjectEntry& entry, Change& change) const {
    const schema::Schema schema =
        plan_.schemas.find(change.provider.provider, change.address.resource);
    if (!schema) {
      throw Refusal::damaged(
          fmt::format("its provider has no type {}", quote(change.address.resource.type)));
    }
    const Transition& transition = entry.transition();
    const auto marked = [&](const Value& value, const std::vector<Path>& secrets) {
      return schema::mark_sensitive(*schema.block, mark_paths(value, secrets, Marks::sensitive));
    };
    const auto [before, after] = sides_of(transition, schema.block->type, change.address.text());
    change.configured_secrets = paths_of(transition.secrets_after());
    change.before = marked(before, paths_of(transition.secrets_before()));
    change.after = marked(after, *change.configured_secrets);
    change.generated_config = transition.generated_config();
  }

  [[nodiscard]] Change change_of(const ObjectEntry& entry) const {
    state::ProviderInstance provider = provider_of(entry);
    Change change{.address = parsed_address(entry.address(), address::parse_instance),
                  .deposed = entry.deposed(),
                  .provider = std::move(provider.config),
                  .provider_key = std::move(provider.key),
                  .action = action_of(entry.transition()),
                  .reason = choose(reasons, entry.reason(), "reason for an action"),
                  .replace_paths = paths_of(entry.replace_paths())};
    if (!entry.previous_address().empty() && entry.previous_address() != entry.address()) {
      change.moved_from = parsed_address(entry.previous_address(), address::parse_instance);
    }
    if (entry.transition().has_import()) {
      change.import_id = with_values_ ? entry.transition().import().id() : "";
    }
    if (with_values_) add_values(entry, change);
    return change;
  }

  [[nodiscard]] std::vector<Change> changes_of(const Repeated<ObjectEntry>& entries) const {
    std::vector<Change> changes;
    for (const ObjectEntry& entry : entries) changes.push_back(change_of(entry));
    std::ranges::sort(changes, [](const Change& a, const Change& b) {
      return std::tie(a.address, a.deposed) < std::tie(b.address, b.deposed);
    });
    return changes;
  }

  [[nodiscard]] OutputChange output_of(const OutputEntry& entry) const {
    const Transition& transition = entry.transition();
    const auto stored = plan_.previous_state.outputs.find(entry.name());
    OutputChange output{.name = entry.name(), .action = action_of(transition)};
    output.sensitive = entry.sensitive() || !transition.secrets_before().empty() ||
                       !transition.secrets_after().empty() ||
                       (stored != plan_.previous_state.outputs.end() && stored->second.sensitive);
    if (with_values_) {
      std::tie(output.before, output.after) = sides_of(transition, Type::dynamic(), "an output");
    }
    return output;
  }

  /// They have the shape that a state gives them, so its reader does the work.
  [[nodiscard]] std::vector<state::CheckResult> checks_of(
      const Repeated<CheckEntry>& entries) const {
    JsonWriter out;
    out.begin_array();
    for (const CheckEntry& entry : entries) {
      out.begin_object()
          .key("object_kind")
          .string(choose(check_kinds, entry.kind(), "kind of check"));
      out.key("config_addr").string(entry.address());
      out.key("status").string(choose(check_statuses, entry.status(), "status of a check"));
      out.key("objects").begin_array();
      for (const CheckEntry::Checked& object : entry.objects()) {
        out.begin_object().key("object_addr").string(object.address());
        out.key("status").string(choose(check_statuses, object.status(), "status of a check"));
        out.key("failure_messages").begin_array();
        for (const std::string& message : object.failure_messages()) {
          if (with_values_) out.string(message);
        }
        out.end_array().end_object();
      }
      out.end_array().end_object();
    }
    const auto json = JsonDocument::parse(out.end_array().text());
    try {
      if (json) return state::read_checks(json->root());
      throw Refusal::damaged("a check is not UTF-8");
    } catch (const Failure&) {
      throw Refusal::damaged("a check has no valid address");
    }
  }

  Plan& plan_;
  bool with_values_;
};

}  // namespace
}  // namespace foreign

ForeignDocument::ForeignDocument(const std::string& bytes)
    : message_(std::make_unique<foreign::Document>()) {
  if (!message_->ParseFromString(bytes)) throw Refusal::damaged("its changes cannot be read");
  if (message_->format() != foreign::readable_format) {
    throw foreign::too_new("version", message_->format());
  }
}

ForeignDocument::~ForeignDocument() = default;

const std::string& ForeignDocument::release() const { return message_->release(); }

void ForeignDocument::fill(Plan& plan, Values values) const {
  foreign::DocumentReader(plan, values == Values::decoded).read(*message_);
}

}  // namespace loam::plan
