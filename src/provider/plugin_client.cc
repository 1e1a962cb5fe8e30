#include "provider/plugin_client.h"

#include <fmt/core.h>

#include <algorithm>

#include "value/json_codec.h"
#include "value/msgpack_codec.h"

namespace loam::provider {
namespace {

Problem decode_complaint(const wire::Complaint& complaint) {
  const bool is_warning = complaint.severity() == wire::Complaint::WARNING;
  Problem problem = make_problem(is_warning ? "provider-warning"_code : "provider-error"_code,
                                 complaint.summary(), complaint.detail());
  if (is_warning) problem.diagnostic.severity = Severity::warning;
  problem.path = decode_path(complaint.path());
  return problem;
}

/// Some releases of the plugin framework say that they need no schema call, and then do. Only
/// its very words count: the call is sent again, and after any other error it may have had effects.
bool misses_schema_call(const wire::Complaint& complaint) {
  const std::string& summary = complaint.summary();
  return summary == "Resource Type Not Found" || summary == "Data Source Type Not Found" ||
         summary == "Ephemeral Resource Type Not Found";
}

SchemaImage image_of(const wire::SchemaReply& reply) {
  using Section = SchemaImage::Section;
  std::vector<SchemaImage::Part> parts{{Section::capabilities, {}, reply.capabilities()},
                                       {Section::settings, {}, reply.settings()}};
  if (reply.has_meta()) parts.push_back({Section::meta, {}, reply.meta()});
  const auto add = [&](Section section, const auto& entries) {
    for (const wire::Entry& entry : entries) parts.push_back({section, entry.key(), entry.value()});
  };
  add(Section::managed, reply.resources());
  add(Section::data, reply.data_sources());
  add(Section::ephemeral, reply.ephemeral_resources());
  add(Section::functions, reply.functions());
  return SchemaImage::build(std::move(parts));
}

}  // namespace

Path decode_path(const wire::AttributePath& path) {
  Path steps;
  for (const wire::Step& step : path.steps()) {
    if (step.has_attribute()) {
      steps.push_back(PathStep::attribute(step.attribute()));
    } else {
      steps.push_back(PathStep::index(step.has_key() ? Value::string(step.key())
                                                     : Value::integer(step.index())));
    }
  }
  return steps;
}

Problem make_problem(Code code, std::string summary, std::string cause, std::string remedy) {
  return {.diagnostic = {.code = std::string(code.name),
                         .summary = std::move(summary),
                         .detail = std::move(cause),
                         .remedy = std::move(remedy)}};
}

Problem PluginClient::describe(wire::Method method, const wire::CallFailure& failure) const {
  const std::string_view name = wire::method_name(method, connection_->protocol());
  switch (failure.kind) {
    case wire::CallFailure::Kind::disconnected:
      return make_problem(
          "provider-crashed"_code, "Plugin did not respond",
          fmt::format("Provider {} did not answer {}: {}", title_, name, failure.message),
          "Unless something killed the process, this is a bug in the provider: report it to its "
          "maintainers, or try another version.");
    case wire::CallFailure::Kind::unimplemented:
      return make_problem("provider-call-unsupported"_code, "Unsupported plugin method",
                          fmt::format("Provider {} does not implement {}.", title_, name),
                          "Use a newer version of the provider.");
    default:
      return make_problem(
          "provider-call-failed"_code, "Plugin error",
          fmt::format("Provider {} failed in {}: {}", title_, name, failure.message));
  }
}

Problem PluginClient::bad_reply(const std::string& fault) const {
  return make_problem("provider-bad-reply"_code, "Provider returned an invalid reply",
                      fmt::format("Provider {} sent {}.", title_, fault),
                      "This is a bug in the provider: report it to its maintainers.");
}

std::optional<Problem> PluginClient::send(wire::Method method, const std::string& request,
                                          Message& reply) {
  const wire::CallResult result = connection_->call(method, request);
  if (result && reply.ParseFromString(*result)) return std::nullopt;
  reply.Clear();
  return result ? bad_reply("a message that cannot be decoded") : describe(method, result.error());
}

std::optional<SchemaImage> PluginClient::fetch_schema(Problems& problems) {
  wire::SchemaReply reply;
  if (auto failure = send(wire::Method::schema, {}, reply)) {
    problems.push_back(std::move(*failure));
    return std::nullopt;
  }
  asked_for_schema_ = true;
  bool failed = false;
  for (const wire::Complaint& complaint : reply.complaints()) {
    failed |= problems.emplace_back(decode_complaint(complaint)).diagnostic.is_error();
  }
  if (failed) return std::nullopt;
  return image_of(reply);
}

void PluginClient::exchange(wire::Method method, const Message& request, Message& reply,
                            const Complaints& complaints, Problems& problems) {
  const bool may_miss_schema_call = !asked_for_schema_;
  const std::string bytes = request.SerializeAsString();
  std::optional<Problem> failure = send(method, bytes, reply);
  if (may_miss_schema_call && std::ranges::any_of(complaints, misses_schema_call)) {
    if (!asked_for_schema_) fetch_schema(problems);
    failure = send(method, bytes, reply);
  }
  if (failure) problems.push_back(std::move(*failure));
  for (const wire::Complaint& complaint : complaints) {
    problems.push_back(decode_complaint(complaint));
  }
}

Value PluginClient::decode(const wire::Encoded& encoded, Type type, Problems& problems) const {
  if (encoded.msgpack().empty() && encoded.json().empty()) return Value::null(type);
  ValueResult value = encoded.msgpack().empty()
                          ? value_from_json(std::string_view(encoded.json()), type)
                          : value_from_msgpack(encoded.msgpack(), type);
  if (value) return std::move(*value);
  problems.push_back(bad_reply("a value that does not fit its schema: " + value.error().text()));
  return Value::null(type);
}

}  // namespace loam::provider
