#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/hash.h"
#include "base/strings.h"
#include "net/cloud.h"
#include "server_forge/dialect.h"

namespace loam::test {
namespace github {
namespace {

std::string user(const Account& account) {
  return fmt::format(R"({{"id":{},"login":"{}"}})", account.id, account.login);
}

std::string repository(const Site& site) {
  return fmt::format(
      R"({{"id":7,"full_name":"acme/infra","html_url":"https://github.example/acme/infra",)"
      R"("default_branch":"main","clone_url":{},"ssh_url":"git@github.example:acme/infra.git"}})",
      json_text(site.address()));
}

/// Until the merge, `merge_commit_sha` is a trial merge that is on no branch.
std::string pull(const Site::Pull& it, const std::string& more = {}) {
  return fmt::format(
      R"({{"number":{0},"html_url":"https://github.example/acme/infra/pull/{0}","state":"{1}",)"
      R"("user":{2},"updated_at":{3},"merged_at":{4},"merge_commit_sha":"{5}",)"
      R"("head":{{"sha":"{6}","ref":"{7}","repo":{{"id":{8}}}}},)"
      R"("base":{{"ref":"{9}","repo":{{"id":7}}}}{10}}})",
      it.number, it.state == "open" ? "open" : "closed", user(it.from_fork ? stranger : maintainer),
      time_of(it), it.state == "merged" ? time_of(it) : "null",
      it.state == "merged" ? it.landed_as : std::string(40, 'f'), it.head, it.branch,
      it.from_fork ? 8 : 7, it.base, more);
}

std::string comment(const Site::Note& note) {
  return fmt::format(R"({{"id":{},"user":{},"body":{},)"
                     R"("issue_url":"https://github.example/api/v3/repos/acme/infra/issues/{}"}})",
                     note.id, user(note.author), json_text(note.body), note.pull);
}

std::vector<std::string> files(const std::vector<Site::Change>& changes, std::size_t most) {
  std::vector<std::string> items;
  for (const Site::Change& change : changes) {
    if (items.size() == most) break;
    items.push_back(fmt::format(
        R"({{"filename":{}{}}})", json_text(change.path),
        change.old_path.empty() ? "" : R"(,"previous_filename":)" + json_text(change.old_path)));
  }
  return items;
}

HttpReply comparison(const Site& site, const std::string& range) {
  const std::string base = range.substr(0, range.find("..."));
  const std::string head = range.substr(range.find("...") + 3);
  if (site.resolve(base).empty() || site.resolve(head).empty()) return not_found();
  std::vector<std::string> commits;
  for (const auto& ids : site.log(base, head)) {
    std::vector<std::string> parents;
    for (std::size_t i = 1; i < ids.size(); ++i) parents.push_back(R"({"sha":")" + ids[i] + "\"}");
    commits.push_back(
        fmt::format(R"({{"sha":"{}","parents":{},"commit":{{"author":{{"name":"test"}}}}}})",
                    ids[0], json_list(parents)));
  }
  return {200, fmt::format(R"({{"commits":{},"files":{}}})", json_list(commits),
                           json_list(files(site.changes(base, head), 300)))};
}

std::optional<HttpReply> about_code(Site& site, Router& route) {
  if (route.is("GET /repos/acme/infra")) return HttpReply{200, repository(site)};
  if (route.is("GET /repos/acme/infra/compare/*")) return comparison(site, route.text(0));
  if (route.is("GET /repos/acme/infra/git/ref/heads/**")) {
    const std::string head = site.resolve("refs/heads/" + route.text(0));
    if (head.empty()) return not_found();
    return HttpReply{200, fmt::format(R"({{"object":{{"type":"commit","sha":"{}"}}}})", head)};
  }
  if (route.is("GET /repos/acme/infra/pulls/*")) {
    if (!site.pulls.contains(route.number(0))) return not_found();
    const Site::Pull& it = site.pulls.at(route.number(0));
    return HttpReply{200, pull(it, fmt::format(R"(,"changed_files":{})",
                                               site.changes(it.fork_point, it.head).size()))};
  }
  if (route.is("GET /repos/acme/infra/pulls/*/files", {"per_page", "page"})) {
    const Site::Pull& it = site.pulls.at(route.number(0));
    return route.page(files(site.changes(it.fork_point, it.head), site.most_listed_files), 30);
  }
  if (route.is("GET /repos/acme/infra/commits/*/pulls", {"per_page", "page"})) {
    std::vector<std::string> items;
    for (const Site::Pull& it : site.pulls_with(route.text(0))) items.push_back(pull(it));
    return route.page(items, 30);
  }
  if (route.is("POST /repos/acme/infra/statuses/*")) {
    const net::Fields fields = route.body({"state", "target_url", "description", "context"});
    const Site::Status status{route.text(0), net::field(fields, "context"),
                              net::field(fields, "state"), net::field(fields, "description"),
                              net::field(fields, "target_url")};
    const std::set<std::string> states{"error", "failure", "pending", "success"};
    insist(states.contains(status.state) && status.description.size() <= 140, "a bad status");
    insist(site.resolve(status.commit) == status.commit, "a status for no commit");
    site.statuses.push_back(status);
    return HttpReply{201, "{}"};
  }
  return std::nullopt;
}

std::string comment_body(const Router& route) {
  std::string body = net::field(route.body({"body"}), "body");
  insist(!body.empty() && body.size() <= 65'536, "a comment that is empty or too long");
  return body;
}

std::optional<HttpReply> about_people(Site& site, Router& route) {
  if (route.is("GET /user")) return HttpReply{200, user(bot)};
  if (route.is("GET /repos/acme/infra/collaborators/*/permission")) {
    return HttpReply{200, fmt::format(R"({{"permission":"{}"}})",
                                      route.text(0) == stranger.login ? "read" : "write")};
  }
  if (route.is("GET /repos/acme/infra/issues/*/comments", {"per_page", "page"})) {
    std::vector<std::string> items;
    for (const Site::Note& note : site.notes) {
      if (note.pull == route.number(0)) items.push_back(comment(note));
    }
    return route.page(items, 30);
  }
  if (route.is("POST /repos/acme/infra/issues/*/comments")) {
    return HttpReply{201, comment(*site.note(site.say(route.number(0), bot, comment_body(route))))};
  }
  const bool edits = route.is("PATCH /repos/acme/infra/issues/comments/*");
  if (edits || route.is("GET /repos/acme/infra/issues/comments/*")) {
    Site::Note* note = site.note(route.number(0));
    if (note == nullptr) return not_found();
    if (edits) note->body = comment_body(route);  // Whoever may write may edit anybody's.
    return HttpReply{200, comment(*note)};
  }
  return std::nullopt;
}

}  // namespace
}  // namespace github

HttpReply answer_as_github(Site& site, const HttpRequest& request) {
  insist(request.header("Authorization") == std::string("Bearer ") + forge_token, "a wrong token");
  insist(!request.header("User-Agent").empty(), "no user agent");
  insist(request.header("Accept") == "application/vnd.github+json" &&
             request.header("X-GitHub-Api-Version") == "2022-11-28",
         "another version of the API");
  Router route(request, "/api/v3");
  if (auto reply = github::about_code(site, route)) return *reply;
  if (auto reply = github::about_people(site, route)) return *reply;
  throw Misuse("no such route");
}

Delivery github_delivery(const Site& site, const Site::Event& event) {
  std::string name = "push";
  std::string members =
      fmt::format(R"("ref":"refs/heads/{}","after":"{}")", event.branch, event.commit);
  if (event.kind == Site::Event::Kind::pull) {
    name = "pull_request";
    members = fmt::format(R"("action":"{}","number":{},"pull_request":{})", event.action,
                          event.pull.number, github::pull(event.pull));
  } else if (event.kind == Site::Event::Kind::note) {
    name = "issue_comment";
    members =
        fmt::format(R"("action":"{}","issue":{{"number":{},"pull_request":{{}}}},"comment":{})",
                    event.action, event.pull.number, github::comment(event.note));
  }
  const std::string body =
      fmt::format(R"({{{},"repository":{}}})", members, github::repository(site));
  return {{{"Content-Type", "application/json"},
           {"X-GitHub-Event", name},
           {"X-GitHub-Delivery", random_uuid()},
           {"X-Hub-Signature-256", "sha256=" + to_hex(net::hmac_sha256(webhook_secret, body))}},
          body};
}

}  // namespace loam::test
