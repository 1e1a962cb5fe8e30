#include "server/forge/rest.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "net/cloud.h"
#include "server/forge/forge.h"

namespace loam::server::forge {
namespace {

net::HttpOptions without_retries(net::HttpOptions options) {
  options.retries.attempts = 1;
  options.silence_timeout = std::chrono::seconds(30);
  return options;
}

/// Nothing unless the reply is about a rate limit. GitHub also says so with a 403.
std::optional<std::chrono::seconds> asked_wait(const net::Response& reply) {
  if (reply.status != 403 && reply.status != 429) return std::nullopt;
  const auto bounded = [](std::int64_t seconds) {
    return std::chrono::seconds(std::clamp<std::int64_t>(seconds, 1, 3600));
  };
  if (const auto seconds = net::parse_count(reply.header("Retry-After"))) return bounded(*seconds);
  for (const std::string prefix : {"X-RateLimit-", "RateLimit-"}) {
    const auto reset = net::parse_count(reply.header(prefix + "Reset"));
    if (reset && reply.header(prefix + "Remaining") == "0") {
      return bounded(*reset - net::present_instant().time_since_epoch().count() + 1);
    }
  }
  if (reply.status == 429 || reply.body.find("rate limit") != std::string::npos) return bounded(60);
  return std::nullopt;
}

/// GitLab has a bad parameter or a token's missing scope in `error`.
std::string_view reason_in(const Json& refusal) {
  return refusal[refusal["message"].is_null() ? "error" : "message"].text().substr(0, 200);
}

bool has_next_page(const net::Response& reply) {
  return !reply.header("X-Next-Page").empty() ||
         reply.header("Link").find("rel=\"next\"") != std::string::npos;
}

}  // namespace

RestApi::RestApi(std::string url, net::Fields headers, net::HttpOptions options)
    : url_(std::move(url)),
      headers_(std::move(headers)),
      client_(without_retries(std::move(options))) {}

net::Response RestApi::send(const std::string& method, const std::string& path,
                            const net::Fields& fields) {
  const auto left = silent_until_ - std::chrono::steady_clock::now();
  if (left.count() > 0) throw RateLimited(std::chrono::ceil<std::chrono::seconds>(left));

  net::Request request;
  request.method = method;
  request.url = url_ + path;
  request.headers = headers_;
  request.size_limit = std::uint64_t{64} << 20;
  if (!fields.empty()) {
    JsonWriter body;
    body.begin_object();
    for (const auto& [name, value] : fields) body.key(name).string(value);
    request.body = body.end_object().take();
    request.headers.emplace_back("Content-Type", "application/json");
  }
  net::Response reply = client_.send(request);
  if (const auto wait = asked_wait(reply)) {
    silent_until_ = std::chrono::steady_clock::now() + *wait;
    throw RateLimited(*wait);
  }
  return reply;
}

JsonDocument RestApi::get(const std::string& path) { return accepted(send("GET", path)); }

std::optional<JsonDocument> RestApi::find(const std::string& path) {
  const net::Response reply = send("GET", path);
  if (reply.status == 404) return std::nullopt;
  return accepted(reply);
}

void RestApi::visit(const std::string& path, net::Fields query,
                    const std::function<void(const Json&)>& each) {
  constexpr int most_pages = 500;
  query.emplace_back("page", "");
  for (int page = 1; page <= most_pages; ++page) {
    query.back().second = std::to_string(page);
    const net::Response reply = send("GET", path + "?" + net::encode_query(query));
    const JsonDocument items = accepted(reply);
    for (const Json& item : items.root().children()) each(item);
    if (!has_next_page(reply)) return;
  }
  throw ForgeError(fmt::format("{} has more than {} pages.", path, most_pages));
}

JsonDocument accepted(const net::Response& reply) {
  const auto body = JsonDocument::parse(reply.body);
  if (reply.ok() && body) return *body;
  const std::string url = net::displayed_url(reply.url);
  if (reply.ok()) throw ForgeError(url + " did not answer with JSON. Check the forge's URL.");
  const bool about_token = reply.status == 401 || reply.status == 403 || reply.status == 404;
  throw ForgeError(fmt::format(
      "{} answered HTTP {} {}.{}", url, reply.status, quote(body ? reason_in(body->root()) : ""),
      about_token ? " Check that the token is valid and may use the repository." : ""));
}

bool was_edited(const net::Response& reply) {
  if (reply.status == 403 || reply.status == 404) return false;
  accepted(reply);
  return true;
}

std::string text_of(const Json& json) { return std::string(json.text()); }

std::int64_t number_of(const Json& json) { return net::parse_count(json.text()).value_or(0); }

std::string commit_of(const Json& json) {
  const std::string_view id = json.text();
  if ((id.size() != 40 && id.size() != 64) ||
      id.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    throw ForgeError(fmt::format("The forge gave {} for a commit.", quote(id.substr(0, 80))));
  }
  return std::string(id);
}

std::optional<std::string> branch_of_ref(std::string_view ref) {
  constexpr std::string_view heads = "refs/heads/";
  if (!ref.starts_with(heads)) return std::nullopt;
  return std::string(ref.substr(heads.size()));
}

bool read_push(const Json& payload, Hint& hint) {
  std::optional<std::string> branch = branch_of_ref(payload["ref"].text());
  if (!branch) return false;
  hint.kind = Hint::Kind::push;
  hint.branch = *std::move(branch);
  hint.commit = text_of(payload["after"]);
  return true;
}

}  // namespace loam::server::forge
