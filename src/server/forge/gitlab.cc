#include <fmt/core.h>

#include <array>
#include <utility>

#include "net/cloud.h"
#include "server/forge/forge.h"
#include "server/forge/rest.h"
#include "server/http/same_secret.h"

namespace loam::server::forge {
namespace gitlab {
namespace {

constexpr std::int64_t developer_access = 30;
constexpr std::size_t longest_status_url = 255;

std::string project(const std::string& repository) {
  return "/projects/" + net::percent_encode(repository);
}

std::string merge_request(const std::string& repository, std::int64_t number) {
  return fmt::format("{}/merge_requests/{}", project(repository), number);
}

User read_user(const Json& json) { return {number_of(json["id"]), text_of(json["username"])}; }

Comment read_note(const Json& json) {
  return {number_of(json["id"]), read_user(json["author"]), text_of(json["body"])};
}

/// A fast-forward makes no merge commit, and without a squash it makes none at all.
std::string landed_commit(const Json& json) {
  for (const std::string_view field : {"merge_commit_sha", "squash_commit_sha"}) {
    if (!json[field].text().empty()) return text_of(json[field]);
  }
  return text_of(json["sha"]);
}

PullRequest read_merge_request(const Json& json) {
  PullRequest request;
  request.number = number_of(json["iid"]);
  // "locked", which it is while it is being merged, counts as open.
  if (json["state"].text() == "closed") request.state = PullRequest::State::closed;
  if (json["state"].text() == "merged") {
    request.state = PullRequest::State::merged;
    request.landed_as = landed_commit(json);
  }
  if (!json["sha"].is_null()) request.head = commit_of(json["sha"]);
  request.head_branch = text_of(json["source_branch"]);
  request.base_branch = text_of(json["target_branch"]);
  const std::int64_t source = number_of(json["source_project_id"]);  // Zero for a deleted fork.
  request.from_fork = source == 0 || source != number_of(json["target_project_id"]);
  request.preparing = json["diff_refs"]["head_sha"].text() != request.head;
  request.file_count = net::parse_count(json["changes_count"].text());  // None for "1000+".
  request.author = text_of(json["author"]["username"]);
  request.url = text_of(json["web_url"]);
  request.updated = net::parse_instant(json["updated_at"].text()).value_or(net::Instant());
  return request;
}

void add_diff(const Json& diff, ChangedFiles& files) {
  files.paths.push_back(text_of(diff["new_path"]));
  if (diff["renamed_file"].is_true()) files.paths.push_back(text_of(diff["old_path"]));
}

class Client final : public Forge {
 public:
  Client(const Access& access, net::HttpOptions options)
      : secret_(access.webhook_secret),
        api_(access.url + "/api/v4", {{"PRIVATE-TOKEN", access.token}}, std::move(options)) {}

  [[nodiscard]] bool is_authentic(const net::Fields& headers,
                                  std::string_view /*body*/) const override {
    return http::is_same_secret(net::field(headers, "X-Gitlab-Token"), secret_);
  }

  [[nodiscard]] std::string event_id(const net::Fields& headers) const override {
    const std::string key = net::field(headers, "Idempotency-Key");
    return key.empty() ? net::field(headers, "X-Gitlab-Event-UUID") : key;
  }

  [[nodiscard]] std::optional<Hint> hint(const net::Fields& /*headers*/,
                                         const Json& payload) const override {
    const std::string_view event = payload["object_kind"].text();
    const Json& object = payload["object_attributes"];
    const Json& where = payload["project"];
    Hint found;
    found.repository = text_of(where["path_with_namespace"]);
    found.addresses = {text_of(where["git_http_url"]), text_of(where["git_ssh_url"])};
    if (event == "merge_request") {
      found.pull_request = number_of(object["iid"]);
      found.commit = text_of(object["last_commit"]["id"]);
    } else if (event == "note" && object["noteable_type"].text() == "MergeRequest" &&
               object["action"].text() != "update") {  // Old releases tell no action, and no edit.
      found.kind = Hint::Kind::comment;
      found.pull_request = number_of(payload["merge_request"]["iid"]);
      found.comment = number_of(object["id"]);
      found.text = text_of(object["note"]);
    } else if (event != "push" || !read_push(payload, found)) {
      return std::nullopt;
    }
    return found;
  }

  [[nodiscard]] std::size_t comment_limit() const override { return 1'000'000; }

  Repository repository(const std::string& repository) override {
    const JsonDocument found = api_.get(project(repository));
    const Json& json = found.root();
    return {text_of(json["web_url"]),
            text_of(json["default_branch"]),
            {text_of(json["http_url_to_repo"]), text_of(json["ssh_url_to_repo"])}};
  }

  PullRequest pull_request(const std::string& repository, std::int64_t number) override {
    return read_merge_request(api_.get(merge_request(repository, number)).root());
  }

