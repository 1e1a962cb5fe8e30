#include "server/forge/forges.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <map>
#include <utility>

#include "base/hash.h"
#include "base/strings.h"
#include "server/forge/errands.h"
#include "server/forge/rest.h"
#include "server/log.h"
#include "server/model/codec.h"
#include "server/service/operations.h"
#include "server/store/chores.h"
#include "server/store/notes.h"

namespace loam::server::forge {
namespace {

constexpr std::chrono::milliseconds chore_poll{200};
constexpr std::chrono::minutes chore_lease{2};
constexpr std::chrono::milliseconds longest_retry = std::chrono::minutes(10);
constexpr std::int64_t most_attempts = 150;  // About a day.
constexpr std::int64_t patient_attempts = 2;
/// Short, so that somebody can have the forge deliver an event again.
constexpr std::chrono::minutes repeat_window{10};

/// The path goes into URLs of the API.
bool is_repository_path(std::string_view path) {
  const auto is_name = [](std::string_view name) {
    return !name.empty() && name != "." && name != ".." && net::percent_encode(name, "+") == name;
  };
  const auto names = split(path, '/');
  return path.size() <= 1000 && names.size() >= 2 && std::ranges::all_of(names, is_name);
}

bool is_whole(const Hint& hint) {
  if (!is_repository_path(hint.repository) || hint.commit.size() > 64) return false;
  if (hint.kind == Hint::Kind::push) return !hint.branch.empty() && hint.branch.size() <= 255;
  return hint.pull_request > 0 && (hint.kind != Hint::Kind::comment || hint.comment > 0);
}

/// GitHub sends a form unless it is told otherwise.
Expected<JsonDocument> parse_payload(std::string_view body) {
  if (!body.starts_with("payload=")) return JsonDocument::parse(body);
  return JsonDocument::parse(net::field(net::decode_query(body), "payload"));
}

}  // namespace

class Forges::Implementation {
 public:
  Implementation(Store& store, const Policy& policy, Options options, Log& log)
      : store_(store), policy_(policy), options_(std::move(options)), log_(log) {
    net::HttpOptions http;
    http.environment = options_.environment;
    http.cancellation = &stopping_;
    if (options_.github) forges_["github"] = make_github(*options_.github, http);
    if (options_.gitlab) forges_["gitlab"] = make_gitlab(*options_.gitlab, http);
  }

  Receipt receive(const std::string& name, const net::Fields& headers, std::string_view body) {
    const auto found = forges_.find(name);
    if (found == forges_.end()) return {404, "This server is not set up for that forge."};
    const Forge& forge = *found->second;
    if (!forge.is_authentic(headers, body)) {
      log_.warning("webhook.refused", {{"forge", name}});
      return {401, "The webhook's secret is missing or wrong."};
    }
    const auto payload = parse_payload(body);
    if (!payload) return {400, "The body is not JSON."};
    const auto hint = forge.hint(headers, payload->root());
    if (!hint || (hint->kind == Hint::Kind::comment && !parse_command(hint->text))) {
      return {200, "Ignored: Loam does not act on such an event."};
    }
    if (!is_whole(*hint)) return {400, "The event lacks a repository, number or branch."};
    const auto is_allowed = [&](const std::string& address) {
      return !address.empty() && policy_.allows(address);
    };
    // No error, as an organisation's hook covers every repository and GitLab turns failing ones
    // off.
    if (std::ranges::none_of(hint->addresses, is_allowed)) {
      log_.info("webhook.ignored", {{"forge", name}, {"repository", hint->repository}});
      return {200, "Ignored: the server's -allow-repository does not cover this repository."};
    }

    const std::string key =
        "delivery/" + to_hex(digest(Digest::sha256,
                                    name + forge.event_id(headers) + digest(Digest::sha256, body)));
    return store_.write([&](Transaction& tx) -> Receipt {
      if (find_note(tx, key)) return {200, "Ignored: this event has come before."};
      put_note(tx, key, "seen", repeat_window);
      schedule_errand(tx, name, *hint);
      return {202, "Accepted."};
    });
  }

  /// One chore at a time, since GitHub counts concurrent requests against a token.
  void run(const Cancellation& cancellation) {
    if (forges_.empty()) return;
    const Cancellation::Subscription stop(cancellation, [&] { stopping_.request(); });
    while (!cancellation.requested()) {
      std::chrono::milliseconds rest = std::min(chore_poll, options_.first_retry);
      try {
        if (do_next_chore()) continue;
      } catch (const std::exception& error) {
        log_.error("chores.failed", {{"error", error.what()}});
        rest = options_.first_retry;
      }
      if (!cancellation.sleep_for(rest)) return;
    }
  }

 private:
  bool do_next_chore() {
    if (!store_.read([](Transaction& tx) { return has_due_chore(tx); })) return false;
    const auto chore = store_.write([](Transaction& tx) { return claim_chore(tx, chore_lease); });
    if (!chore) return false;
    const auto delay = attempt(*chore);
    store_.write([&](Transaction& tx) {
      if (delay) return retry_chore(tx, *chore, *delay);
      finish_chore(tx, *chore);
    });
    return true;
  }

  /// Gives how long to wait before the next attempt, if one is needed.
  std::optional<std::chrono::milliseconds> attempt(const Chore& chore) {
    const std::chrono::milliseconds backoff =
        std::min(longest_retry,
                 options_.first_retry * (1 << std::clamp<std::int64_t>(chore.attempts - 1, 0, 20)));
    try {
      if (perform(chore) == Outcome::done) return std::nullopt;
      return backoff;
    } catch (const RateLimited& limit) {
      log_.warning("chore.rate_limited", {{"chore", chore.key}, {"seconds", limit.wait().count()}});
      return limit.wait();
    } catch (const std::exception& error) {
      if (stopping_.requested()) return std::chrono::milliseconds(0);
      const bool gives_up = chore.attempts >= most_attempts;
      log_.error(gives_up ? "chore.abandoned" : "chore.failed", {{"kind", chore.kind},
                                                                 {"chore", chore.key},
                                                                 {"attempt", chore.attempts},
                                                                 {"error", error.what()}});
      if (gives_up) return std::nullopt;
      return backoff;
    }
  }

  Outcome perform(const Chore& chore) {
    const JsonDocument body = parse_json(chore.body);
    const std::string name = text_of(body.root()["forge"]);
    const auto found = forges_.find(name);
    if (found == forges_.end()) {
      throw ForgeError(fmt::format("This server has no token for {}, but another had.", name));
    }
    const Errand errand{store_, policy_, *found->second, name, chore.attempts <= patient_attempts};
    if (chore.kind != report_chore) return run_errand(errand, chore.kind, body.root());
    report(errand, from_json<Trigger>(body.root(), Form::stored), options_.public_url);
    return Outcome::done;
  }

  Store& store_;
  const Policy& policy_;
  const Options options_;
  Log& log_;
  Cancellation stopping_;
  std::map<std::string, std::unique_ptr<Forge>> forges_;
};

Forges::Forges(Store& store, const Policy& policy, Options options, Log& log)
    : self_(std::make_unique<Implementation>(store, policy, std::move(options), log)) {}

Forges::~Forges() = default;

Receipt Forges::receive(std::string_view kind, const net::Fields& headers, std::string_view body) {
  return self_->receive(std::string(kind), headers, body);
}

void Forges::run(const Cancellation& cancellation) { self_->run(cancellation); }

}  // namespace loam::server::forge
