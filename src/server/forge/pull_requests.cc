#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "server/forge/affected.h"
#include "server/forge/errands.h"
#include "server/forge/tracked.h"
#include "server/model/names.h"
#include "server/model/refusal.h"
#include "server/service/previews.h"
#include "server/store/notes.h"
#include "server/store/tables.h"

namespace loam::server::forge {
namespace {

bool awaits_its_preview(const Tracked::Entry& entry) {
  return entry.preview.empty() && entry.problem.empty();
}

/// In a transaction of its own, so that one deployment's refusal does not hold up the others.
void start_preview(const Errand& errand, const Trigger& trigger, const std::string& deployment) {
  const auto fill_in = [&](const auto& fill) {
    errand.store.write([&](Transaction& tx) {
      auto tracked = find_tracked(tx, trigger);
      if (!tracked || tracked->state != PullRequest::State::open ||
          tracked->trigger.commit != trigger.commit) {
        return;
      }
      const auto entry = tracked->entries.find(deployment);
      if (entry == tracked->entries.end() || !awaits_its_preview(entry->second)) return;
      fill(tx, *tracked, entry->second);
      put_tracked(tx, *tracked);
    });
  };
  try {
    fill_in([&](Transaction& tx, const Tracked& tracked, Tracked::Entry& entry) {
      const bool from_fork = tracked.head_branch.empty();
      Preview wanted;
      wanted.deployment = deployment;
      wanted.trigger = trigger;
      wanted.commit = trigger.commit;
      if (from_fork) wanted.state = Preview::State::waiting_for_approval;
      entry.preview = create_preview(errand.call(tx, trigger.author), location_of(deployment),
                                     random_id(fmt::format("pr-{}", trigger.pull_request)), wanted)
                          .metadata.target;
      if (from_fork && !tracked.approved_by.empty()) {
        approve_preview(errand.call(tx, tracked.approved_by), entry.preview);
      }
    });
  } catch (const Refusal& refusal) {
    fill_in([&](Transaction& /*tx*/, const Tracked& /*tracked*/, Tracked::Entry& entry) {
      entry.problem = refusal.what();
    });
  }
}

/// Leaves exactly one entry for each of `affected`.
void keep_entries(const Call& call, Tracked& tracked, const std::set<std::string>& affected) {
  for (auto& [deployment, entry] : tracked.entries) {
    if (!affected.contains(deployment)) discard_preview(call, entry);
  }
  std::erase_if(tracked.entries, [&](const auto& each) { return !affected.contains(each.first); });
  for (const std::string& deployment : affected) tracked.entries.try_emplace(deployment);
}

/// Gives what is stored afterwards, or nothing if no deployment is made from the repository.
std::optional<Tracked> take_in(const Errand& errand, const std::string& path,
                               const PullRequest& request) {
  const Repository repository = errand.forge.repository(path);
  const std::vector<Deployment> deployments = errand.store.read(
      [&](Transaction& tx) { return deployments_of(tx, errand.policy, repository); });
  if (deployments.empty()) return std::nullopt;

  std::set<std::string> affected;
  std::optional<ChangedFiles> files;
  for (const Deployment& deployment : deployments) {
    if (request.state != PullRequest::State::open) break;
    if (!follows(deployment, repository, request.base_branch)) continue;
    if (!files) files = errand.forge.files_of(path, request);
    if (is_touched(deployment, *files)) affected.insert(deployment.name);
  }

  const Trigger trigger = trigger_of(errand.forge_name, path, request);
  return errand.store.write([&](Transaction& tx) {
    const Call call = errand.call(tx, request.author);
    Tracked tracked = observe(call, trigger, request);
    if (request.state == PullRequest::State::open) keep_entries(call, tracked, affected);
    if (request.state == PullRequest::State::merged) {
      note_landing(tx, trigger, request.landed_as);
      Hint push;
      push.kind = Hint::Kind::push;
      push.repository = path;
      push.branch = request.base_branch;
      push.commit = request.landed_as;
      schedule_errand(tx, errand.forge_name, push);
    }
    put_tracked(tx, tracked);
    return tracked;
  });
}

void approve_head(const Call& call, Tracked& tracked, const std::string& login) {
  tracked.approved_by = login;
  for (const auto& [deployment, entry] : tracked.entries) {
    const auto preview =
        entry.preview.empty() ? std::nullopt : find<Preview>(call.tx, entry.preview);
    if (preview && preview->state == Preview::State::waiting_for_approval) {
      approve_preview(call, entry.preview);
    }
  }
}

}  // namespace

Outcome follow_pull_request(const Errand& errand, const Hint& hint) {
  const PullRequest request = errand.forge.pull_request(hint.repository, hint.pull_request);
  const bool open = request.state == PullRequest::State::open;
  if (open && (request.preparing || request.head.empty()) && errand.patient) {
    return Outcome::look_again;
  }
  if (request.head.empty()) return Outcome::done;
  if (const auto tracked = take_in(errand, hint.repository, request); tracked && open) {
    for (const auto& [deployment, entry] : tracked->entries) {
      if (awaits_its_preview(entry)) start_preview(errand, tracked->trigger, deployment);
    }
  }
  const bool may_lag = !hint.commit.empty() && hint.commit != request.head;
  return may_lag && errand.patient ? Outcome::look_again : Outcome::done;
}

std::optional<Command> parse_command(std::string_view comment) {
  std::vector<std::string_view> words = split(trim(split(trim(comment), '\n').front()), ' ');
  std::erase(words, "");
  if (words.size() < 2 || words[0] != "/loam") return std::nullopt;
  if (words.size() == 2 && words[1] == "plan") return Command{Command::Verb::plan, {}};
  if (words.size() == 3 && words[1] == "approve") {
    return Command{Command::Verb::approve, ascii_lower(words[2])};
  }
  return std::nullopt;
}

Outcome obey_command(const Errand& errand, const Hint& hint) {
  const auto comment = errand.forge.comment(hint.repository, hint.pull_request, hint.comment);
  if (!comment) return errand.patient ? Outcome::look_again : Outcome::done;
  const auto command = parse_command(comment->body);
  if (!command) return Outcome::done;
  const bool allowed = errand.forge.may_write(hint.repository, comment->author);
  const PullRequest request = errand.forge.pull_request(hint.repository, hint.pull_request);
  if (request.state != PullRequest::State::open) return Outcome::done;

  const Trigger trigger = trigger_of(errand.forge_name, hint.repository, request);
  errand.store.write([&](Transaction& tx) {
    const std::string key = fmt::format("command/{}/{}", subject_of(trigger), comment->id);
    if (find_note(tx, key)) return;
    put_note(tx, key, "seen", memory);

    const Call call = errand.call(tx, comment->author.login);
    const bool approves = command->verb == Command::Verb::approve;
    // The whole id, as a short one is easy to give to another commit.
    if (!allowed || (approves && command->commit != request.head)) {
      audit(tx, call.caller.name, "commands.refuse", subject_of(trigger),
            allowed ? "It does not name the head by its whole id." : "No write access.");
      return;
    }
    audit(tx, call.caller.name, approves ? "commands.approve" : "commands.plan",
          subject_of(trigger), request.head);
    Tracked tracked = observe(call, trigger, request);
    if (approves) {
      approve_head(call, tracked, comment->author.login);
    } else {
      for (auto& [deployment, entry] : tracked.entries) {
        discard_preview(call, entry);
        entry.problem.clear();
      }
    }
    put_tracked(tx, tracked);
    Hint again;
    again.repository = hint.repository;
    again.pull_request = hint.pull_request;
    schedule_errand(tx, errand.forge_name, again);
  });
  return Outcome::done;
}

}  // namespace loam::server::forge
