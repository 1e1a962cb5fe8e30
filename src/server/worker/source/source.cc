#include "server/worker/source/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/hash.h"
#include "base/links.h"
#include "base/strings.h"
#include "config/module_source.h"
#include "net/archive.h"
#include "server/store/blobs.h"
#include "server/worker/run/failure.h"
#include "server/worker/source/git.h"
#include "stack/paths.h"

namespace loam::server::worker {
namespace {

constexpr net::ArchiveLimits upload_limits{.bytes = std::uint64_t{1} << 30, .entries = 100'000};

Source fetch_commit(Attempt& attempt, const Run& run, const std::string& folder,
                    const std::string& scratch, const std::string& passed_commit) {
  GitCheckout checkout(attempt, run, folder, scratch);
  const std::string commit = checkout.fetch();
  if (!passed_commit.empty() && checkout.leads_to(commit, passed_commit)) {
    throw RunFailure(
        fmt::format("The deployment is at {} already, which includes this commit.", passed_commit),
        superseded_error);
  }
  const GitSource& source = *run.terraform_blueprint.git_source;
  attempt.log.say(
      fmt::format("Fetched {} of {}.", commit, config::shown_module_source(source.repo)));
  Source fetched{commit, checkout.check_out(commit), source.directory};
  if (file_kind(folder + "/.gitmodules") != FileKind::missing)
    attempt.log.say("Submodules are not fetched, so their folders are empty.");
  return fetched;
}

Source unpack_upload(Attempt& attempt, const UploadSource& source, const std::string& folder,
                     const std::string& scratch) {
  const Lease& lease = attempt.tenure.lease();
  std::optional<std::string> archive;
  attempt.tenure.read([&](Transaction& tx) {
    archive = find_blob(tx, {lease.run, Blob::source, source.upload});
    if (!archive) archive = find_blob(tx, {lease.deployment, Blob::source, source.upload});
  });
  if (!archive) throw RunFailure("The upload is gone. Upload the folder again.", source_error);
  create_directories(scratch, 0700);
  replace_file(scratch + "/upload", *archive, 0600);
  try {
    net::unpack_archive(
        scratch + "/upload", folder,
        {.format = net::ArchiveFormat::tar, .allow_links = true, .limits = upload_limits});
  } catch (const net::ArchiveError& problem) {
    throw RunFailure(fmt::format("The upload cannot be unpacked: {}.", problem.what()),
                     source_error);
  }
  return {.digest = to_hex(digest(Digest::sha256, *archive)), .directory = source.directory};
}

bool is_terragrunt_tree(const std::string& directory) {
  const std::vector<DirectoryEntry> entries = list_directory(directory);
  if (!stack::unit_file_in(directory).empty() ||
      std::ranges::count(entries, stack::stack_file, &DirectoryEntry::name) != 0) {
    return true;
  }
  if (std::ranges::any_of(entries, stack::is_module_file, &DirectoryEntry::name)) return false;
  return std::ranges::any_of(entries, [&](const DirectoryEntry& entry) {
    return entry.kind == FileKind::directory && !entry.is_link && !entry.name.starts_with('.') &&
           is_terragrunt_tree(resolve_path(directory, entry.name));
  });
}

}  // namespace

Source fetch_source(Attempt& attempt, const Run& run, const std::string& folder,
                    const std::string& scratch, const std::string& passed_commit) {
  create_directories(folder);
  const Blueprint& blueprint = run.terraform_blueprint;
  Source source = blueprint.git_source
                      ? fetch_commit(attempt, run, folder, scratch, passed_commit)
                      : unpack_upload(attempt, blueprint.upload_source.value(), folder, scratch);

  const std::optional<std::string> inside = resolve_beneath(folder, source.directory);
  if (!inside) {
    throw RunFailure(fmt::format("The directory {} leads out of the source. Name one inside it.",
                                 quote(source.directory)),
                     source_error);
  }
  const std::string directory = resolve_path(folder, *inside);
  if (file_kind(directory) != FileKind::directory) {
    throw RunFailure(fmt::format("The source has no directory {}.", quote(source.directory)),
                     source_error);
  }
  source.directory = clean_path(*inside);
  source.is_tree = is_terragrunt_tree(directory);
  return source;
}

}  // namespace loam::server::worker
