#include "server/forge/comment.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "base/hash.h"
#include "render/markdown_code.h"
#include "server/forge/markdown.h"
#include "server/model/names.h"

namespace loam::server::forge {
namespace {

std::string page_of(const std::string& public_url, const std::string& record) {
  return public_url.empty() ? "" : public_url + "/#/" + record;
}

std::string title_of(const Standing& standing) {
  const bool usual_place = parent_of(standing.deployment) == "projects/default/locations/local";
  return render::code_span(usual_place ? id_of(standing.deployment) : standing.deployment);
}

std::string introduction(const Tracked& tracked, std::span<const Standing> standings) {
  const std::string& head = tracked.trigger.commit;
  if (tracked.state == PullRequest::State::closed) {
    return "**Loam:** closed without a merge. Nothing was applied, and the plans are deleted.\n\n";
  }
  if (tracked.state == PullRequest::State::merged) {
    return fmt::format("**Loam:** merged as {}.\n\n",
                       render::code_span(tracked.landed_as.substr(0, 12)));
  }
  if (standings.empty()) {
    return fmt::format("**Loam:** `{}` affects no deployment.\n\n", head.substr(0, 12));
  }
  if (std::ranges::count(standings, Standing::Kind::waiting, &Standing::kind) == 0) {
    return fmt::format("**Loam:** what a merge of `{}` would apply.\n\n", head.substr(0, 12));
  }
  return fmt::format(
      "**Loam:** this comes from a fork, and planning runs its code with the deployment's "
      "credentials. Read it first. Then somebody with write access can comment "
      "`/loam approve {}`, or approve each preview on the server.\n\n",
      head);
}

std::string table_of(std::span<const Standing> standings, const std::string& public_url,
                     std::size_t limit) {
  static constexpr std::array<std::string_view, 4> signs{"❌", "✋", "⏳", "✅"};
  if (standings.empty()) return {};
  std::string table = "| deployment | state | plan | |\n|---|---|---|---|\n";
  std::size_t left = standings.size();
  for (const Standing& each : standings) {
    std::string record = each.record.empty() ? "" : render::code_span(id_of(each.record));
    if (!record.empty() && !public_url.empty()) {
      record = fmt::format("[{}]({})", record, page_of(public_url, each.record));
    }
    const std::string row = fmt::format(
        "| {} | {} {} | {} | {} |\n", title_of(each), signs.at(static_cast<std::size_t>(each.kind)),
        each.headline, each.counts ? counts_text(*each.counts) : "", record);
    if (table.size() + row.size() > limit) break;
    table += row;
    --left;
  }
  if (left > 0) table += fmt::format("| and {} more | | | |\n", left);
  return table + "\n";
}

/// Nothing if there are no details, or no room for them.
std::string section_of(const Standing& standing, std::size_t limit) {
  if (standing.advice.empty() && standing.quoted.empty() && standing.plan.empty()) return {};
  std::string out = fmt::format("\n## {}\n\n", title_of(standing));
  if (!standing.advice.empty()) out += standing.advice + "\n\n";
  if (out.size() > limit) return {};
  const std::size_t room = limit - out.size();
  out += quoted_block(standing.quoted, room - std::min(standing.plan.size(), room / 2));
  return out + shortened_plan(standing.plan, limit - out.size());
}

/// Short sections stay whole, and the long ones share the rest of the room evenly.
std::string sections_of(std::span<const Standing> standings, std::size_t room) {
  std::vector<std::string> sections;
  sections.reserve(standings.size());
  for (const Standing& each : standings) sections.push_back(section_of(each, room));
  std::vector<std::size_t> order(sections.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return sections[i].size(); });
  std::size_t left = order.size();
  for (const std::size_t i : order) {
    const std::size_t share = room / left--;
    if (sections[i].size() > share) sections[i] = section_of(standings[i], share);
    room -= sections[i].size();
  }
  std::string out;
  for (const std::string& section : sections) out += section;
  return out;
}

std::string status_description(std::span<const Standing> standings, bool merged) {
  if (standings.empty()) return "No deployment is affected";
  const Standing::Kind kind = standings.front().kind;
  const std::string which =
      standings.size() == 1
          ? ""
          : fmt::format(" ({} of {} deployments)",
                        std::ranges::count(standings, kind, &Standing::kind), standings.size());
  if (kind != Standing::Kind::good || merged) return standings.front().headline + which;
  ChangeCounts total;
  for (const Standing& each : standings) {
    const ChangeCounts counts = each.counts.value_or(ChangeCounts());
    total.add += counts.add;
    total.change += counts.change;
    total.destroy += counts.destroy;
    total.other += counts.other;
  }
  return "Plan: " + counts_text(total);
}

}  // namespace

std::string comment_marker(const std::string& public_url) {
  // Two installations may serve one repository with one account.
  return fmt::format("<!-- loam {} -->", to_hex(digest(Digest::sha256, public_url)).substr(0, 12));
}

std::string comment_text(const Tracked& tracked, std::span<const Standing> standings,
                         const std::string& public_url, std::size_t limit) {
  const std::string top = comment_marker(public_url) + "\n" + introduction(tracked, standings) +
                          table_of(standings, public_url, limit / 2);
  return top + sections_of(standings, limit - std::min(limit, top.size()));
}

std::optional<CommitStatus> status_of(const Tracked& tracked, std::span<const Standing> standings,
                                      const std::string& public_url) {
  const bool merged = tracked.state == PullRequest::State::merged;
  std::vector<Standing> counted;
  for (const Standing& each : standings) {
    const Tracked::Entry& entry = tracked.entries.at(each.deployment);
    if (!merged || !entry.revision.empty() || !entry.problem.empty()) counted.push_back(each);
  }
  if (tracked.state == PullRequest::State::closed || (merged && counted.empty())) {
    return std::nullopt;
  }
  CommitStatus status;
  status.commit = merged ? tracked.landed_as : tracked.trigger.commit;
  status.ref = merged ? tracked.base_branch : tracked.head_branch;
  status.pull_request = tracked.trigger.pull_request;
  status.name = merged ? "loam/apply" : "loam/plan";
  status.description = status_description(counted, merged);
  const Standing::Kind kind = counted.empty() ? Standing::Kind::good : counted.front().kind;
  if (kind == Standing::Kind::good) status.state = CommitStatus::State::success;
  if (kind == Standing::Kind::failed) status.state = CommitStatus::State::failure;
  if (!counted.empty()) {
    const Standing& first = counted.front();
    status.url = page_of(public_url, first.record.empty() ? first.deployment : first.record);
  }
  return status;
}

}  // namespace loam::server::forge
