#include "net/aws/service.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "net/resend.h"
#include "net/xml.h"

namespace loam::net::aws {
namespace {

/// Most of these come with the status 400.
constexpr std::array<std::string_view, 14> transient_codes{
    "ConditionalRequestConflict",
    "IDPCommunicationError",
    "OperationAborted",
    "PriorRequestNotComplete",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "RequestThrottledException",
    "RequestTimeout",
    "SlowDown",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
    "TransactionConflictException",
};

std::string code_of(const Response& reply) { return reply.ok() ? "" : refusal({}, reply).code(); }

bool asks_for_another_try(const Response& reply) {
  return std::find(transient_codes.begin(), transient_codes.end(), code_of(reply)) !=
         transient_codes.end();
}

}  // namespace

CloudError refusal(std::string_view action, const Response& reply) {
  if (const auto document = JsonDocument::parse(reply.body)) {
    const Json& root = document->root();
    std::string code(root["__type"].text());
    if (code.empty()) code = reply.header("X-Amzn-ErrorType");
    code = code.substr(code.find('#') + 1);  // The whole is "NAMESPACE#CODE:URL".
    const Json* message = root.find("message");
    return {action, reply, code.substr(0, code.find(':')),
            (message != nullptr ? *message : root["Message"]).text()};
  }
  const Xml xml(reply.body);
  return {action, reply, xml.text("//Error/Code"), xml.text("//Error/Message")};
}

Service::Service(const Config& config, const ServiceName& name, std::string_view region,
                 SharedCredentials credentials)
    : http_(&config.http()),
      name_(name),
      scope_{std::string(region), std::string(name.id)},
      url_(endpoint(config, name, region)),
      credentials_(std::move(credentials)) {}

Response Service::send(Request request, const std::string& file) const {
  request.follow_redirects = false;  // A signature holds for one URL.
  request.is_transient = asks_for_another_try;
  if (credentials_) {
    request.authorize = [this](const Request& attempt) {
      return sign(attempt, credentials_->get(), scope_, present_instant());
    };
  }
  const auto once = [&] {
    return file.empty() ? http_->send(request) : http_->download(request, file);
  };
  return send_renewing(credentials_.get(), once, [](const Response& reply) {
    return code_of(reply).starts_with("ExpiredToken");
  });
}

JsonDocument Service::call(std::string_view action, std::string json,
                           std::string_view subject) const {
  const Response reply =
      send({.method = "POST",
            .url = url_ + "/",
            .headers = {{"Content-Type", fmt::format("application/x-amz-json-{}", name_.protocol)},
                        {"X-Amz-Target", fmt::format("{}.{}", name_.target, action)}},
            .body = std::move(json)});
  if (!reply.ok()) {
    throw refusal(
        fmt::format("call {}:{}{}{}", name_.id, action, subject.empty() ? "" : " on ", subject),
        reply);
  }
  return parse_json_object(reply.body, fmt::format("the reply to {}:{}", name_.id, action));
}

}  // namespace loam::net::aws
