#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/strings.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/store/tables.h"
#include "server/worker/run/failure.h"
#include "server/worker/states/results.h"
#include "server/worker/tasks.h"
#include "server/worker/workshop.h"
#include "state/format.h"

namespace loam::server::worker {
namespace {

using Phase = Tenure::Phase;

class RevisionTask {
 public:
  explicit RevisionTask(Attempt& attempt)
      : attempt_(attempt),
        tenure_(attempt.tenure),
        lease_(tenure_.lease()),
        revision_(open_run<Revision>(attempt)),
        destroy_(revision_.action == Revision::Action::destroy),
        has_begun_(lease_.task == Lease::Task::recovery) {}

  std::string run() {
    step([&] {
      if (has_begun_) {
        throw RunFailure("The worker was lost during the apply, which is not run again.",
                         worker_lost_error);
      }
      if (decide()) apply();
    });
    if (is_waiting_) {
      tenure_.finish([&](Transaction& tx) {
        store(tx);
        await_approval(tx, lease_, revision_);
      });
      return "WAITING_FOR_APPROVAL";
    }
    if (has_begun_ && !revision_.error_code.empty()) step([&] { recover(); });
    if (has_begun_) step([&] { gather_results(); });
    if (!has_begun_ && !revision_.error_code.empty())
      revision_.state_detail += " Nothing was changed.";
    workshop_.reset();
    tenure_.finish([&](Transaction& tx) {
      if (has_begun_)
        put_blob(tx, {revision_.name, Blob::resources}, to_json(resources_, Form::stored));
      finish_revision(tx, lease_, revision_);
    });
    return revision_.error_code.empty() ? "APPLIED" : revision_.error_code;
  }

 private:
  void step(const std::function<void()>& work) {
    noting_failure(attempt_, revision_, destroy_ ? delete_error : apply_error, work);
  }

  /// Finds the plan to apply. False if that has to wait for approval.
  bool decide() {
    std::optional<Proposal> reviewed;
    Deployment deployment;
    bool has_journals = false;
    tenure_.read([&](Transaction& tx) {
      deployment = require<Deployment>(tx, lease_.deployment);
      has_journals = !journals_of(tx, lease_.deployment).empty();
      if (revision_.needs_review) reviewed = find_proposal(tx, revision_.reviewed);
    });
    attempt_.announce(Step::downloading_blueprint);
    workshop_.emplace(attempt_,
                      Workshop::Order{.run = revision_,
                                      .destroy = destroy_,
                                      .passed_commit = revision_.trigger ? deployment.commit : "",
                                      .reviewed = reviewed ? &*reviewed : nullptr});
    revision_.commit = workshop_->source().commit;
    if (has_journals) catch_up();

    if (reviewed && !has_journals && workshop_->upholds(reviewed->basis)) {
      attempt_.log.say(fmt::format("Applying the reviewed plan of {}.", id_of(revision_.reviewed)));
      proposal_ = *std::move(reviewed);
      check_for_forsaken_states();
      return true;
    }
    if (reviewed) attempt_.log.say("The reviewed plan may no longer hold. Planning again.");
    proposal_ = workshop_->plan(reviewed ? reviewed->files : PlanFiles());
    check_for_forsaken_states();
    if (!revision_.needs_review || !proposal_.has_changes()) return true;
    if (reviewed && proposal_.difference.empty()) {
      attempt_.log.say("The changes are the same as those that were reviewed.");
      return true;
    }
    revision_.state_detail = reviewed ? "The changes differ from those that were reviewed."
                                      : "Nobody has reviewed these changes.";
    attempt_.log.say(fmt::format("{}{} The revision waits for approval.", proposal_.difference,
                                 revision_.state_detail));
    if (!reviewed) proposal_.difference = revision_.state_detail + '\n';
    is_waiting_ = true;
    return false;
  }

  /// With the journals that an earlier revision could not replay.
  void catch_up() {
    attempt_.log.say("An earlier apply left a journal, which is replayed first.");
    tenure_.enter(Phase::catching_up);
    Aftermath of_another_revision;
    workshop_->recover(of_another_revision);
    tenure_.enter(Phase::planning);
  }

  /// Nothing plans for the objects of a unit that is gone from the source.
  void check_for_forsaken_states() {
    std::vector<std::string> units;
    tenure_.read([&](Transaction& tx) {
      units = blob_parts(tx, lease_.deployment, Blob::state);
      std::erase_if(units, [&](const std::string& unit) {
        if (proposal_.files.saved.contains(unit)) return true;
        Diagnostics ignored;
        const auto state = state::read_state(
            find_blob(tx, {lease_.deployment, Blob::state, unit}).value(), unit, ignored);
        return state && state->resources.empty();
      });
    });
    if (units.empty()) return;
    std::ranges::replace(units, std::string(), std::string("."));
    const std::string warning = fmt::format(
        "These units have objects in their states, but are not in the source: {}. Bring them back "
        "to destroy their objects, or delete their states.",
        join(units, ", "));
    if (destroy_) throw RunFailure(warning);
    attempt_.log.say(warning);
  }

