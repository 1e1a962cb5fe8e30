#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/model/records.h"
#include "server/worker/run/attempt.h"

namespace loam::server::worker {

/// Variables of a deployment with this prefix are for fetching its source. The run never gets them.
inline constexpr std::string_view git_variable_prefix = "LOAM_GIT_";

/// A checkout in the making. Git runs unconfined, with the settings of the worker's user, so this
/// must not be used once a run's code has had the folder. Failures throw `RunFailure`.
class GitCheckout {
 public:
  /// `scratch` is a folder for credentials, which the run cannot see.
  GitCheckout(Attempt& attempt, const Run& run, std::string folder, std::string scratch);
  GitCheckout(const GitCheckout&) = delete;
  GitCheckout& operator=(const GitCheckout&) = delete;
  ~GitCheckout();

  /// The run's commit, or else its ref. Gives the commit.
  [[nodiscard]] std::string fetch();
  /// Whether `commit`, which has been fetched, is `other` or one of its ancestors.
  [[nodiscard]] bool leads_to(const std::string& commit, const std::string& other);
  /// Gives the id of its tree.
  [[nodiscard]] std::string check_out(const std::string& commit);

 private:
  void use_credentials();
  /// Gives what it printed, or nothing if it failed.
  std::optional<std::string> git(std::vector<std::string> arguments);
  /// With a depth of zero, the whole history.
  bool download(const std::string& name, int depth);
  [[nodiscard]] std::string resolve(const std::string& name);
  [[nodiscard]] std::string search_for(const std::string& commit, int depth);
  [[noreturn]] void fail(std::string_view action) const;

  Attempt& attempt_;
  const Run& run_;
  const GitSource& source_;
  std::string folder_;
  std::string scratch_;
  Environment environment_;
  std::vector<std::string> settings_;
  std::string first_complaint_;
};

}  // namespace loam::server::worker
