#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/hash.h"
#include "server_forge/dialect.h"

namespace loam::test {
namespace gitlab {
namespace {

std::string user(const Account& account) {
  return fmt::format(R"({{"id":{},"username":"{}"}})", account.id, account.login);
}

std::string state_of(const Site::Pull& it) { return it.state == "open" ? "opened" : it.state; }

/// A rebase is a fast-forward here: the request's head is what lands.
std::string merge_request(const Site::Pull& it, const std::string& more = {}) {
  const auto landed_by = [&](Site::Merge method) {
    return json_text(it.method == method ? it.landed_as : "");
  };
  const bool fast_forward = it.state == "merged" && it.method == Site::Merge::rebase;
  return fmt::format(
      R"({{"id":90{0},"iid":{0},"web_url":"https://gitlab.example/acme/infra/-/merge_requests/{0}",)"
      R"("state":"{1}","author":{2},"updated_at":{3},"sha":"{4}","merge_commit_sha":{5},)"
      R"("squash_commit_sha":{6},"source_branch":"{7}","target_branch":"{8}",)"
      R"("source_project_id":{9},"target_project_id":7{10}}})",
      it.number, state_of(it), user(it.from_fork ? stranger : maintainer), time_of(it),
      fast_forward ? it.landed_as : it.head, landed_by(Site::Merge::commit),
      landed_by(Site::Merge::squash), it.branch, it.base, it.from_fork ? 8 : 7, more);
}

std::string note(const Site::Note& it) {
  return fmt::format(R"({{"id":{},"author":{},"body":{},"system":false}})", it.id, user(it.author),
                     json_text(it.body));
}

std::vector<std::string> diffs(const std::vector<Site::Change>& changes, std::size_t most) {
  std::vector<std::string> items;
  for (const Site::Change& change : changes) {
    if (items.size() == most) break;
    const bool renamed = !change.old_path.empty();
    items.push_back(fmt::format(R"({{"old_path":{},"new_path":{},"renamed_file":{}}})",
                                json_text(renamed ? change.old_path : change.path),
                                json_text(change.path), renamed));
  }
  return items;
}

HttpReply comparison(const Site& site, const std::string& from, const std::string& to) {
  if (site.resolve(from).empty() || site.resolve(to).empty()) return not_found();
  std::vector<std::string> commits;
  for (const auto& ids : site.log(from, to)) {
    std::vector<std::string> parents;
    for (std::size_t i = 1; i < ids.size(); ++i) parents.push_back(json_text(ids[i]));
    commits.push_back(fmt::format(R"({{"id":"{}","parent_ids":{},"author_name":"test"}})", ids[0],
                                  json_list(parents)));
  }
  const auto changes = site.changes(from, to);
  return {200, fmt::format(R"({{"commits":{},"diffs":{},"compare_timeout":{}}})",
                           json_list(commits), json_list(diffs(changes, site.most_listed_files)),
                           changes.size() > site.most_listed_files)};
}

HttpReply add_status(Site& site, const Router& route) {
  const net::Fields fields = route.body({"state", "ref", "name", "target_url", "description"});
  const std::map<std::string, std::string> states{
      {"pending", "pending"}, {"success", "success"}, {"failed", "failure"}, {"canceled", "error"}};
  insist(states.contains(net::field(fields, "state")), "no such state");
  for (const auto& [name, value] : fields) insist(value.size() <= 255, name + " is too long");
  insist(site.resolve(route.text(0)) == route.text(0), "a status for no commit");
  insist(!site.resolve(net::field(fields, "ref")).empty(), "a status for no ref");
  const Site::Status status{route.text(0), net::field(fields, "name"),
                            states.at(net::field(fields, "state")),
                            net::field(fields, "description"), net::field(fields, "target_url")};
  bool pending = false;
  for (const Site::Status& old : site.statuses) {
    if (old.commit == status.commit && old.name == status.name) pending = old.state == "pending";
  }
  if (pending && status.state == "pending") {
    return {400, R"({"message":"Cannot transition status via :enqueue from :pending"})"};
  }
  site.statuses.push_back(status);
  return {201, "{}"};
}

std::optional<HttpReply> about_code(Site& site, Router& route, const HttpRequest& request) {
  if (route.is("GET ")) {
    return HttpReply{200, fmt::format(R"({{"id":7,"default_branch":"main","http_url_to_repo":{},)"
                                      R"("ssh_url_to_repo":"git@gitlab.example:acme/infra.git"}})",
                                      json_text(site.address()))};
  }
  if (route.is("GET /repository/compare", {"from", "to"})) {
    return comparison(site, request.parameter("from"), request.parameter("to"));
  }
  if (route.is("GET /repository/branches/*")) {
    const std::string head = site.resolve("refs/heads/" + route.text(0));
    if (head.empty()) return not_found();
    return HttpReply{200, fmt::format(R"({{"commit":{{"id":"{}"}}}})", head)};
  }
  if (route.is("GET /merge_requests/*")) {
    if (!site.pulls.contains(route.number(0))) return not_found();
    const Site::Pull& it = site.pulls.at(route.number(0));
    const std::size_t count = site.changes(it.fork_point, it.head).size();
    return HttpReply{
        200,
        merge_request(it, fmt::format(R"(,"changes_count":"{}{}","diff_refs":{{"head_sha":"{}"}})",
                                      std::min(count, site.most_listed_files),
                                      count > site.most_listed_files ? "+" : "", it.head))};
  }
  if (route.is("GET /merge_requests/*/diffs", {"per_page", "page"})) {
    const Site::Pull& it = site.pulls.at(route.number(0));
    return route.page(diffs(site.changes(it.fork_point, it.head), site.most_listed_files), 20);
  }
  if (route.is("GET /repository/commits/*/merge_requests", {"per_page", "page"})) {
    std::vector<std::string> items;
    for (const Site::Pull& it : site.pulls_with(route.text(0))) items.push_back(merge_request(it));
    return route.page(items, 20);
  }
  if (route.is("POST /statuses/*")) return add_status(site, route);
  return std::nullopt;
}

std::string note_body(const Router& route) {
  std::string body = net::field(route.body({"body"}), "body");
  insist(!body.empty() && body.size() <= 1'000'000, "a note that is empty or too long");
  insist(("\n" + body).find("\n/") == std::string::npos && body.find('\r') == std::string::npos,
         "a note that may hold a quick action");
  return body;
}

std::optional<HttpReply> about_people(Site& site, Router& route, const HttpRequest& request) {
  if (route.is("GET /members/all/*")) {
    return HttpReply{200, fmt::format(R"({{"state":"active","access_level":{}}})",
                                      route.number(0) == stranger.id ? 20 : 30)};
  }
  if (route.is("GET /merge_requests/*/notes", {"sort", "order_by", "per_page", "page"})) {
    std::vector<std::string> items;
    for (const Site::Note& it : site.notes) {
      if (it.pull == route.number(0)) items.push_back(note(it));
    }
    if (request.parameter("sort") != "asc") std::ranges::reverse(items);
    return route.page(items, 20);
  }
  if (route.is("POST /merge_requests/*/notes")) {
    return HttpReply{201, note(*site.note(site.say(route.number(0), bot, note_body(route))))};
  }
  const bool edits = route.is("PUT /merge_requests/*/notes/*");
  if (edits || route.is("GET /merge_requests/*/notes/*")) {
    Site::Note* it = site.note(route.number(1));
    if (it == nullptr || it->pull != route.number(0)) return not_found();
    if (edits && it->author.id != bot.id) return HttpReply{403, R"({"message":"403 Forbidden"})"};
    if (edits) it->body = note_body(route);
    return HttpReply{200, note(*it)};
  }
  return std::nullopt;
}

}  // namespace
}  // namespace gitlab

HttpReply answer_as_gitlab(Site& site, const HttpRequest& request) {
  insist(request.header("PRIVATE-TOKEN") == forge_token, "a wrong token");
  if (Router(request, "/api/v4").is("GET /user")) return {200, gitlab::user(bot)};
  Router route(request, "/api/v4/projects/acme%2Finfra");
  if (auto reply = gitlab::about_code(site, route, request)) return *reply;
  if (auto reply = gitlab::about_people(site, route, request)) return *reply;
  throw Misuse("no such route");
}

Delivery gitlab_delivery(const Site& site, const Site::Event& event) {
  std::string name = "Push Hook";
  std::string members = fmt::format(R"("object_kind":"push","ref":"refs/heads/{}","after":"{}")",
                                    event.branch, event.commit);
  if (event.kind == Site::Event::Kind::pull) {
    name = "Merge Request Hook";
    members = fmt::format(R"("object_kind":"merge_request","object_attributes":{{"id":90{0},)"
                          R"("iid":{0},"state":"{1}","last_commit":{{"id":"{2}"}}}})",
                          event.pull.number, gitlab::state_of(event.pull), event.pull.head);
  } else if (event.kind == Site::Event::Kind::note) {
    name = "Note Hook";
    members =
        fmt::format(R"("object_kind":"note","merge_request":{{"iid":{}}},)"
                    R"("object_attributes":{{"id":{},"noteable_type":"MergeRequest",)"
                    R"("action":"{}","note":{}}})",
                    event.pull.number, event.note.id,
                    event.action == "created" ? "create" : "update", json_text(event.note.body));
  }
  return {{{"Content-Type", "application/json"},
           {"X-Gitlab-Event", name},
           {"Idempotency-Key", random_uuid()},
           {"X-Gitlab-Token", webhook_secret}},
          fmt::format(R"({{{},"project":{{"id":7,"path_with_namespace":"acme/infra",)"
                      R"("git_http_url":{},"git_ssh_url":"git@gitlab.example:acme/infra.git"}}}})",
                      members, json_text(site.address()))};
}

}  // namespace loam::test
