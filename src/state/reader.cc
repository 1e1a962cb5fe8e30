#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "base/hash.h"
#include "base/limits.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "state/format.h"
#include "state/hints.h"
#include "state/legacy.h"
#include "state/parts.h"

namespace loam::state {
namespace {

namespace stream = simdjson::ondemand;

constexpr std::size_t state_depth_limit = 2 * limits::nesting + 64;

std::string_view stream_string(stream::value value) {
  if (value.is_null()) return {};
  return value.get_string();
}

/// Walks a value only to see that it is well formed, which skipping it would not.
void check_well_formed(stream::value value, std::size_t depth) {
  if (depth > state_depth_limit) throw Failure{"it is nested too deeply"};
  const stream::json_type type = value.type();
  if (type == stream::json_type::object) {
    for (auto member : value.get_object()) check_well_formed(member.value(), depth + 1);
  } else if (type == stream::json_type::array) {
    for (auto item : value.get_array()) check_well_formed(item.value(), depth + 1);
  } else if (type != stream::json_type::string) {
    const std::string_view word = trim(value.raw_json_token());
    if (word != "null" && word != "true" && word != "false" && !is_json_number(word)) {
      throw Failure{"it has a malformed number or word"};
    }
  }
}

/// The parser checks only the strings that it decodes. A backslash is valid nowhere else, so one
/// search through the whole text does for the rest.
void check_escapes(std::string_view text) {
  const auto is_hex = [](unsigned char c) { return std::isxdigit(c) != 0; };
  for (std::size_t at = text.find('\\'); at != std::string_view::npos;
       at = text.find('\\', at + 2)) {
    const std::string_view rest = text.substr(at + 1, 5);
    if (rest.starts_with('"') || rest.substr(0, 1).find_first_of("n\\/bfrt") == 0) continue;
    if (rest.size() == 5 && rest[0] == 'u' && std::ranges::all_of(rest.substr(1), is_hex)) continue;
    throw Failure{fmt::format("a string on line {} has an invalid escape",
                              std::ranges::count(text.substr(0, at), '\n') + 1)};
  }
}

/// Passing over a member unread would also pass over those that its unpaired brackets enclose.
void skip_member(std::string_view name, stream::value value) {
  // OpenTofu takes "Resources" for "resources", so to ignore it would lose objects.
  if (std::ranges::any_of(name, [](char c) { return c >= 'A' && c <= 'Z'; })) {
    throw Failure{fmt::format("the name {} is not in lower case", quote(name))};
  }
  check_well_formed(value, 0);
}

JsonDocument parse_state_part(std::string_view text) {
  auto document = JsonDocument::parse(text);
  if (!document) throw Failure{document.error().message};
  return *std::move(document);
}

/// Streams through the resources, keeping each object's attributes as text. What repeats from
/// object to object is decoded once. Throws `Failure` or `simdjson_error`.
class StateReader {
 public:
  /// `text` must have simdjson's padding as spare capacity.
  explicit StateReader(std::string text)
      : text_(std::make_shared<const std::string>(std::move(text))) {
    if (const auto error = parser_.allocate(text_->size(), state_depth_limit + 16)) {
      throw simdjson::simdjson_error(error);
    }
    document_ = parser_.iterate(text_->data(), text_->size(), text_->capacity());
  }

  [[nodiscard]] std::string_view text() const { return *text_; }

  /// The text of a top-level number or string; empty if it is missing.
  std::string peek(std::string_view name) {
    std::string text;
    stream::object root = document_.get_object();
    stream::value value;
    const auto error = root.find_field_unordered(name).get(value);
    if (error == simdjson::SUCCESS) {
      text = trim(value.raw_json_token());
    } else if (error != simdjson::NO_SUCH_FIELD) {
      throw simdjson::simdjson_error(error);
    }
    document_.rewind();
    return text;
  }

  /// How far the reading has come, for a message. Empty at either end of the text.
  std::string place() {
    const char* at = nullptr;
    if (document_.current_location().get(at) != simdjson::SUCCESS) return {};
    const std::string_view passed = text().substr(0, static_cast<std::size_t>(at - text_->data()));
    if (trim(passed).empty()) return {};
    return fmt::format(", at or before line {}", std::ranges::count(passed, '\n') + 1);
  }

  State read() {
    check_escapes(*text_);
    for (auto member : document_.get_object()) {
      const std::string_view name = member.unescaped_key();
      read_top_member(name, member.value());
    }
    if (document_.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      throw Failure{"there is more text after its end"};
    }
    if (!hints_.empty()) read_hints(parse_state_part(hints_).root(), state_);
    return std::move(state_);
  }

 private:
  /// An entry of `instances`.
  struct Entry {
    address::InstanceKey key;
    std::string_view deposed;
    const ProviderInstance* provider = nullptr;
    Object object;
  };

  /// The text of an object or array, which must open with `bracket`; "null" for a null.
  std::string_view raw(stream::value value, char bracket) {
    if (value.is_null()) return "null";
    const char* begin = value.raw_json_token().data();
    if (*begin != bracket) throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
    check_well_formed(value, 0);
    const char* end = document_.current_location();
    return trim({begin, static_cast<std::size_t>(end - begin)});
  }

