#include "net/aws/sources.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/process.h"
#include "base/strings.h"
#include "net/proxy.h"

namespace loam::net::aws {
namespace {

Credentials credentials_in(const Json& reply, std::string_view token_name,
                           std::string_view origin) {
  return checked_credentials({.access_key = std::string(reply["AccessKeyId"].text()),
                              .secret_key = std::string(reply["SecretAccessKey"].text()),
                              .token = std::string(reply[token_name].text())},
                             reply["Expiration"].text(), origin);
}

Credentials role_credentials_in(const Response& reply, std::string_view origin) {
  if (!reply.ok()) throw refusal(fmt::format("get credentials from {}", origin), reply);
  const auto document = parse_json_object(reply.body, fmt::format("the reply of {}", origin));
  return credentials_in(document.root(), "Token", origin);
}

/// Plain HTTP must stay on this machine or go to the agents of ECS and EKS.
bool may_carry_credentials(const Url& url) {
  return url.scheme == "https" || is_loopback(url) || url.host == "169.254.170.2" ||
         url.host == "169.254.170.23" || url.host == "[fd00:ec2::23]";
}

bool may_ask_instance(const Config& config) {
  return !config.options().skip_metadata_api_check.value_or(
      ascii_lower(config.variable("AWS_EC2_METADATA_DISABLED")) == "true");
}

std::string instance_endpoint(const Config& config) {
  const Options& options = config.options();
  const std::string mode = ascii_lower(config.setting("ec2_metadata_service_endpoint_mode",
                                                      options.ec2_metadata_service_endpoint_mode));
  if (!mode.empty() && mode != "ipv4" && mode != "ipv6") {
    throw CloudError("ec2_metadata_service_endpoint_mode must be IPv4 or IPv6");
  }
  std::string url =
      config.setting("ec2_metadata_service_endpoint", options.ec2_metadata_service_endpoint);
  if (url.empty()) url = config.variable("AWS_METADATA_URL");
  if (url.empty()) return mode == "ipv6" ? "http://[fd00:ec2::254]" : "http://169.254.169.254";
  const auto parsed = Url::parse(url);
  if (!parsed) throw CloudError("ec2_metadata_service_endpoint is not a URL");
  return parsed->origin();
}

/// The header of an IMDSv2 session, or none where only version 1 answers.
Fields instance_session(const Config& config, const HttpClient& http, const std::string& origin) {
  const bool may_do_without = !config.is_on("ec2_metadata_v1_disabled");
  try {
    const Response reply = http.send({.method = "PUT",
                                      .url = origin + "/latest/api/token",
                                      .headers = {{"X-aws-ec2-metadata-token-ttl-seconds", "300"}},
                                      .follow_redirects = false});
    if (reply.ok()) return {{"X-aws-ec2-metadata-token", std::string(trim(reply.body))}};
    if (may_do_without && reply.status >= 403 && reply.status <= 405) return {};
    throw refusal("open a session with the instance metadata service", reply);
  } catch (const HttpError& error) {
    // In a container, the reply may be one hop short of arriving.
    if (may_do_without && error.kind() == HttpError::Kind::cut) return {};
    throw;
  }
}

}  // namespace

Credentials checked_credentials(Credentials credentials, std::string_view expiry,
                                std::string_view origin) {
  if (credentials.access_key.empty() || credentials.secret_key.empty()) {
    throw CloudError(fmt::format("{} lacks the access key or the secret key", origin));
  }
  if (!expiry.empty()) {
    credentials.expiry = parse_instant(expiry);
    if (!credentials.expiry) throw CloudError(fmt::format("{} gave an unreadable expiry", origin));
  }
  return credentials;
}

Credentials process_credentials(const Config& config, const Section& profile) {
  const std::string origin = fmt::format("credential_process of profile {}", quote(profile.name));
  const ProcessResult result =
      run_process({.command = {"/bin/sh", "-c", profile.get("credential_process")},
                   .directory = config.options().directory,
                   .environment = config.options().http.environment,
                   .own_group = true});
  if (!result.status.succeeded()) {
    throw CloudError(
        fmt::format("{} failed with {}: {}", origin, result.status.text(), trim(result.errors)));
  }
  const auto document = parse_json_object(result.output, "the output of " + origin);
  if (document.root()["Version"].text() != "1") {
    throw CloudError(fmt::format("the output of {} does not have Version 1", origin));
  }
  return credentials_in(document.root(), "SessionToken", origin);
}

bool is_in_container(const Config& config) {
  return !config.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI").empty() ||
         !config.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI").empty();
}

Credentials container_credentials(const Config& config) {
  const std::string relative = config.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  Request request{.url = relative.empty() ? config.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                          : "http://169.254.170.2" + relative,
                  .follow_redirects = false};
  const auto url = Url::parse(request.url);
  if (!url || !may_carry_credentials(*url)) {
    throw CloudError(
        "AWS_CONTAINER_CREDENTIALS_FULL_URI must use HTTPS, a loopback address, or the address of "
        "the ECS or EKS agent");
  }
  const std::string file = config.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const std::string token = file.empty() ? config.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN")
                                         : read_file(config.path(file));
  if (!token.empty()) request.headers.emplace_back("Authorization", trim(token));
  const HttpOptions& usual = config.http().options();
  const HttpClient http(url->scheme == "https" ? usual : link_local_options(usual));
  return role_credentials_in(http.send(request), "the container's credentials service");
}

Credentials instance_credentials(const Config& config) {
  if (!may_ask_instance(config)) throw CloudError("the instance metadata service is turned off");
  const std::string origin = instance_endpoint(config);
  const HttpClient http(link_local_options(config.http().options()));
  Request request{.url = origin + "/latest/meta-data/iam/security-credentials/",
                  .headers = instance_session(config, http, origin),
                  .follow_redirects = false};
  const Response roles = http.send(request);
  if (!roles.ok()) throw refusal("find the instance's role", roles);
  request.url += percent_encode(trim(split(roles.body, '\n').front()), "+=,@");
  return role_credentials_in(http.send(request), "the instance metadata service");
}

}  // namespace loam::net::aws
