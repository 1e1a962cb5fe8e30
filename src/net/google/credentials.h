#pragma once

#include <string>
#include <vector>

#include "net/google/api.h"
#include "net/google/tokens.h"
#include "net/http.h"
#include "net/renewed.h"

namespace loam::net::google {

/// Where none is set, application default credentials are used: the file that
/// `GOOGLE_APPLICATION_CREDENTIALS` names, else gcloud's, else the metadata server.
struct CredentialSettings {
  std::string access_token;  // Comes first.
  std::string credentials;   // A credentials file's path, or its JSON.
  std::string impersonate_service_account;
  std::vector<std::string> delegates;
  std::string scope{cloud_platform_scope};
  std::string directory;  // Where relative paths start.
  std::string universe_domain{public_universe};
};

/// Fills what is unset from `GOOGLE_OAUTH_ACCESS_TOKEN`, `GOOGLE_CREDENTIALS` and
/// `GOOGLE_IMPERSONATE_SERVICE_ACCOUNT`.
[[nodiscard]] CredentialSettings with_environment(CredentialSettings settings,
                                                  const Environment& environment);

/// Gets an access token when one is first needed, and a new one before that expires. Thread-safe.
class Credentials {
 public:
  /// `http` must outlive this. Its environment is the one that is read.
  Credentials(const HttpClient& http, CredentialSettings settings);

  /// The headers that authorise a request. Throws `CloudError` or `HttpError`.
  [[nodiscard]] Fields headers() const;
  /// For when a service refuses the token before its time.
  void forget() const { token_.forget(); }

 private:
  const HttpClient& http_;
  Renewed<Token> token_;
};

}  // namespace loam::net::google
