#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "server/forge/affected.h"
#include "server/forge/errands.h"
#include "server/forge/history.h"
#include "server/forge/tracked.h"
#include "server/model/codec.h"
#include "server/model/refusal.h"
#include "server/service/deployments.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

// Each deployment has a mark on its branch: the commit up to which landings have been dealt with.
// It moves in the transaction that adds a revision, so none is added twice or out of order.
namespace loam::server::forge {
namespace {

/// The preview of the request's final head, if it has a plan that could be reviewed.
std::string reviewed_preview(Transaction& tx, const Trigger& trigger,
                             const std::string& deployment) {
  const auto tracked = find_tracked(tx, trigger);
  if (!tracked || tracked->trigger.commit != trigger.commit) return {};
  const auto entry = tracked->entries.find(deployment);
  if (entry == tracked->entries.end() || entry->second.preview.empty()) return {};
  const auto preview = find<Preview>(tx, entry->second.preview);
  // One without a trigger has only taken the name of one that was deleted.
  const bool planned =
      preview && preview->trigger &&
      (preview->state == Preview::State::succeeded || preview->state == Preview::State::stale);
  return planned ? preview->name : "";
}

/// Takes one deployment from its mark to the head.
class Advance {
 public:
  Advance(const Errand& errand, const Hint& hint, const Deployment& deployment)
      : errand_(errand),
        hint_(hint),
        deployment_(deployment),
        key_(fmt::format("mark/{}/{}/{}", deployment.name, format_time(deployment.create_time),
                         hint.branch)),
        mark_(errand.store.read([&](Transaction& tx) { return find_note(tx, key_); })) {}

  Outcome to(const std::string& head, History& history) {
    const std::string start = mark_.value_or(deployment_.commit);
    if (start == head) return Outcome::done;
    const std::vector<Landing>& landings = history.since(start);
    if (landings.empty()) return Outcome::done;

    std::vector<const Landing*> due;
    bool last_is_reviewed = true;
    for (const Landing& landing : landings) {
      const bool reviewed = is_reviewed(landing);
      if (!reviewed && !is_touched(deployment_, history.files_of(landing))) continue;
      // One that was not reviewed would only wait until this one took its place.
      if (!last_is_reviewed) due.pop_back();
      due.push_back(&landing);
      last_is_reviewed = reviewed;
    }
    for (const Landing* landing : due) {
      // It may be a merge that the forge has yet to record.
      if (!landing->request && errand_.patient) return Outcome::look_again;
      land(*landing);
    }
    errand_.store.write([&](Transaction& tx) { move_mark(tx, head); });
    return Outcome::done;
  }

 private:
  /// With the head of its pull request, if it has one.
  [[nodiscard]] Trigger origin_of(const Landing& landing) const {
    if (landing.request) return trigger_of(errand_.forge_name, hint_.repository, *landing.request);
    return {.forge = errand_.forge_name,
            .repository = hint_.repository,
            .commit = landing.commit,
            .author = landing.details.author,
            .url = landing.details.url};
  }

  [[nodiscard]] bool is_reviewed(const Landing& landing) const {
    return landing.request && errand_.store.read([&](Transaction& tx) {
      return !reviewed_preview(tx, origin_of(landing), deployment_.name).empty();
    });
  }

  void land(const Landing& landing) {
    const Trigger origin = origin_of(landing);
    const auto record = [&](const auto& fill) {
      errand_.store.write([&](Transaction& tx) {
        move_mark(tx, landing.commit);
        // Anybody can put any name in a commit, so that is not who acts.
        const Call call = errand_.call(tx, landing.request ? origin.author : "(push)");
        Tracked tracked = tracked_for(call, landing);
        fill(call, tracked.entries[deployment_.name]);
        put_tracked(tx, tracked);
      });
    };
    try {
      record([&](const Call& call, Tracked::Entry& entry) {
        Trigger trigger = origin;
        trigger.commit = landing.commit;
        const auto operation = apply_commit(call, deployment_.name, trigger,
                                            reviewed_preview(call.tx, origin, deployment_.name));
        if (operation) entry.revision = operation->metadata.run;
      });
    } catch (const Refusal& refusal) {
      record([&](const Call& /*call*/, Tracked::Entry& entry) { entry.problem = refusal.what(); });
    }
    mark_ = landing.commit;
  }

  [[nodiscard]] Tracked tracked_for(const Call& call, const Landing& landing) const {
    const Trigger origin = origin_of(landing);
    if (landing.request) return observe(call, origin, *landing.request);
    Tracked tracked = find_tracked(call.tx, origin).value_or(Tracked());
    tracked.trigger = origin;
    tracked.state = PullRequest::State::merged;
    tracked.base_branch = hint_.branch;
    tracked.landed_as = landing.commit;
    return tracked;
  }

  void move_mark(Transaction& tx, const std::string& commit) const {
    if (find_note(tx, key_) != mark_) throw ForgeError("Another server has taken this chore over.");
    put_note(tx, key_, commit, memory);
  }

  const Errand& errand_;
  const Hint& hint_;
  const Deployment& deployment_;
  const std::string key_;
  std::optional<std::string> mark_;
};

}  // namespace

Outcome follow_branch(const Errand& errand, const Hint& hint) {
  const Repository repository = errand.forge.repository(hint.repository);
  std::vector<Deployment> deployments = errand.store.read(
      [&](Transaction& tx) { return deployments_of(tx, errand.policy, repository); });
  std::erase_if(deployments,
                [&](const Deployment& each) { return !follows(each, repository, hint.branch); });
  if (deployments.empty()) return Outcome::done;
  const auto head = errand.forge.branch_head(hint.repository, hint.branch);
  Outcome outcome = head != hint.commit && errand.patient ? Outcome::look_again : Outcome::done;
  if (!head) return outcome;

  History history(errand, hint.repository, hint.branch, *head);
  for (const Deployment& deployment : deployments) {
    outcome = std::max(outcome, Advance(errand, hint, deployment).to(*head, history));
  }
  return outcome;
}

}  // namespace loam::server::forge
