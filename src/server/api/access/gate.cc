#include "server/api/access/gate.h"

#include <fmt/core.h>

#include <utility>

#include "base/hash.h"
#include "base/strings.h"

namespace loam::server::api {
namespace {

constexpr double failures_at_once = 30;
constexpr double failures_per_second = 0.5;
constexpr double seconds_of_burst = 5;
constexpr std::size_t most_working_hashes = 100'000;

std::string token_in_header(std::string_view authorization) {
  const std::string_view scheme = authorization.substr(0, authorization.find(' '));
  const std::string_view rest = trim(authorization.substr(scheme.size()));
  if (ascii_lower(scheme) == "bearer") return std::string(rest);
  if (ascii_lower(scheme) != "basic") return {};
  const std::string user_and_password = from_base64(rest).value_or("");
  return user_and_password.substr(user_and_password.find(':') + 1);
}

/// A page of another origin cannot add a header without a leave that this server never gives.
void refuse_forged_change(const http::Request& request) {
  if (request.method != "GET" && request.method != "HEAD" && request.header("X-Loam-Web") != "1") {
    throw Refusal(Refusal::Code::permission_denied,
                  "A change made with a session's cookie needs the header X-Loam-Web: 1.");
  }
}

void refuse_foreign_form(const http::Request& request) {
  const std::string site = request.header("Sec-Fetch-Site");
  if (site == "cross-site" || site == "same-site") {
    throw Refusal(Refusal::Code::permission_denied, "Sign in on this server's own page.");
  }
}

}  // namespace

std::string session_secret(const http::Request& request) {
  const std::string cookies = request.header("Cookie");
  for (const std::string_view cookie : split(cookies, ';')) {
    const std::size_t equals = cookie.find('=');
    if (equals != std::string_view::npos && trim(cookie.substr(0, equals)) == session_cookie) {
      return std::string(trim(cookie.substr(equals + 1)));
    }
  }
  return {};
}

Gate::Gate(Store& store, std::int64_t requests_per_second)
    : store_(store),
      requests_per_second_(requests_per_second),
      requests_(static_cast<double>(requests_per_second),
                static_cast<double>(requests_per_second) * seconds_of_burst),
      failures_(failures_per_second, failures_at_once) {}

Gate::Credential Gate::credential_of(const Context& context) {
  const http::Request& request = context.request;
  switch (context.route.proof) {
    case Proof::token:
      if (const std::string header = request.header("Authorization"); !header.empty()) {
        return {{}, token_in_header(header)};
      }
      return {session_kind, session_secret(request)};
    case Proof::form:
      return {{}, std::string(trim(net::field(net::decode_query(context.body), "token")))};
    case Proof::link: return {link_kind, request.parameter("token")};
    case Proof::signature:
    case Proof::none: break;
  }
  return {};
}

void Gate::check_head(Context& context) {
  const Proof proof = context.route.proof;
  if (proof == Proof::token || proof == Proof::link) return identify(context);
  limit_rate(fmt::format("{} {}", context.route.id, context.request.peer));
  if (proof == Proof::form) refuse_foreign_form(context.request);
}

void Gate::check_body(Context& context) {
  if (context.route.proof == Proof::form) identify(context);
}

void Gate::identify(Context& context) {
  const Credential credential = credential_of(context);
  const std::string& peer = context.request.peer;
  if (credential.secret.empty()) {
    limit_rate(peer);
    throw Refusal(Refusal::Code::unauthenticated,
                  "This needs a token. Send it as `Authorization: Bearer TOKEN`.");
  }
  std::string hash = hash_secret(credential.secret);
  if (failures_.is_spent(peer) && !has_worked(hash)) {
    throw Refusal(Refusal::Code::resource_exhausted,
                  "Too many wrong tokens came from this address. Try again later.");
  }
  std::optional<Grant> grant = store_.read(
      [&](Transaction& tx) { return find_grant(tx, credential.kind, credential.secret); });
  if (!grant) {
    limit_rate(peer);
    throw Refusal(Refusal::Code::unauthenticated,
                  fmt::format("The {} is unknown, revoked or expired.",
                              credential.kind.empty() ? "token" : credential.kind));
  }
  remember_working(std::move(hash));
  context.grant = std::move(*grant);
  limit_rate(context.grant.token.name);
  require_role(context.caller(), context.route.role);
  if (credential.kind == session_kind) refuse_forged_change(context.request);
}

void Gate::limit_rate(const std::string& key) {
  if (requests_.take(key)) return;
  throw Refusal(Refusal::Code::resource_exhausted,
                fmt::format("Over the limit of {} requests a second. Try again later.",
                            requests_per_second_));
}

bool Gate::has_worked(const std::string& hash) {
  const std::lock_guard lock(mutex_);
  return working_hashes_.contains(hash);
}

void Gate::remember_working(std::string hash) {
  const std::lock_guard lock(mutex_);
  if (working_hashes_.size() >= most_working_hashes) working_hashes_.clear();
  working_hashes_.insert(std::move(hash));
}

void Gate::record_refusal(const Context& context, int status) {
  const std::string& peer = context.request.peer;
  const std::string& token = context.grant.token.name;
  const bool is_webhook = context.route.proof == Proof::signature;
  // Each first visit to the web interface comes with no token, which is no attempt at anything.
  if (!is_webhook && credential_of(context).secret.empty()) return;
  const std::string who = !token.empty() ? token : is_webhook ? "webhook " + peer : peer;
  if (!failures_.take(who)) return;
  store_.write([&](Transaction& tx) {
    audit(tx, token.empty() ? "anonymous" : token, "requests.refuse", context.name,
          fmt::format("{} from {} got {}", context.route.id, peer, status));
  });
}

}  // namespace loam::server::api
