#include "server/client/follow.h"

#include <utility>

#include "render/text.h"
#include "server/model/refusal.h"

namespace loam::server::client {
namespace {

constexpr std::chrono::minutes longest_outage{2};
constexpr std::chrono::milliseconds poll_interval{200};
constexpr const char* seconds_to_wait_for_log = "5";

}  // namespace

bool waits_for_approval(const Json& operation) {
  return operation["metadata"]["step"].text() == "WAITING_FOR_APPROVAL";
}

Follower::Follower(const Client& client, const Cancellation& cancellation, Listener listener)
    : client_(client), cancellation_(cancellation), listener_(std::move(listener)) {}

void Follower::read_log(const std::string& run) {
  for (Piece piece = next_piece(run, false); !piece.text.empty(); piece = next_piece(run, false)) {
    listener_.log(piece.text);
  }
}

void Follower::skip_log(const std::string& run) {
  while (!next_piece(run, false).text.empty()) {
  }
}

void Follower::follow_log(const std::string& run) {
  bool explained = false;
  for (Piece piece; !piece.done;) {
    piece = next_piece(run, true);
    listener_.log(piece.text);
    if (piece.done || !piece.text.empty()) continue;
    if (offset_ == "0" && !std::exchange(explained, true)) {
      listener_.notice("Queued: waiting for a free worker, an earlier revision or a lock.");
    }
    pause(poll_interval);
  }
}

JsonDocument Follower::follow(JsonDocument operation) {
  has_answered_ = true;
  const std::string name(operation.root()["name"].text());
  const std::string run(operation.root()["metadata"]["run"].text());
  while (!operation.root()["done"].is_true() && !waits_for_approval(operation.root())) {
    try {
      if (!run.empty()) follow_log(run);
    } catch (const Refusal& refusal) {
      // A deployment that is deleted takes its revisions with it.
      if (refusal.code() != Refusal::Code::not_found) throw;
    }
    operation = patient_get(name);
    if (!operation.root()["done"].is_true()) pause(poll_interval);
  }
  return operation;
}

Follower::Piece Follower::next_piece(const std::string& run, bool wait) {
  const JsonDocument reply = patient_get(
      run + "/logs", {{"offset", offset_}, {"waitSeconds", wait ? seconds_to_wait_for_log : "0"}});
  const Json& piece = reply.root();
  if (const Json* next = piece.find("nextOffset")) offset_ = next->text();
  return {render::printable(piece["text"].text()), piece["done"].is_true()};
}

JsonDocument Follower::patient_get(const std::string& path, const net::Fields& query) {
  const auto limit = std::chrono::steady_clock::now() + longest_outage;
  const auto gives_up = [&] { return !has_answered_ || std::chrono::steady_clock::now() > limit; };
  for (bool first = true;; first = false) {
    try {
      JsonDocument reply = client_.get(path, query);
      has_answered_ = true;
      return reply;
    } catch (const net::HttpError& error) {
      using Kind = net::HttpError::Kind;
      if ((error.kind() != Kind::unreachable && error.kind() != Kind::cut) || gives_up()) throw;
    } catch (const Refusal& refusal) {
      if (refusal.code() != Refusal::Code::unavailable || gives_up()) throw;
    }
    if (first) listener_.notice("The server does not answer. Trying again for two minutes.");
    pause(poll_interval);
  }
}

void Follower::pause(std::chrono::milliseconds time) const {
  if (cancellation_.sleep_for(time)) return;
  throw net::HttpError(net::HttpError::Kind::cancelled, "interrupted");
}

}  // namespace loam::server::client
