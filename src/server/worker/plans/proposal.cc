#include "server/worker/plans/proposal.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/os/files.h"
#include "server/model/codec.h"
#include "server/store/tables.h"
#include "server/worker/plans/changes.h"
#include "server/worker/plans/digest.h"
#include "server/worker/run/failure.h"
#include "server/worker/states/endpoint.h"

namespace loam::server::worker {
namespace {

constexpr std::array<std::pair<Blob, const char*>, 4> plan_views{
    {{Blob::plan_json, digest_file_name::json},
     {Blob::plan_html, digest_file_name::html},
     {Blob::plan_markdown, digest_file_name::markdown},
     {Blob::secret_outputs, digest_file_name::secret_outputs}}};

void hand_over_plans(JsonWriter& request, std::string_view key, const PlanFiles& files,
                     const std::string& folder) {
  request.key(key).begin_object();
  int number = 0;
  for (const auto& [unit, saved] : files.saved) {
    const auto clear = files.clear.find(unit);
    const std::string name = fmt::format("{}-{}", key, number++);
    replace_file(resolve_path(folder, name), clear != files.clear.end() ? clear->second : saved,
                 0600);
    request.key(unit).string(name);
  }
  request.end_object();
}

std::string read_digested(const std::string& folder, const char* name) {
  const std::string path = resolve_path(folder, name);
  const std::optional<os::FileStatus> status = os::link_status(path);
  if (!status || status->type != os::FileType::regular || status->size > largest_document) {
    throw RunFailure(fmt::format("The plan's {} has more than {} MiB. Split the deployment.", name,
                                 largest_document >> 20));
  }
  return read_file(path);
}

TextMap blobs_by_unit(Transaction& tx, const std::string& run, Blob kind) {
  TextMap blobs;
  for (const std::string& unit : blob_parts(tx, run, kind))
    blobs[unit] = find_blob(tx, {run, kind, unit}).value();
  return blobs;
}

void replace_blobs(Transaction& tx, const std::string& run, Blob kind, const TextMap& blobs) {
  erase_blobs(tx, run, kind);
  for (const auto& [unit, bytes] : blobs) put_blob(tx, {run, kind, unit}, bytes);
}

template <typename Member>
std::vector<Member> stored_list(Transaction& tx, const std::string& run, Blob kind) {
  return from_json<std::vector<Member>>(find_blob(tx, {run, kind}).value_or("[]"), Form::stored);
}

template <typename Member>
std::string named_list(std::vector<Member> members, const std::string& run,
                       std::string_view collection) {
  for (Member& member : members) member.name = member_name(run, collection, member.terraform_info);
  return to_json(members, Form::stored);
}

}  // namespace

Proposal digest_plans(Attempt& attempt, PlanFiles files, const PlanFiles& reviewed,
                      const std::string& run_folder, const std::string& scratch) {
  const Room room = attempt.machine.make_room(scratch, {});
  JsonWriter request;
  request.begin_object().key("folder").string(run_folder).key("secrets").begin_array();
  for (const std::string& secret : attempt.secrets.given()) request.string(secret);
  request.end_array();
  hand_over_plans(request, "plans", files, scratch);
  hand_over_plans(request, "reviewed", reviewed, scratch);
  replace_file(resolve_path(scratch, digest_file_name::request), request.end_object().text(), 0600);

  if (attempt.execute(attempt.machine.loam_command(room, {std::string(digest_argument)}),
                      [&](std::string_view line) { attempt.log.add_line(line); }) != 0) {
    throw RunFailure("The plan that the run made cannot be read. See the log.");
  }
  const auto read = [&](const char* name) { return read_digested(scratch, name); };
  auto summary = from_json<Preview>(read(digest_file_name::summary), Form::stored);
  Proposal proposal{
      .files = std::move(files),
      .changes =
          from_json<std::vector<ResourceChange>>(read(digest_file_name::changes), Form::stored),
      .drifts = from_json<std::vector<ResourceDrift>>(read(digest_file_name::drifts), Form::stored),
      .counts = summary.counts.value_or(ChangeCounts()),
      .basis = summary.basis.value_or(PlanBasis()),
      .is_portable = summary.basis.has_value(),
      .source_paths = std::move(summary.source_paths),
      .difference = read(digest_file_name::difference)};
  for (const auto& [kind, name] : plan_views) proposal.views[kind] = read(name);
  return proposal;
}

std::optional<Proposal> find_proposal(Transaction& tx, const std::string& run) {
  std::optional<Run> record = find<Preview>(tx, run);
  if (!record) record = find<Revision>(tx, run);
  if (!record || !record->basis) return std::nullopt;
  Proposal proposal{
      .files = {blobs_by_unit(tx, run, Blob::plan), blobs_by_unit(tx, run, Blob::clear_plan)},
      .changes = stored_changes(tx, run),
      .drifts = stored_list<ResourceDrift>(tx, run, Blob::resource_drifts),
      .counts = record->counts.value_or(ChangeCounts()),
      .basis = *record->basis,
      .source_paths = std::move(record->source_paths)};
  if (proposal.files.saved.empty()) return std::nullopt;
  for (const auto& [kind, name] : plan_views)
    proposal.views[kind] = find_blob(tx, {run, kind}).value_or("");
  return proposal;
}

void store_proposal(Transaction& tx, const Proposal& proposal, Run& run) {
  replace_blobs(tx, run.name, Blob::plan, proposal.files.saved);
  replace_blobs(tx, run.name, Blob::clear_plan, proposal.files.clear);
  for (const auto& [kind, view] : proposal.views) put_blob(tx, {run.name, kind}, view);
  put_blob(tx, {run.name, Blob::resource_changes},
           named_list(proposal.changes, run.name, "resourceChanges"));
  put_blob(tx, {run.name, Blob::resource_drifts},
           named_list(proposal.drifts, run.name, "resourceDrifts"));
  run.counts = proposal.counts;
  run.basis = proposal.basis;
  run.source_paths = proposal.source_paths;
}

std::set<std::string> stored_secret_outputs(Transaction& tx, const std::string& run) {
  const auto list = JsonDocument::parse(find_blob(tx, {run, Blob::secret_outputs}).value_or(""));
  if (!list) return {};
  std::set<std::string> names;
  for (const Json& name : list->root().children()) names.emplace(name.text());
  return names;
}

std::vector<ResourceChange> stored_changes(Transaction& tx, const std::string& run) {
  return stored_list<ResourceChange>(tx, run, Blob::resource_changes);
}

}  // namespace loam::server::worker
