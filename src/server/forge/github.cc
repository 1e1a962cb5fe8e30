#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/hash.h"
#include "net/cloud.h"
#include "server/forge/forge.h"
#include "server/forge/rest.h"
#include "server/http/same_secret.h"

namespace loam::server::forge {
namespace github {
namespace {

/// A comparison lists no more files, and does not say whether there are any.
constexpr std::size_t most_compared_files = 300;

std::vector<std::string> addresses_of(const Json& repository) {
  return {text_of(repository["clone_url"]), text_of(repository["ssh_url"])};
}

User read_user(const Json& json) { return {number_of(json["id"]), text_of(json["login"])}; }

Comment read_comment(const Json& json) {
  return {number_of(json["id"]), read_user(json["user"]), text_of(json["body"])};
}

PullRequest read_pull_request(const Json& json) {
  PullRequest request;
  request.number = number_of(json["number"]);
  if (!json["merged_at"].is_null()) {
    request.state = PullRequest::State::merged;
    request.landed_as = text_of(json["merge_commit_sha"]);
  } else if (json["state"].text() != "open") {
    request.state = PullRequest::State::closed;
  }
  request.head = commit_of(json["head"]["sha"]);
  request.head_branch = text_of(json["head"]["ref"]);
  request.base_branch = text_of(json["base"]["ref"]);
  const std::int64_t source = number_of(json["head"]["repo"]["id"]);  // Zero for a deleted fork.
  request.from_fork = source == 0 || source != number_of(json["base"]["repo"]["id"]);
  request.file_count = net::parse_count(json["changed_files"].text());
  request.author = text_of(json["user"]["login"]);
  request.url = text_of(json["html_url"]);
  request.updated = net::parse_instant(json["updated_at"].text()).value_or(net::Instant());
  return request;
}

void add_file(const Json& file, ChangedFiles& files) {
  files.paths.push_back(text_of(file["filename"]));
  if (const Json& before = file["previous_filename"]; !before.is_null()) {
    files.paths.push_back(text_of(before));
  }
}

class Client final : public Forge {
 public:
  Client(const Access& access, net::HttpOptions options)
      : secret_(access.webhook_secret),
        api_(github_api_url(access.url),
             {{"Authorization", "Bearer " + access.token},
              {"Accept", "application/vnd.github+json"},
              {"X-GitHub-Api-Version", "2022-11-28"}},
             std::move(options)) {}

  [[nodiscard]] bool is_authentic(const net::Fields& headers,
                                  std::string_view body) const override {
    return http::is_same_secret(net::field(headers, "X-Hub-Signature-256"),
                                "sha256=" + to_hex(net::hmac_sha256(secret_, body)));
  }

  [[nodiscard]] std::string event_id(const net::Fields& headers) const override {
    return net::field(headers, "X-GitHub-Delivery");
  }

  [[nodiscard]] std::optional<Hint> hint(const net::Fields& headers,
                                         const Json& payload) const override {
    static constexpr std::array<std::string_view, 5> moves{"opened", "reopened", "synchronize",
                                                           "edited", "closed"};
    const std::string event = net::field(headers, "X-GitHub-Event");
    const std::string_view action = payload["action"].text();
    Hint found;
    found.repository = text_of(payload["repository"]["full_name"]);
    found.addresses = addresses_of(payload["repository"]);
    if (event == "pull_request" && std::ranges::count(moves, action) > 0) {
      found.pull_request = number_of(payload["pull_request"]["number"]);
      found.commit = text_of(payload["pull_request"]["head"]["sha"]);
    } else if (event == "issue_comment" && action == "created" &&
               !payload["issue"]["pull_request"].is_null()) {
      found.kind = Hint::Kind::comment;
      found.pull_request = number_of(payload["issue"]["number"]);
      found.comment = number_of(payload["comment"]["id"]);
      found.text = text_of(payload["comment"]["body"]);
    } else if (event != "push" || !read_push(payload, found)) {
      return std::nullopt;
    }
    return found;
  }

