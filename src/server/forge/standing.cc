#include "server/forge/standing.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "server/service/queue.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"

namespace loam::server::forge {
namespace {

constexpr const char* to_plan_again = "Comment `/loam plan` to plan again.";

void say(Standing& standing, Standing::Kind kind, std::string headline, std::string advice = {}) {
  standing.kind = kind;
  standing.headline = std::move(headline);
  standing.advice = std::move(advice);
}

std::string failure_text(const Run& run) {
  std::string text = run.state_detail;
  for (const TfError& error : run.tf_errors) {
    if (error.error_description == run.state_detail) continue;
    text += fmt::format("{}{}{}{}", text.empty() ? "" : "\n\n", error.resource_address,
                        error.resource_address.empty() ? "" : ": ", error.error_description);
  }
  return text;
}

void add_plan(Transaction& tx, const Run& run, Standing& standing) {
  standing.counts = run.counts;
  standing.plan = find_blob(tx, {run.name, Blob::plan_markdown, {}}).value_or("");
}

void describe_preview(Transaction& tx, const Preview& preview, bool merged, Standing& standing) {
  using Kind = Standing::Kind;
  standing.record = preview.name;
  switch (preview.state) {
    case Preview::State::creating: return say(standing, Kind::running, "Planning");
    case Preview::State::waiting_for_approval:
      return say(standing, Kind::waiting, "Waits for approval");
    case Preview::State::failed:
    case Preview::State::deleted:
      standing.quoted = failure_text(preview);
      return say(
          standing, Kind::failed,
          preview.error_code == cancelled_error ? "The plan was cancelled" : "The plan failed",
          merged ? "" : to_plan_again);
    case Preview::State::stale:
      add_plan(tx, preview, standing);
      return say(standing, Kind::good, "Planned before a later revision",
                 merged ? ""
                        : "A merge plans again, and goes on only if the changes are the same. For "
                          "a fresh plan, bring the branch up to date or comment `/loam plan`.");
    case Preview::State::succeeded:
    case Preview::State::applying:
      add_plan(tx, preview, standing);
      return say(standing, Kind::good, "Planned");
  }
}

void describe_revision(Transaction& tx, const Revision& revision, Standing& standing) {
  using Kind = Standing::Kind;
  standing.record = revision.name;
  switch (revision.state) {
    case Revision::State::applying: return say(standing, Kind::running, "Applying");
    case Revision::State::applied:
      add_plan(tx, revision, standing);
      return say(standing, Kind::good, "Applied");
    case Revision::State::waiting_for_approval:
      add_plan(tx, revision, standing);
      standing.quoted = find_blob(tx, {revision.name, Blob::difference, {}}).value_or("");
      return say(
          standing, Kind::waiting, "Waits for approval",
          fmt::format("**Nothing has been applied:** {}. Approve it in the web interface, "
                      "or with `loam revisions approve {}`.",
                      revision.reviewed.empty() ? "no plan of the final commit was there to review"
                                                : "the plan is not the one that was reviewed",
                      revision.name));
    case Revision::State::failed:
      if (revision.error_code == superseded_error) {
        return say(standing, Kind::good, "Left to a later revision");
      }
      standing.quoted = failure_text(revision);
      for (const InFlight& each : revision.in_flight) {
        standing.quoted += fmt::format("\nOutcome unknown: {} {}", each.action, each.address);
      }
      return say(
          standing, Kind::failed,
          revision.error_code == cancelled_error ? "The apply was cancelled" : "The apply failed");
  }
}

void describe_entry(Transaction& tx, const Tracked::Entry& entry, bool merged, Standing& standing) {
  using Kind = Standing::Kind;
  if (!entry.problem.empty()) {
    standing.quoted = entry.problem;
    say(standing, Kind::failed, merged ? "Cannot be applied" : "Cannot be planned",
        merged ? "" : to_plan_again);
  } else if (!entry.revision.empty()) {
    say(standing, Kind::good, "The revision is gone");
    if (const auto revision = find<Revision>(tx, entry.revision)) {
      describe_revision(tx, *revision, standing);
    }
  } else if (!entry.preview.empty()) {
    say(standing, Kind::failed, "The preview is gone", merged ? "" : to_plan_again);
    if (const auto preview = find<Preview>(tx, entry.preview)) {
      describe_preview(tx, *preview, merged, standing);
    }
  } else if (merged) {
    say(standing, Kind::good, "Merged before it was planned");
  } else {
    say(standing, Kind::running, "Planning");
  }
}

}  // namespace

std::vector<Standing> standings_of(Transaction& tx, const Tracked& tracked) {
  std::vector<Standing> standings;
  for (const auto& [deployment, entry] : tracked.entries) {
    standings.emplace_back().deployment = deployment;
    describe_entry(tx, entry, tracked.state == PullRequest::State::merged, standings.back());
  }
  std::ranges::stable_sort(standings, {}, &Standing::kind);
  return standings;
}

std::string counts_text(const ChangeCounts& counts) {
  if (counts.add + counts.change + counts.destroy + counts.other == 0) return "no changes";
  return fmt::format("{} to add, {} to change, {} to destroy{}", counts.add, counts.change,
                     counts.destroy,
                     counts.other == 0 ? "" : fmt::format(", {} other", counts.other));
}

}  // namespace loam::server::forge
