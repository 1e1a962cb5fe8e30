#include "server/forge/affected.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "server/forge/rest.h"
#include "server/model/names.h"
#include "server/store/tables.h"

namespace loam::server::forge {
namespace {

/// With no slash at either end, so that the top of the repository is empty.
std::string from_top(const std::string& path) { return clean_path("/" + path).substr(1); }

}  // namespace

std::vector<Deployment> deployments_of(Transaction& tx, const Policy& policy,
                                       const Repository& repository) {
  std::set<std::string> keys;
  for (const std::string& address : repository.addresses) {
    if (!address.empty()) keys.insert(repository_key(address));
  }
  std::vector<Deployment> found;
  scan<Deployment>(tx, {}, [&](Deployment deployment, std::int64_t /*position*/) {
    const auto& source = deployment.terraform_blueprint.git_source;
    if (source && !deployment.ignore_webhooks && keys.contains(repository_key(source->repo)) &&
        policy.allows(source->repo) && deployment.state != Deployment::State::deleting &&
        deployment.state != Deployment::State::deleted) {
      found.push_back(std::move(deployment));
    }
    return true;
  });
  return found;
}

bool follows(const Deployment& deployment, const Repository& repository,
             const std::string& branch) {
  const std::string& ref = deployment.terraform_blueprint.git_source->ref;
  return branch == (ref.empty() ? repository.default_branch : branch_of_ref(ref).value_or(ref));
}

bool is_touched(const Deployment& deployment, const ChangedFiles& files) {
  const auto holds_a_file = [&](const std::string& given) {
    const std::string path = from_top(given);
    // The file may also be a link or a submodule on the way to the path.
    return std::ranges::any_of(files.paths, [&](const std::string& file) {
      return path.empty() || is_within(path, file) || is_within(file, path);
    });
  };
  const auto matches_a_file = [&](const std::string& given) {
    const std::string pattern = from_top(given);
    return std::ranges::any_of(files.paths, [&](const std::string& file) {
      return os::matches_pattern(pattern, file) || os::matches_pattern(pattern + "/*", file);
    });
  };
  return !files.complete || holds_a_file(deployment.terraform_blueprint.git_source->directory) ||
         std::ranges::any_of(deployment.source_paths, holds_a_file) ||
         std::ranges::any_of(deployment.watch_paths, holds_a_file) ||
         std::ranges::any_of(deployment.watch_paths, matches_a_file);
}

}  // namespace loam::server::forge
