#include "server/forge/tracked.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "net/cloud.h"
#include "server/forge/rest.h"
#include "server/model/codec.h"
#include "server/service/operations.h"
#include "server/service/previews.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

namespace loam::server::forge {
namespace {

std::string tracked_key(const Trigger& trigger) { return "tracked/" + subject_of(trigger); }

std::string landing_key(Trigger commit) {
  commit.pull_request = 0;
  return "landing/" + subject_of(commit);
}

bool is_unfinished(Transaction& tx, const std::string& name) {
  const auto preview = name.empty() ? std::nullopt : find<Preview>(tx, name);
  return !preview || preview->state == Preview::State::creating ||
         preview->state == Preview::State::waiting_for_approval;
}

}  // namespace

std::string subject_of(const Trigger& trigger) {
  return fmt::format(
      "{}/{}{}", trigger.forge, ascii_lower(trigger.repository),
      trigger.pull_request == 0 ? "@" + trigger.commit : fmt::format("#{}", trigger.pull_request));
}

std::optional<Tracked> find_tracked(Transaction& tx, const Trigger& trigger) {
  const auto note = find_note(tx, tracked_key(trigger));
  if (!note) return std::nullopt;
  const JsonDocument document = parse_json(*note);
  const Json& json = document.root();
  Tracked tracked;
  tracked.trigger = from_json<Trigger>(json["trigger"], Form::stored);
  if (json["merged"].is_true()) tracked.state = PullRequest::State::merged;
  if (json["closed"].is_true()) tracked.state = PullRequest::State::closed;
  tracked.head_branch = text_of(json["headBranch"]);
  tracked.base_branch = text_of(json["baseBranch"]);
  tracked.landed_as = text_of(json["landedAs"]);
  tracked.updated = net::Instant(std::chrono::seconds(number_of(json["updated"])));
  tracked.approved_by = text_of(json["approvedBy"]);
  for (const Json& entry : json["entries"].children()) {
    tracked.entries[std::string(entry.key())] = {
        text_of(entry["preview"]), text_of(entry["revision"]), text_of(entry["problem"])};
  }
  return tracked;
}

void put_tracked(Transaction& tx, const Tracked& tracked) {
  JsonWriter out;
  out.begin_object();
  out.key("trigger").token(to_json(tracked.trigger, Form::stored));
  out.key("merged").boolean(tracked.state == PullRequest::State::merged);
  out.key("closed").boolean(tracked.state == PullRequest::State::closed);
  out.key("headBranch").string(tracked.head_branch);
  out.key("baseBranch").string(tracked.base_branch);
  out.key("landedAs").string(tracked.landed_as);
  out.key("updated").integer(tracked.updated.time_since_epoch().count());
  out.key("approvedBy").string(tracked.approved_by);
  out.key("entries").begin_object();
  for (const auto& [deployment, entry] : tracked.entries) {
    out.key(deployment).begin_object();
    out.key("preview").string(entry.preview);
    out.key("revision").string(entry.revision);
    out.key("problem").string(entry.problem);
    out.end_object();
  }
  out.end_object().end_object();
  put_note(tx, tracked_key(tracked.trigger), out.text(), memory);
  schedule_report(tx, tracked.trigger);
}

Trigger trigger_of(const std::string& forge, const std::string& repository,
                   const PullRequest& request) {
  return {.forge = forge,
          .repository = repository,
          .pull_request = request.number,
          .commit = request.head,
          .author = request.author,
          .url = request.url};
}

Tracked observe(const Call& call, const Trigger& trigger, const PullRequest& request) {
  Tracked tracked = find_tracked(call.tx, trigger).value_or(Tracked());
  const bool was_merged = tracked.state == PullRequest::State::merged;
  if (request.state != PullRequest::State::merged &&
      (was_merged || request.updated < tracked.updated)) {
    throw ForgeError("The forge showed the pull request as it was earlier.");
  }
  if (was_merged) return tracked;

  if (tracked.trigger.commit != request.head || request.state == PullRequest::State::closed) {
    for (auto& [deployment, entry] : tracked.entries) discard_preview(call, entry);
    tracked.entries.clear();
    tracked.approved_by.clear();
  }
  // A fork's author can move it to a branch whose deployments nobody meant to approve it for.
  if (tracked.base_branch != request.base_branch) tracked.approved_by.clear();
  if (request.state == PullRequest::State::merged) {
    // A plan that comes after the merge is one that nobody has reviewed.
    for (auto& [deployment, entry] : tracked.entries) {
      entry.problem.clear();
      if (is_unfinished(call.tx, entry.preview)) discard_preview(call, entry);
    }
  }
  tracked.trigger = trigger;
  tracked.state = request.state;
  tracked.head_branch = request.from_fork ? "" : request.head_branch;
  tracked.base_branch = request.base_branch;
  tracked.landed_as = request.landed_as;
  tracked.updated = request.updated;
  return tracked;
}

void discard_preview(const Call& call, Tracked::Entry& entry) {
  const auto preview = entry.preview.empty() ? std::nullopt : find<Preview>(call.tx, entry.preview);
  // One that somebody is applying by hand is theirs.
  if (preview && preview->state != Preview::State::applying &&
      preview->state != Preview::State::deleted) {
    delete_preview(call, entry.preview);
  }
  entry.preview.clear();
}

void note_landing(Transaction& tx, const Trigger& trigger, const std::string& landed_as) {
  Trigger commit = trigger;
  commit.commit = landed_as;
  put_note(tx, landing_key(commit), std::to_string(trigger.pull_request), std::chrono::days(7));
}

std::int64_t noted_landing(Transaction& tx, const Trigger& commit) {
  return net::parse_count(find_note(tx, landing_key(commit)).value_or("")).value_or(0);
}

}  // namespace loam::server::forge