  [[nodiscard]] std::size_t comment_limit() const override { return 65'536; }

  Repository repository(const std::string& repository) override {
    const JsonDocument found = api_.get("/repos/" + repository);
    const Json& json = found.root();
    return {text_of(json["html_url"]), text_of(json["default_branch"]), addresses_of(json)};
  }

  PullRequest pull_request(const std::string& repository, std::int64_t number) override {
    return read_pull_request(
        api_.get(fmt::format("/repos/{}/pulls/{}", repository, number)).root());
  }

  ChangedFiles files_of(const std::string& repository, const PullRequest& request) override {
    ChangedFiles files;
    std::int64_t listed = 0;  // At most 3,000.
    api_.visit(fmt::format("/repos/{}/pulls/{}/files", repository, request.number),
               {{"per_page", "100"}}, [&](const Json& file) {
                 add_file(file, files);
                 ++listed;
               });
    files.complete = request.file_count == listed;
    return files;
  }

  std::optional<std::string> branch_head(const std::string& repository,
                                         const std::string& branch) override {
    const auto found = api_.find(
        fmt::format("/repos/{}/git/ref/heads/{}", repository, net::percent_encode(branch, "/")));
    if (!found) return std::nullopt;
    return commit_of(found->root()["object"]["sha"]);
  }

  std::optional<Comparison> compare(const std::string& repository, const std::string& base,
                                    const std::string& head) override {
    // Without paging, the answer has the newest 250 commits.
    const auto found = api_.find(fmt::format("/repos/{}/compare/{}...{}", repository, base, head));
    if (!found) return std::nullopt;
    Comparison comparison;
    for (const Json& commit : found->root()["commits"].children()) {
      const auto parents = commit["parents"].children();
      comparison.commits[commit_of(commit["sha"])] = {
          parents.empty() ? "" : commit_of(parents.front()["sha"]),
          text_of(commit["commit"]["author"]["name"]), text_of(commit["html_url"])};
    }
    const Json& files = found->root()["files"];
    for (const Json& file : files.children()) add_file(file, comparison.files);
    comparison.files.complete = !files.is_null() && files.children().size() < most_compared_files;
    return comparison;
  }

  std::vector<PullRequest> pull_requests_with(const std::string& repository,
                                              const std::string& commit) override {
    std::vector<PullRequest> found;
    api_.visit(fmt::format("/repos/{}/commits/{}/pulls", repository, commit), {{"per_page", "100"}},
               [&](const Json& each) { found.push_back(read_pull_request(each)); });
    return found;
  }

  User own_user() override { return read_user(api_.get("/user").root()); }

  bool may_write(const std::string& repository, const User& user) override {
    const auto found = api_.find(fmt::format("/repos/{}/collaborators/{}/permission", repository,
                                             net::percent_encode(user.login)));
    if (!found) return false;
    const std::string_view permission = found->root()["permission"].text();
    return permission == "write" || permission == "admin";
  }

  std::optional<Comment> comment(const std::string& repository, std::int64_t pull_request,
                                 std::int64_t id) override {
    const auto found = api_.find(fmt::format("/repos/{}/issues/comments/{}", repository, id));
    if (!found || !found->root()["issue_url"].text().ends_with(fmt::format("/{}", pull_request))) {
      return std::nullopt;
    }
    return read_comment(found->root());
  }

  void visit_comments(const std::string& repository, std::int64_t pull_request,
                      const std::function<void(const Comment&)>& visit) override {
    api_.visit(fmt::format("/repos/{}/issues/{}/comments", repository, pull_request),
               {{"per_page", "100"}}, [&](const Json& each) { visit(read_comment(each)); });
  }

  std::int64_t add_comment(const std::string& repository, std::int64_t pull_request,
                           const std::string& body) override {
    const std::string path = fmt::format("/repos/{}/issues/{}/comments", repository, pull_request);
    return number_of(accepted(api_.send("POST", path, {{"body", body}})).root()["id"]);
  }

  bool edit_comment(const std::string& repository, std::int64_t /*pull_request*/, std::int64_t id,
                    const std::string& body) override {
    return was_edited(api_.send(
        "PATCH", fmt::format("/repos/{}/issues/comments/{}", repository, id), {{"body", body}}));
  }

  void set_status(const std::string& repository, const CommitStatus& status) override {
    static constexpr std::array<const char*, 4> states{"pending", "success", "failure", "error"};
    net::Fields fields{{"state", states.at(static_cast<std::size_t>(status.state))},
                       {"context", status.name},
                       {"description", status.description}};
    if (!status.url.empty()) fields.emplace_back("target_url", status.url);
    accepted(
        api_.send("POST", fmt::format("/repos/{}/statuses/{}", repository, status.commit), fields));
  }

 private:
  const std::string secret_;
  RestApi api_;
};

}  // namespace
}  // namespace github

std::string github_api_url(const std::string& url) {
  const auto site = net::Url::parse(url);
  if (site && (site->host == "github.com" || site->host.ends_with(".ghe.com"))) {
    return "https://api." + site->host;
  }
  return url + "/api/v3";
}

std::unique_ptr<Forge> make_github(const Access& access, net::HttpOptions options) {
  return std::make_unique<github::Client>(access, std::move(options));
}

}  // namespace loam::server::forge
