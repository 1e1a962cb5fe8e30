#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "schema/schema.h"
#include "wire/messages.pb.h"

namespace loam::test_provider {

using Complaints = google::protobuf::RepeatedPtrField<wire::Complaint>;

/// What the calls of one process share.
struct Context {
  int protocol = 6;
  std::string quirks;
  std::string log_path;

  std::string prefix;  // Written only by the configure call.
  std::atomic<bool> configured = false;
  std::atomic<bool> gave_schema = false;
  Cancellation stopped;

  [[nodiscard]] bool has_quirk(std::string_view name) const;
  void log(std::string_view verb, std::string_view type = {}, std::string_view subject = {}) const;

  /// Does what the argument `name` of `object` asks, if that is common to all calls, and returns
  /// what it asks.
  std::string misbehave(const Value& object, const char* name, Complaints* complaints) const;
};

void complain(Complaints* complaints, const std::string& summary, const std::string& detail,
              const char* attribute = nullptr,
              wire::Complaint::Severity severity = wire::Complaint::ERROR);

[[nodiscard]] Value decode(const wire::Encoded& encoded, Type type);
void encode(const Value& value, Type type, wire::Encoded* into);

[[nodiscard]] std::string text_at(const Value& object, std::string_view name);
/// Null if `how` is "null", with the string attribute `name` unknown if it is "unknown".
[[nodiscard]] Value spoilt(const Value& object, const std::string& how, std::string_view name);
/// The object with one attribute changed.
[[nodiscard]] Value with(const Value& object, std::string_view name, const Value& value);

}  // namespace loam::test_provider
