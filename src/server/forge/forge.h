#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "net/http.h"
#include "net/instant.h"
#include "server/forge/forges.h"

// What Loam needs of a forge, in the same terms for all. A `repository` is a path: "OWNER/NAME".
namespace loam::server::forge {

/// What a webhook says has happened. It only tells where to look: the forge is asked for the facts.
struct Hint {
  enum class Kind : std::uint8_t { pull_request, push, comment };

  Kind kind = Kind::pull_request;
  std::string repository;
  std::vector<std::string> addresses;  // To clone it by.
  std::int64_t pull_request = 0;
  std::int64_t comment = 0;
  std::string branch;  // Of a push.
  std::string commit;  // The head that the forge should show now.
  std::string text;    // Of a comment.
};

struct Repository {
  std::string url;
  std::string default_branch;
  std::vector<std::string> addresses;
};

struct PullRequest {
  enum class State : std::uint8_t { open, closed, merged };

  std::int64_t number = 0;
  State state = State::open;
  std::string head;
  std::string head_branch;
  std::string base_branch;
  std::string landed_as;  // Once merged, the commit that the base branch was moved to.
  bool from_fork = false;
  bool preparing = false;  // The forge has yet to work out the head's files.
  std::optional<std::int64_t> file_count;
  std::string author;
  std::string url;
  net::Instant updated;
};

struct ChangedFiles {
  std::vector<std::string> paths;  // A renamed file has both.
  bool complete = false;
};

struct Commit {
  std::string first_parent;
  std::string author;
  std::string url;
};

/// What one commit has that another lacks.
struct Comparison {
  std::map<std::string, Commit> commits;  // The oldest may be missing if there are many.
  ChangedFiles files;
};

struct User {
  std::int64_t id = 0;
  std::string login;
};

struct Comment {
  std::int64_t id = 0;
  User author;
  std::string body;
};

struct CommitStatus {
  enum class State : std::uint8_t { pending, success, failure, cancelled };

  std::string commit;
  std::string ref;  // The branch that has the commit. Empty in a fork.
  std::int64_t pull_request = 0;
  std::string name;
  State state = State::pending;
  std::string description;
  std::string url;  // May be empty.
};

/// The forge refused, or answered what cannot be used.
class ForgeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The forge wants no request for a while.
class RateLimited : public ForgeError {
 public:
  explicit RateLimited(std::chrono::seconds wait)
      : ForgeError("The token's rate limit is used up."), wait_(wait) {}
  [[nodiscard]] std::chrono::seconds wait() const { return wait_; }

 private:
  std::chrono::seconds wait_;
};

/// The const functions are thread-safe. The others call the forge's API, and throw `ForgeError` or
/// `net::HttpError`.
class Forge {
 public:
  virtual ~Forge() = default;

  [[nodiscard]] virtual bool is_authentic(const net::Fields& headers,
                                          std::string_view body) const = 0;
  /// The same for each delivery of one event.
  [[nodiscard]] virtual std::string event_id(const net::Fields& headers) const = 0;
  /// Nothing for an event that does not concern Loam.
  [[nodiscard]] virtual std::optional<Hint> hint(const net::Fields& headers,
                                                 const Json& payload) const = 0;
  /// In bytes.
  [[nodiscard]] virtual std::size_t comment_limit() const = 0;

  virtual Repository repository(const std::string& repository) = 0;
  virtual PullRequest pull_request(const std::string& repository, std::int64_t number) = 0;
  virtual ChangedFiles files_of(const std::string& repository, const PullRequest& request) = 0;
  /// Nothing if the branch is gone.
  virtual std::optional<std::string> branch_head(const std::string& repository,
                                                 const std::string& branch) = 0;
  /// Nothing if the repository lacks one of the commits.
  virtual std::optional<Comparison> compare(const std::string& repository, const std::string& base,
                                            const std::string& head) = 0;
  /// Those that have the commit, or made it. Their `file_count` and `preparing` mean nothing.
  virtual std::vector<PullRequest> pull_requests_with(const std::string& repository,
                                                      const std::string& commit) = 0;

  /// Whom the token stands for.
  virtual User own_user() = 0;
  virtual bool may_write(const std::string& repository, const User& user) = 0;
  virtual std::optional<Comment> comment(const std::string& repository, std::int64_t pull_request,
                                         std::int64_t id) = 0;
  /// Oldest first.
  virtual void visit_comments(const std::string& repository, std::int64_t pull_request,
                              const std::function<void(const Comment&)>& visit) = 0;
  /// Gives its id.
  virtual std::int64_t add_comment(const std::string& repository, std::int64_t pull_request,
                                   const std::string& body) = 0;
  /// False if the comment is gone, or is not the token's to change.
  virtual bool edit_comment(const std::string& repository, std::int64_t pull_request,
                            std::int64_t id, const std::string& body) = 0;
  virtual void set_status(const std::string& repository, const CommitStatus& status) = 0;
};

[[nodiscard]] std::unique_ptr<Forge> make_github(const Access& access, net::HttpOptions options);
[[nodiscard]] std::unique_ptr<Forge> make_gitlab(const Access& access, net::HttpOptions options);

/// Where the REST API is for the GitHub whose pages are at `url`.
[[nodiscard]] std::string github_api_url(const std::string& url);

}  // namespace loam::server::forge