  void read_top_member(std::string_view name, stream::value value) {
    if (name == "terraform_version") {
      state_.written_by = stream_string(value);
    } else if (name == "serial") {
      state_.serial = value.get_uint64();
    } else if (name == "lineage") {
      state_.lineage = stream_string(value);
    } else if (name == "outputs") {
      state_.outputs = read_outputs(parse_state_part(raw(value, '{')).root());
    } else if (name == "check_results") {
      state_.checks = read_checks(parse_state_part(raw(value, '[')).root());
    } else if (name == "loam" && value.type() == stream::json_type::object) {
      hints_ = raw(value, '{');
    } else if (name != "resources") {
      skip_member(name, value);
    } else if (!value.is_null()) {
      for (auto item : value.get_array()) read_resource(item.get_object());
    }
  }

  void read_resource(stream::object json) {
    address::AbsResource place;
    std::string_view mode;
    const ProviderInstance* provider = nullptr;
    std::vector<Entry> entries;
    for (auto member : json) {
      const std::string_view name = member.unescaped_key();
      stream::value value = member.value();
      if (name == "module") {
        place.module = once(modules_, stream_string(value), read_module_instance);
      } else if (name == "mode") {
        mode = stream_string(value);
      } else if (name == "type") {
        place.resource.type = stream_string(value);
      } else if (name == "name") {
        place.resource.name = stream_string(value);
      } else if (name == "provider") {
        provider = read_provider(value);
      } else if (name != "instances") {
        skip_member(name, value);
      } else if (!value.is_null()) {
        for (auto item : value.get_array()) entries.push_back(read_entry(item.get_object()));
      }
    }
    if (mode == "ephemeral") return;
    if (mode == "data") place.resource.mode = address::Mode::data;
    if ((mode != "data" && mode != "managed") || place.resource.type.empty() ||
        place.resource.name.empty()) {
      throw Failure{fmt::format("the resource {} lacks a valid mode, type or name", place.text())};
    }
    if (entries.empty()) return;
    Resource& resource = state_.resources[place];
    for (Entry& entry : entries) {
      if (entry.provider == nullptr) entry.provider = provider;
      add_entry(place, resource, std::move(entry));
    }
  }

  static void add_entry(const address::AbsResource& place, Resource& resource, Entry entry) {
    const auto refuse = [&](std::string_view problem) {
      throw Failure{fmt::format("{}{} {}", place.text(), entry.key.text(), problem)};
    };
    if (entry.provider == nullptr) refuse("names no provider");
    if (resource.instances.empty()) resource.provider = entry.provider->config;
    if (resource.provider != entry.provider->config) {
      refuse("has another provider configuration than the instance before it");
    }
    if (!entry.deposed.empty() && entry.deposed.size() != 8) refuse("has an invalid deposed key");
    if (entry.object.attributes.empty() && entry.object.flat_attributes.empty()) {
      entry.object.attributes = "{}";
    }
    Instance& instance =
        resource.instances.try_emplace(resource.instances.end(), entry.key)->second;
    instance.provider_key = entry.provider->key;
    ObjectPtr& slot =
        entry.deposed.empty() ? instance.current : instance.deposed[std::string(entry.deposed)];
    if (slot) refuse("is there twice");
    slot = std::make_shared<const Object>(std::move(entry.object));
  }

  Entry read_entry(stream::object json) {
    Entry entry;
    for (auto member : json) {
      const std::string_view name = member.unescaped_key();
      stream::value value = member.value();
      if (value.is_null()) continue;
      if (name == "index_key") {
        entry.key = value.type() == stream::json_type::string
                        ? address::InstanceKey(std::string(stream_string(value)))
                        : address::InstanceKey(value.get_int64().value());
      } else if (name == "deposed") {
        entry.deposed = stream_string(value);
      } else if (name == "provider") {
        entry.provider = read_provider(value);
      } else {
        read_object_member(name, value, entry.object);
      }
    }
    return entry;
  }

  void read_object_member(std::string_view name, stream::value value, Object& object) {
    if (name == "attributes") {
      object.attributes = Attributes(text_, raw(value, '{'));
    } else if (name == "schema_version") {
      object.schema_version = value.get_int64();
      if (object.schema_version < 0) throw Failure{"an object has a negative schema version"};
    } else if (name == "sensitive_attributes") {
      object.sensitive_paths = once(paths_, raw(value, '['), [](std::string_view text) {
        return read_paths(parse_state_part(text).root());
      });
    } else if (name == "dependencies") {
      object.dependencies = once(dependencies_, raw(value, '['), read_dependencies);
    } else if (name == "private") {
      auto bytes = from_base64(stream_string(value));
      if (!bytes) throw Failure{"the private data of an object is not base64"};
      object.private_data = *std::move(bytes);
    } else if (name == "create_before_destroy") {
      object.create_before_destroy = value.get_bool();
    } else if (name == "status") {
      const std::string_view status = stream_string(value);
      object.tainted = status == "tainted";
      if (!object.tainted && !status.empty()) throw Failure{"an object has an unknown status"};
    } else if (name == "attributes_flat") {
      const JsonDocument flat = parse_state_part(raw(value, '{'));
      for (const Json& item : flat.root().children()) {
        object.flat_attributes.emplace(item.key(), item.text());
      }
    } else {
      skip_member(name, value);
    }
  }

