#include "server/api/context.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <set>

#include "base/hash.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "server/api/messages.h"
#include "server/api/replies.h"
#include "server/model/codec.h"
#include "server/model/spelling.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

namespace loam::server::api {
namespace {

bool is_request_id(std::string_view id) {
  constexpr std::string_view zero = "00000000-0000-0000-0000-000000000000";
  return id != zero &&
         std::equal(id.begin(), id.end(), zero.begin(), zero.end(), [](unsigned char c, char form) {
           return form == '-' ? c == '-' : std::isxdigit(c) != 0;
         });
}

/// Google's clients add these to any call. They change nothing here.
bool is_format_parameter(std::string_view name, std::string_view value) {
  return name == "prettyPrint" || (name == "alt" && value == "json");
}

/// PostgreSQL takes no other.
void demand_plain_text(std::string_view name, std::string_view text) {
  if (text.find('\0') == std::string_view::npos && is_valid_utf8(text)) return;
  refuse_argument(fmt::format("{} must be UTF-8, with no null character.", name));
}

}  // namespace

std::string excerpt(std::string_view given) { return quote(given.substr(0, 80)); }

void refuse_argument(const std::string& message) {
  throw Refusal(Refusal::Code::invalid_argument, message);
}

void Context::check_parameters() const {
  std::set<std::string_view> seen;
  for (const auto& [given, value] : request.query) {
    if (is_format_parameter(given, value)) continue;
    std::vector<std::string> known;
    std::string_view found;
    for (const Parameter& declared : route.parameters) {
      known.emplace_back(declared.name);
      if (is_spelling_of(given, declared.name)) found = declared.name;
    }
    if (found.empty()) {
      refuse_argument(fmt::format("This call has no parameter {}. It takes {}.", excerpt(given),
                                  known.empty() ? "none" : join(known, ", ")));
    }
    if (!seen.insert(found).second) refuse_argument(fmt::format("{} is given twice.", found));
    demand_plain_text(found, value);
  }
}

std::string Context::parameter(std::string_view wanted) const {
  for (const auto& [given, value] : request.query) {
    if (is_spelling_of(given, wanted)) return value;
  }
  return {};
}

std::int64_t Context::count_parameter(std::string_view wanted) const {
  const std::string text = parameter(wanted);
  std::int64_t count = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (!text.empty() && (problem != std::errc() || *end != '\0' || count < 0)) {
    refuse_argument(fmt::format("{} must be a whole number that is not negative.", wanted));
  }
  return count;
}

bool Context::boolean_parameter(std::string_view wanted) const {
  const std::string text = ascii_lower(parameter(wanted));
  if (!text.empty() && text != "true" && text != "false") {
    refuse_argument(fmt::format("{} must be true or false.", wanted));
  }
  return text == "true";
}

void Context::check_message() const {
  // Records are checked as they are read.
  const Shape* shape = route.takes.shape;
  if (shape == nullptr || !is_message(*shape) || trim(body).empty()) return;
  const JsonDocument document = parse_json(body);
  if (document.root().kind() != JsonKind::object) refuse_argument("The body must be an object.");
  const std::vector<Shape::Field>& fields = shape->fields;
  for (const Json& member : document.root().children()) {
    const auto field = std::find_if(fields.begin(), fields.end(), [&](const Shape::Field& known) {
      return is_spelling_of(member.key(), known.name);
    });
    if (field == fields.end()) {
      refuse_argument(fmt::format("This call's body has no field {}.", excerpt(member.key())));
    }
    // Google's JSON has a 64-bit number, as its lock ids are, with or without quotes.
    const bool is_text = member.kind() == JsonKind::string || member.kind() == JsonKind::number;
    const bool wants_text = field->shape->kind == Shape::Kind::text;
    if (member.is_null()) continue;
    if (wants_text ? !is_text : member.kind() != JsonKind::boolean) {
      refuse_argument(
          fmt::format("{} must be {}.", field->name, wants_text ? "a string" : "true or false"));
    }
    demand_plain_text(field->name, member.text());
  }
}

std::string Context::message_field(std::string_view wanted) const {
  if (trim(body).empty()) return {};
  const JsonDocument document = parse_json(body);
  for (const Json& member : document.root().children()) {
    if (is_spelling_of(member.key(), wanted) && !member.is_null())
      return std::string(member.text());
  }
  return {};
}

http::Response Context::start_operation(const std::function<Operation(const Call&)>& start) const {
  const std::string id = ascii_lower(parameter(request_id_parameter.name));
  if (!id.empty() && !is_request_id(id)) {
    refuse_argument("requestId must be a UUID, and not the one that is all zeros.");
  }
  // An id that is used again for something else does not hide that other request.
  const std::string scope = fmt::format("{} {} {} {} {}", id, route.id, name,
                                        parameter("deploymentId"), parameter("previewId"));
  const std::string key = "request/" + to_hex(digest(Digest::sha256, scope));
  return record_reply(services.store.write([&](Transaction& tx) {
    if (id.empty()) return start(call(tx));
    if (const std::optional<std::string> seen = find_note(tx, key)) {
      const auto first = from_json<Operation>(*seen, Form::stored);
      return find<Operation>(tx, first.name).value_or(first);
    }
    Operation operation = start(call(tx));
    put_note(tx, key, to_json(operation, Form::stored), std::chrono::hours(24));
    return operation;
  }));
}

}  // namespace loam::server::api
