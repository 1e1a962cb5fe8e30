#include "render/json/parts.h"

namespace loam::render {
namespace {

std::string_view status_word(state::CheckStatus status) {
  switch (status) {
    case state::CheckStatus::pass: return "pass";
    case state::CheckStatus::fail: return "fail";
    case state::CheckStatus::error: return "error";
    case state::CheckStatus::unknown: break;
  }
  return "unknown";
}

std::string_view kind_word(state::CheckKind kind) {
  switch (kind) {
    case state::CheckKind::output: return "output_value";
    case state::CheckKind::check: return "check";
    case state::CheckKind::variable: return "var";
    case state::CheckKind::resource: break;
  }
  return "resource";
}

void write_checked_object(JsonWriter& out, const state::CheckResult& check,
                          const state::CheckedObject& object) {
  out.begin_object().key("address").begin_object();
  if (!object.key.is_none()) write_known(out.key("instance_key"), object.key.value());
  write_unless_empty(out, "module", object.module.text());
  out.key("to_display").string(check.address_of(object)).end_object();
  out.key("status").string(status_word(object.status));
  if (!object.failure_messages.empty()) {
    out.key("problems").begin_array();
    for (const std::string& message : object.failure_messages) {
      out.begin_object().key("message").string(message).end_object();
    }
    out.end_array();
  }
  out.end_object();
}

void write_check(JsonWriter& out, const state::CheckResult& check) {
  out.begin_object().key("address").begin_object().key("kind").string(kind_word(check.kind));
  if (check.kind == state::CheckKind::resource) {
    out.key("mode").string(address::mode_name(check.resource.mode));
    out.key("type").string(check.resource.type);
  }
  write_unless_empty(out, "module", check.module.text());
  out.key("name").string(check.resource.name).key("to_display").string(check.address());
  out.end_object().key("status").string(status_word(check.status));
  if (!check.objects.empty()) {
    out.key("instances").begin_array();
    for (const state::CheckedObject& object : check.objects) {
      write_checked_object(out, check, object);
    }
    out.end_array();
  }
  out.end_object();
}

}  // namespace

void write_checks(JsonWriter& out, const std::vector<state::CheckResult>& checks) {
  if (checks.empty()) return;
  out.key("checks").begin_array();
  for (const state::CheckResult& check : checks) write_check(out, check);
  out.end_array();
}

}  // namespace loam::render