  const ProviderInstance* read_provider(stream::value value) {
    const std::string_view text = stream_string(value);
    return text.empty() ? nullptr : &once(providers_, text, read_provider_instance);
  }

  static Dependencies read_dependencies(std::string_view text) {
    const JsonDocument document = parse_state_part(text);
    std::vector<std::string> list;
    for (const Json& item : document.root().children()) {
      if (item.kind() != JsonKind::string) throw Failure{"a dependency is not a string"};
      auto name = read_dependency(item.text());
      if (!name) {
        throw Failure{
            fmt::format("the dependency {} is not the address of a resource", quote(item.text()))};
      }
      list.push_back(*std::move(name));
    }
    if (list.empty()) return nullptr;
    std::sort(list.begin(), list.end());
    return std::make_shared<const std::vector<std::string>>(std::move(list));
  }

  /// Keys point into the text or the parser's strings, which both last as long as the reader.
  template <typename T>
  using Cache = std::unordered_map<std::string_view, T>;

  template <typename T, typename Decode>
  static const T& once(Cache<T>& cache, std::string_view text, Decode decode) {
    auto found = cache.find(text);
    if (found == cache.end()) found = cache.emplace(text, decode(text)).first;
    return found->second;
  }

  std::shared_ptr<const std::string> text_;
  stream::parser parser_;
  stream::document document_;
  State state_;
  std::string_view hints_;
  Cache<address::ModuleInstance> modules_;
  Cache<ProviderInstance> providers_;
  Cache<std::vector<Path>> paths_;
  Cache<Dependencies> dependencies_;
};

std::nullopt_t refuse_damaged_state(std::string_view name, std::string_view cause,
                                    Diagnostics& diagnostics) {
  diagnostics.error(damaged_code, "Failed to load state")
      .because(fmt::format("{} is not a valid state: {}. It was left as it is.", name, cause))
      .fix("Restore it from a backup, such as the .backup file beside it.");
  return std::nullopt;
}

std::nullopt_t refuse_state_version(StateReader& reader, std::string_view name,
                                    Diagnostics& diagnostics) {
  const std::string version = reader.peek("version");
  if (version.empty() && !reader.peek("encrypted_data").empty()) {
    diagnostics.error("state-encrypted"_code, "Unsupported state file format")
        .because(fmt::format("{} is encrypted, and no encryption is configured for it.", name))
        .fix("Give its method and key in an encryption block, or in TF_ENCRYPTION.");
  } else if (version.empty() || version.find_first_not_of("0123456789") != std::string::npos) {
    refuse_damaged_state(name, "it has no format version", diagnostics);
  } else if (version.size() == 1 && version < "4") {
    diagnostics.error("state-too-old"_code, "Unsupported state file format")
        .because(fmt::format("{} has format {}, from before Terraform 0.7.", name, version))
        .fix("Apply once with Terraform 0.11, which upgrades it.");
  } else {
    diagnostics.error("state-too-new"_code, "Unsupported state file format")
        .because(fmt::format("{} has format {}, and Loam knows formats 3 and 4.", name, version))
        .fix("Use the program that wrote it, or a later Loam.");
  }
  return std::nullopt;
}

}  // namespace

std::optional<State> read_state(std::string bytes, std::string_view name,
                                Diagnostics& diagnostics) {
  if (bytes.empty()) return State();
  // The parser checks UTF-8 itself, so the usual state needs no pass for its encoding.
  if (!bytes.starts_with("{\"") && !bytes.starts_with("{\n ")) {
    auto text = decode_text(std::move(bytes));
    if (!text) return refuse_damaged_state(name, text.error().message, diagnostics);
    bytes = *std::move(text);
    if (!trim(bytes).starts_with('{')) {
      return refuse_damaged_state(name, "it does not start with \"{\"", diagnostics);
    }
  }
  bytes.reserve(bytes.size() + simdjson::SIMDJSON_PADDING);
  std::optional<StateReader> reader;
  const auto refuse = [&](const std::string& cause) {
    return refuse_damaged_state(name, reader ? cause + reader->place() : cause, diagnostics);
  };
  try {
    const std::string_view text = reader.emplace(std::move(bytes)).text();
    const std::string version = reader->peek("version");
    if (version == "3") return read_format_3(text);
    if (version != "4") return refuse_state_version(*reader, name, diagnostics);
    State state = reader->read();
    add_old_dependencies(text, state);
    return state;
  } catch (const simdjson::simdjson_error& error) {
    const bool mistyped = error.error() == simdjson::INCORRECT_TYPE;
    return refuse(mistyped ? "a part of it has the wrong type"
                           : "its JSON is cut short or malformed");
  } catch (const Failure& failure) {
    return refuse(failure.message);
  }
}

}  // namespace loam::state