  void store(Transaction& tx) {
    store_proposal(tx, proposal_, revision_);
    if (is_waiting_) put_blob(tx, {revision_.name, Blob::difference}, proposal_.difference);
  }

  void apply() {
    tenure_.check();
    // Whether a commit that failed took effect is unknown, so this is never tried twice.
    bool was_tried = false;
    tenure_.write([&](Transaction& tx) {
      if (std::exchange(was_tried, true)) throw Abandoned("the database failed");
      store(tx);
      if (!begin_applying(tx, lease_, revision_)) throw RunFailure("Cancelled.", cancelled_error);
      set_step(tx, lease_, destroy_ ? Step::running_tf_destroy : Step::running_tf_apply);
    });
    has_begun_ = true;
    tenure_.enter(Phase::applying);
    workshop_->apply(aftermath_);
  }

  void recover() {
    tenure_.enter(Phase::recovering);
    if (replay_kept_journals(tenure_, aftermath_)) return;
    attempt_.announce(Step::recovering);
    try {
      if (!workshop_) workshop_.emplace(attempt_, Workshop::Order{.run = revision_});
      workshop_->recover(aftermath_);
    } catch (const RunFailure& failure) {
      throw RunFailure(fmt::format(
          "Its journal could not be replayed: {}{} The next revision replays it before it plans.",
          failure.what(), unlocking_advice()));
    }
  }

  [[nodiscard]] std::string unlocking_advice() const {
    for (const TfError& error : attempt_.log.errors()) {
      const std::size_t start = error.error_description.find("loam force-unlock");
      if (start == std::string::npos) continue;
      const std::size_t end = error.error_description.find_first_of("\"\n", start);
      return fmt::format(" Release the lock from a checkout, with \"{}\".",
                         error.error_description.substr(start, end - start));
    }
    return {};
  }

  void gather_results() {
    std::vector<ResourceChange> changes;
    std::set<std::string> secret_outputs;
    tenure_.read([&](Transaction& tx) {
      revision_.in_flight = in_flight_of(tx, revision_.name);
      changes = stored_changes(tx, revision_.name);
      secret_outputs = stored_secret_outputs(tx, revision_.name);
      if (revision_.error_code.empty()) return;
      for (const std::string& unit : blob_parts(tx, lease_.deployment, Blob::state)) {
        if (!aftermath_.states.contains(unit))
          aftermath_.states[unit] = find_blob(tx, {lease_.deployment, Blob::state, unit}).value();
      }
    });
    // Those of an earlier revision have been named by that one.
    if (revision_.error_code.empty()) revision_.in_flight.clear();
    name_in_flight();
    Results results = results_of(revision_, changes, aftermath_, attempt_.secrets);
    for (auto& [name, output] : results.outputs.outputs)
      output.sensitive = output.sensitive || secret_outputs.contains(name);
    resources_ = std::move(results.resources);
    if (revision_.error_code.empty()) revision_.apply_results = std::move(results.outputs);
  }

  void name_in_flight() {
    constexpr std::size_t most_in_detail = 10;
    std::vector<std::string> names;
    for (InFlight& operation : revision_.in_flight) {
      operation.address = attempt_.secrets.masked(operation.address);
      names.push_back(fmt::format("{} {}{}{}", operation.action, operation.address,
                                  operation.unit.empty() ? "" : " in ", operation.unit));
    }
    if (names.empty()) return;
    attempt_.log.say(fmt::format(
        "These were begun, and no result was recorded. Each may have taken effect:\n  - {}\nThe "
        "next apply would create an object a second time, so look for it, and import or delete it.",
        join(names, "\n  - ")));
    if (names.size() > most_in_detail) {
      names[most_in_detail] = fmt::format("and {} more", names.size() - most_in_detail);
      names.resize(most_in_detail + 1);
    }
    revision_.state_detail +=
        fmt::format(" These may or may not have taken effect: {}.", join(names, ", "));
  }

  Attempt& attempt_;
  Tenure& tenure_;
  const Lease& lease_;
  Revision revision_;
  const bool destroy_;
  bool has_begun_;
  bool is_waiting_ = false;
  std::optional<Workshop> workshop_;
  Proposal proposal_;
  Aftermath aftermath_;
  std::vector<Resource> resources_;
};

}  // namespace

std::string run_revision(Attempt& attempt) { return RevisionTask(attempt).run(); }

}  // namespace loam::server::worker