  ChangedFiles files_of(const std::string& repository, const PullRequest& request) override {
    ChangedFiles files;
    if (request.preparing) return files;
    std::int64_t listed = 0;
    api_.visit(merge_request(repository, request.number) + "/diffs", {{"per_page", "30"}},
               [&](const Json& diff) {
                 add_diff(diff, files);
                 ++listed;
               });
    files.complete = request.file_count == listed;
    return files;
  }

  std::optional<std::string> branch_head(const std::string& repository,
                                         const std::string& branch) override {
    const auto found =
        api_.find(project(repository) + "/repository/branches/" + net::percent_encode(branch));
    if (!found) return std::nullopt;
    return commit_of(found->root()["commit"]["id"]);
  }

  std::optional<Comparison> compare(const std::string& repository, const std::string& base,
                                    const std::string& head) override {
    const auto found = api_.find(project(repository) + "/repository/compare?" +
                                 net::encode_query({{"from", base}, {"to", head}}));
    if (!found) return std::nullopt;
    Comparison comparison;
    for (const Json& commit : found->root()["commits"].children()) {
      const auto parents = commit["parent_ids"].children();
      comparison.commits[commit_of(commit["id"])] = {
          parents.empty() ? "" : commit_of(parents.front()), text_of(commit["author_name"]),
          text_of(commit["web_url"])};
    }
    for (const Json& diff : found->root()["diffs"].children()) add_diff(diff, comparison.files);
    comparison.files.complete = !found->root()["compare_timeout"].is_true();
    return comparison;
  }

  std::vector<PullRequest> pull_requests_with(const std::string& repository,
                                              const std::string& commit) override {
    std::vector<PullRequest> found;
    api_.visit(fmt::format("{}/repository/commits/{}/merge_requests", project(repository), commit),
               {{"per_page", "100"}},
               [&](const Json& each) { found.push_back(read_merge_request(each)); });
    return found;
  }

  User own_user() override { return read_user(api_.get("/user").root()); }

  bool may_write(const std::string& repository, const User& user) override {
    const auto member = api_.find(fmt::format("{}/members/all/{}", project(repository), user.id));
    return member && member->root()["state"].text() == "active" &&
           number_of(member->root()["access_level"]) >= developer_access;
  }

  std::optional<Comment> comment(const std::string& repository, std::int64_t pull_request,
                                 std::int64_t id) override {
    const auto found =
        api_.find(fmt::format("{}/notes/{}", merge_request(repository, pull_request), id));
    if (!found) return std::nullopt;
    return read_note(found->root());
  }

  void visit_comments(const std::string& repository, std::int64_t pull_request,
                      const std::function<void(const Comment&)>& visit) override {
    api_.visit(merge_request(repository, pull_request) + "/notes",
               {{"order_by", "created_at"}, {"sort", "asc"}, {"per_page", "100"}},
               [&](const Json& each) { visit(read_note(each)); });
  }

  std::int64_t add_comment(const std::string& repository, std::int64_t pull_request,
                           const std::string& body) override {
    const std::string path = merge_request(repository, pull_request) + "/notes";
    return number_of(accepted(api_.send("POST", path, {{"body", body}})).root()["id"]);
  }

  bool edit_comment(const std::string& repository, std::int64_t pull_request, std::int64_t id,
                    const std::string& body) override {
    return was_edited(
        api_.send("PUT", fmt::format("{}/notes/{}", merge_request(repository, pull_request), id),
                  {{"body", body}}));
  }

  void set_status(const std::string& repository, const CommitStatus& status) override {
    static constexpr std::array<const char*, 4> states{"pending", "success", "failed", "canceled"};
    // Some releases keep a pending status as it is, so its words must stay true.
    const bool pending = status.state == CommitStatus::State::pending;
    // A status belongs to a pipeline, and that to a ref of this project.
    net::Fields fields{
        {"state", states.at(static_cast<std::size_t>(status.state))},
        {"name", status.name},
        {"description", pending ? "Runs, or waits for approval" : status.description},
        {"ref", status.ref.empty() ? fmt::format("refs/merge-requests/{}/head", status.pull_request)
                                   : status.ref}};
    if (!status.url.empty() && status.url.size() <= longest_status_url) {
      fields.emplace_back("target_url", status.url);
    }
    const net::Response reply =
        api_.send("POST", project(repository) + "/statuses/" + status.commit, fields);
    if (pending && reply.status == 400 && reply.body.find("Cannot transition") != std::string::npos)
      return;
    accepted(reply);
  }

 private:
  const std::string secret_;
  RestApi api_;
};

}  // namespace
}  // namespace gitlab

std::unique_ptr<Forge> make_gitlab(const Access& access, net::HttpOptions options) {
  return std::make_unique<gitlab::Client>(access, std::move(options));
}

}  // namespace loam::server::forge
