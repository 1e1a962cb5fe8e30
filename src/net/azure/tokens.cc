#include "net/azure/tokens.h"

#include <fmt/core.h>

#include <chrono>
#include <system_error>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/strings.h"
#include "net/azure/certificate.h"
#include "net/azure/refusal.h"

namespace loam::net::azure {
namespace {

constexpr const char* form_type = "application/x-www-form-urlencoded";

Token token_in(const Json& reply, std::string_view member, std::string_view origin) {
  Token token{.value = std::string(reply[member].text()),
              .expiry = present_instant() + std::chrono::minutes(5),  // The least that any gives.
              .subscription_id = std::string(reply["subscription"].text())};
  if (token.value.empty()) throw CloudError(fmt::format("{} gave no access token", origin));
  if (const auto moment = parse_count(reply["expires_on"].text())) {
    token.expiry = Instant(std::chrono::seconds(*moment));
  } else if (const auto life = parse_count(reply["expires_in"].text())) {
    token.expiry = present_instant() + std::chrono::seconds(*life);
  }
  return token;
}

JsonDocument ask_for_token(const HttpClient& http, Request request, std::string_view origin) {
  request.follow_redirects = false;
  const Response reply = http.send(request);
  if (!reply.ok()) throw refusal(fmt::format("get a token from {}", origin), reply);
  return parse_json_object(reply.body, fmt::format("the reply of {}", origin));
}

std::string with_parameters(std::string_view url, const Fields& parameters) {
  return fmt::format("{}{}{}", url, url.find('?') == std::string_view::npos ? '?' : '&',
                     encode_query(parameters));
}

/// One attempt to get a token.
class TokenFetch {
 public:
  TokenFetch(const Options& options, const Cloud& cloud, const HttpClient& http,
             std::string_view resource)
      : options_(options),
        identity_(options.identity),
        http_(http),
        resource_(resource),
        login_(cloud.login),
        tenant_(identity_.tenant_id),
        client_(value_or_file("client_id", identity_.client_id, identity_.client_id_file)) {}

  Token run() {
    if (!identity_.client_certificate.empty() || !identity_.client_certificate_file.empty()) {
      return with_assertion(certificate_assertion(
          certificate(), identity_.client_certificate_password, client_, token_url()));
    }
    const std::string secret =
        value_or_file("client_secret", identity_.client_secret, identity_.client_secret_file);
    if (!secret.empty()) return as_client({{"client_secret", secret}});
    if (identity_.use_oidc) return with_assertion(oidc_token());
    if (identity_.use_msi) return as_managed_identity();
    if (identity_.use_aks_workload_identity) return as_workload();
    if (identity_.use_cli) return from_cli();
    throw CloudError(
        "no way to sign in to Azure is set up: give an access key, SAS token, client secret or "
        "certificate, or turn on use_oidc, use_msi, use_aks_workload_identity or use_cli");
  }

 private:
  [[nodiscard]] std::string variable(std::string_view name) const {
    return options_.http.environment.get(name);
  }

  [[nodiscard]] std::string contents(std::string_view file) const {
    return read_file(user_path(file, options_.http.environment, options_.directory));
  }

  [[nodiscard]] std::string value_or_file(std::string_view name, const std::string& value,
                                          const std::string& file) const {
    if (file.empty()) return value;
    std::string stored(trim(contents(file)));
    if (!value.empty() && value != stored) {
      throw CloudError(fmt::format("{0} differs from what is in {0}_file_path", name));
    }
    return stored;
  }

  [[nodiscard]] std::string certificate() const {
    if (identity_.client_certificate.empty()) return contents(identity_.client_certificate_file);
    return from_base64(trim(identity_.client_certificate)).value_or("");
  }

  [[nodiscard]] std::string token_url() const {
    if (tenant_.empty() || client_.empty()) {
      throw CloudError("signing in to Azure as an application needs tenant_id and client_id");
    }
    return fmt::format("{}/{}/oauth2/v2.0/token", login_, percent_encode(tenant_));
  }

  [[nodiscard]] Token as_client(Fields form) const {
    form.emplace_back("grant_type", "client_credentials");
    form.emplace_back("client_id", client_);
    form.emplace_back("scope", resource_ + "/.default");
    const Request request{.method = "POST",
                          .url = token_url(),
                          .headers = {{"Content-Type", form_type}},
                          .body = encode_query(form)};
    return token_in(ask_for_token(http_, request, "Entra ID").root(), "access_token", "Entra ID");
  }

