#include "context.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "base/file.h"
#include "base/strings.h"
#include "value/msgpack_codec.h"

namespace loam::test_provider {

bool Context::has_quirk(std::string_view name) const {
  return std::ranges::count(split(quirks, ','), name) != 0;
}

void Context::log(std::string_view verb, std::string_view type, std::string_view subject) const {
  if (log_path.empty()) return;
  const Descriptor file(::open(log_path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644));
  const std::string line = fmt::format("{} {} {}", verb, type, subject);
  write_all(file.get(), fmt::format("{}\n", trim(line)), log_path);
}

std::string Context::misbehave(const Value& object, const char* name,
                               Complaints* complaints) const {
  const std::string how = text_at(object, name);
  const std::string detail = fmt::format("The argument {} is {}.", name, quote(how));
  if (how == "crash") {
    write_all(STDERR_FILENO,
              "{\"@level\":\"debug\",\"@message\":\"a log line\"}\n"
              "panic: crashed on request\n\ngoroutine 1 [running]:\nmain.misbehave()\n",
              "standard error");
    ::_exit(2);
  }
  if (how == "sleep" || how == "linger") {
    log("sleeping", text_at(object, "path"));
    while (stopped.sleep_for(std::chrono::hours(1))) continue;
  }
  if (how == "sleep") complain(complaints, "Stopped on request", detail);
  if (how == "not-found") complain(complaints, "Machine Type Not Found", detail);
  if (how == "error" || how == "partial") complain(complaints, "Failed on request", detail, name);
  if (how == "warning") {
    complain(complaints, "Warned on request", detail, name, wire::Complaint::WARNING);
  }
  return how;
}

void complain(Complaints* complaints, const std::string& summary, const std::string& detail,
              const char* attribute, wire::Complaint::Severity severity) {
  wire::Complaint* complaint = complaints->Add();
  complaint->set_severity(severity);
  complaint->set_summary(summary);
  complaint->set_detail(detail);
  if (attribute != nullptr) complaint->mutable_path()->add_steps()->set_attribute(attribute);
}

Value decode(const wire::Encoded& encoded, Type type) {
  const ValueResult value = value_from_msgpack(encoded.msgpack(), type);
  if (!value) throw std::runtime_error("the engine sent a bad value: " + value.error().text());
  return *value;
}

void encode(const Value& value, Type type, wire::Encoded* into) {
  into->set_msgpack(value_to_msgpack(value, type));
}

std::string text_at(const Value& object, std::string_view name) {
  return std::string(object.get(name).as_string());
}

Value spoilt(const Value& object, const std::string& how, std::string_view name) {
  if (how == "null") return Value::null(object.type());
  return how == "unknown" ? with(object, name, Value::unknown(Type::string())) : object;
}

Value with(const Value& object, std::string_view name, const Value& value) {
  std::vector<Value> members(object.elements().begin(), object.elements().end());
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (object.key(i) == name) members[i] = value;
  }
  return Value::object(object.type(), std::move(members));
}

}  // namespace loam::test_provider