  [[nodiscard]] Token with_assertion(const std::string& jwt) const {
    return as_client(
        {{"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
         {"client_assertion", jwt}});
  }

  [[nodiscard]] std::string oidc_token() const {
    std::string token =
        value_or_file("oidc_token", identity_.oidc_token, identity_.oidc_token_file);
    if (!token.empty()) return token;
    const std::string& url = identity_.oidc_request_url;
    if (url.empty() || identity_.oidc_request_token.empty()) {
      throw CloudError(
          "use_oidc needs oidc_token, oidc_token_file_path, or oidc_request_url with "
          "oidc_request_token");
    }
    Request request{.url = with_parameters(url, {{"audience", "api://AzureADTokenExchange"}}),
                    .headers = {{"Authorization", "Bearer " + identity_.oidc_request_token}}};
    const std::string& connection = identity_.ado_service_connection;
    if (!connection.empty()) {
      request.method = "POST";
      request.url =
          with_parameters(url, {{"api-version", "7.1"}, {"serviceConnectionId", connection}});
      request.headers.emplace_back("Content-Type", "application/json");
    }
    const char* origin = connection.empty() ? "oidc_request_url" : "Azure DevOps";
    const JsonDocument reply = ask_for_token(http_, std::move(request), origin);
    return token_in(reply.root(), connection.empty() ? "value" : "oidcToken", origin).value;
  }

  /// With what AKS puts into a pod's environment.
  Token as_workload() {
    if (tenant_.empty()) tenant_ = variable("AZURE_TENANT_ID");
    if (client_.empty()) client_ = variable("AZURE_CLIENT_ID");
    const std::string file = variable("AZURE_FEDERATED_TOKEN_FILE");
    if (file.empty())
      throw CloudError("use_aks_workload_identity needs AZURE_FEDERATED_TOKEN_FILE");
    return with_assertion(std::string(trim(contents(file))));
  }

  /// Each kind of host announces its service through other variables.
  [[nodiscard]] Request managed_identity_request() const {
    Fields query{{"resource", resource_}};
    const auto get = [&](const std::string& url, const char* version, const char* client_name,
                         Fields headers) {
      query.emplace_back("api-version", version);
      if (!client_.empty()) query.emplace_back(client_name, client_);
      return Request{.url = with_parameters(url, query), .headers = std::move(headers)};
    };
    if (const std::string url = variable("IDENTITY_ENDPOINT"); !url.empty()) {
      const std::string secret = variable("IDENTITY_HEADER");
      if (secret.empty() || !variable("IDENTITY_SERVER_THUMBPRINT").empty()) {
        throw CloudError(
            "the managed identities of Azure Arc and Service Fabric are not supported");
      }
      return get(url, "2019-08-01", "client_id", {{"X-IDENTITY-HEADER", secret}});
    }
    if (const std::string url = variable("MSI_ENDPOINT"); !url.empty()) {
      const std::string secret = variable("MSI_SECRET");
      if (!secret.empty()) return get(url, "2017-09-01", "clientid", {{"secret", secret}});
      if (!client_.empty()) query.emplace_back("client_id", client_);
      return {.method = "POST",
              .url = url,
              .headers = {{"Metadata", "true"}, {"Content-Type", form_type}},
              .body = encode_query(query)};
    }
    const std::string host = variable("AZURE_POD_IDENTITY_AUTHORITY_HOST");
    Request request =
        get((host.empty() ? "http://169.254.169.254" : host) + "/metadata/identity/oauth2/token",
            "2018-02-01", "client_id", {{"Metadata", "true"}});
    // The service answers so while it is being updated.
    request.is_transient = [](const Response& reply) {
      return reply.status == 404 || reply.status == 410;
    };
    return request;
  }

  [[nodiscard]] Token as_managed_identity() const {
    const char* origin = "the managed identity service";
    const HttpClient local(link_local_options(options_.http));
    return token_in(ask_for_token(local, managed_identity_request(), origin).root(), "access_token",
                    origin);
  }

  [[nodiscard]] Token from_cli() const {
    std::vector<std::string> command{"az", "account", "get-access-token", "--output=json",
                                     "--resource=" + resource_};
    // It takes only one of the two.
    if (!identity_.subscription_id.empty()) {
      command.push_back("--subscription=" + identity_.subscription_id);
    } else if (!tenant_.empty()) {
      command.push_back("--tenant=" + tenant_);
    }
    ProcessResult result;
    try {
      result = run_process({.command = std::move(command),
                            .directory = options_.directory,
                            .environment = options_.http.environment,
                            .own_group = true});
    } catch (const std::system_error& error) {
      throw CloudError(fmt::format(
          "no Azure credentials are set up, and the Azure CLI is not usable: {}", error.what()));
    }
    if (!result.status.succeeded()) {
      throw CloudError(fmt::format("the Azure CLI gave no token: {}", trim(result.errors)));
    }
    return token_in(parse_json_object(result.output, "the output of the Azure CLI").root(),
                    "accessToken", "the Azure CLI");
  }

  const Options& options_;
  const Identity& identity_;
  const HttpClient& http_;
  std::string resource_;
  std::string login_;
  std::string tenant_;
  std::string client_;
};

}  // namespace

Token fetch_token(const Options& options, const Cloud& cloud, const HttpClient& http,
                  std::string_view resource) {
  return TokenFetch(options, cloud, http, resource).run();
}

}  // namespace loam::net::azure
