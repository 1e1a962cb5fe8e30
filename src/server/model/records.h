#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What the server stores and its API shows. shapes.cc gives each field its name in JSON, its
// description, and who may set and see it.
namespace loam::server {

/// The epoch stands for "never".
using Time = std::chrono::sys_time<std::chrono::milliseconds>;
using TextMap = std::map<std::string, std::string>;

/// Any JSON value, as text. Empty if there is none.
struct RawJson {
  std::string text;
};

struct GitSource {
  std::string repo;
  std::string directory;
  std::string ref;  // Empty for the default branch.
};

struct InputValue {
  RawJson input_value;
};

struct DeploymentSource {
  std::string deployment;
  std::string output_name;
};

struct ExternalValue {
  DeploymentSource deployment_source;
};

struct UploadSource {
  std::string upload;
  std::string directory;
};

struct Blueprint {
  std::optional<GitSource> git_source;
  std::optional<UploadSource> upload_source;
  std::map<std::string, InputValue> input_values;
  std::map<std::string, ExternalValue> external_values;
};

/// What a caller says of a deployment or preview, and what a revision remembers of it.
struct Settings {
  Blueprint terraform_blueprint;
  TextMap environment;  // Its values are never shown.
  TextMap labels;
  TextMap annotations;
  std::string tf_version_constraint;
  std::string worker_pool;
};

/// The event on a forge that a preview or revision answers.
struct Trigger {
  std::string forge;       // "github" or "gitlab".
  std::string repository;  // "OWNER/NAME"
  std::int64_t pull_request = 0;
  std::string commit;
  std::string author;
  std::string url;
};

struct TfError {
  std::string resource_address;
  std::string error_description;
};

struct ChangeCounts {
  std::int64_t add = 0;
  std::int64_t change = 0;
  std::int64_t destroy = 0;
  std::int64_t other = 0;  // Imports, moves, forgotten objects and outputs.
  std::int64_t drift = 0;
};

/// What a saved plan rests on. It may be applied as it is only while all of this is unchanged.
struct PlanBasis {
  std::string source_digest;
  std::string settings_digest;
  std::int64_t state_version = 0;
  std::string backend_versions;  // A digest of those of the states that the server does not keep.
  std::string folder;            // Where it was made, if it holds paths that lead there.
};

/// What previews and revisions share.
struct Run : Settings {
  std::string name;
  std::string operation;
  std::string created_by;
  std::string approved_by;
  std::optional<Trigger> trigger;
  std::string commit;  // If set before the run, this is fetched instead of the source's ref.
  std::string state_detail;
  std::string error_code;
  std::vector<TfError> tf_errors;
  std::string tf_version;
  std::optional<ChangeCounts> counts;
  std::optional<PlanBasis> basis;
  /// The folders and files of the repository that the configuration consists of.
  std::vector<std::string> source_paths;
  Time create_time;
  Time update_time;
};

struct Preview : Run {
  enum class State : std::uint8_t {
    creating,
    waiting_for_approval,
    succeeded,
    applying,
    stale,
    failed,
    deleted
  };
  enum class Mode : std::uint8_t { normal, destroy };

  std::string deployment;  // Empty for a plan from no state.
  Mode preview_mode = Mode::normal;
  State state = State::creating;
  bool drift_check = false;
};

struct Output {
  RawJson value;
  bool sensitive = false;
};

struct ApplyResults {
  std::map<std::string, Output> outputs;
};

/// An operation that was begun and whose outcome nobody knows.
struct InFlight {
  std::string address;
  std::string action;
  std::string unit;  // In a Terragrunt tree.
};

struct Revision : Run {
  enum class Action : std::uint8_t { create, update, destroy };
  enum class State : std::uint8_t { applying, waiting_for_approval, applied, failed };

  Action action = Action::create;
  State state = State::applying;
  /// Whether only reviewed changes may be made. With nothing `reviewed`, any change needs approval.
  bool needs_review = false;
  /// The preview whose plan was reviewed or, once it has been approved, this revision.
  std::string reviewed;
  std::string plan_digest;  // Tells one plan that waited for approval from the next.
  std::optional<ApplyResults> apply_results;
  std::vector<InFlight> in_flight;
};

struct Lock {
  std::string lock_id;
  std::string operation;
  std::string info;
  std::string who;
  std::string version;
  Time create_time;
};

struct Drift {
  enum class State : std::uint8_t { none, drifted, check_failed };
  State state = State::none;
  std::string preview;
  std::int64_t resource_count = 0;
  Time check_time;
};

struct Deployment : Settings {
  enum class State : std::uint8_t { creating, active, updating, deleting, failed, deleted };
  enum class LockState : std::uint8_t { unlocked, locked };

  std::string name;
  bool ignore_webhooks = false;
  std::vector<std::string> watch_paths;
  std::chrono::seconds drift_check_interval{};  // Zero for none.

  State state = State::creating;
  std::string state_detail;
  LockState lock_state = LockState::unlocked;
  std::string latest_revision;
  std::string applied_revision;  // The last that succeeded.
  std::string commit;            // Of the last revision that began to apply, or had nothing to do.
  std::vector<std::string> source_paths;  // Of `applied_revision`.
  std::string tf_version;
  std::string error_code;
  std::vector<TfError> tf_errors;
  std::optional<Drift> drift;
  Time create_time;
  Time update_time;

  std::optional<Lock> lock;
  std::int64_t revision_count = 0;
  std::int64_t state_version = 0;  // Grows whenever its states or settings may have changed.
  bool may_own_objects = false;
  Time next_drift_check;
};

enum class Step : std::uint8_t {
  queued,
  downloading_blueprint,
  running_tf_init,
  running_tf_plan,
  waiting_for_approval,
  running_tf_apply,
  running_tf_destroy,
  recovering,
  succeeded,
  failed
};

/// An error as Google's APIs give it.
struct Status {
  std::int64_t code = 0;  // A `Refusal::Code`.
  std::string message;
};

struct OperationMetadata {
  std::string target;  // The deployment or preview.
  std::string verb;
  std::string run;  // The revision or preview that has its log.
  Step step = Step::queued;
  bool requested_cancellation = false;
  Time create_time;
  Time end_time;
};

struct Operation {
  std::string name;
  OperationMetadata metadata;
  bool done = false;
  std::optional<Status> error;
  RawJson response;  // The target when it ended, as a viewer sees it.
};

enum class Intent : std::uint8_t { unchanged, create, update, destroy, recreate };

struct TerraformInfo {
  std::string address;
  std::string unit;  // In a Terragrunt tree.
  std::string type;
  std::string id;
  std::string resource_name;
  std::string provider;
  std::vector<std::string> actions;
};

struct Resource {
  enum class State : std::uint8_t { planned, in_progress, reconciled, failed };
  std::string name;
  TerraformInfo terraform_info;
  Intent intent = Intent::unchanged;
  State state = State::planned;
};

/// Sensitive parts are null in `before` and `after`, and named in the paths.
struct PropertyChange {
  std::string path;
  RawJson before;
  RawJson after;
  bool after_unknown = false;
  std::vector<std::string> before_sensitive_paths;
  std::vector<std::string> after_sensitive_paths;
};

struct ResourceChange {
  std::string name;
  TerraformInfo terraform_info;
  Intent intent = Intent::unchanged;
  std::vector<PropertyChange> property_changes;
};

struct ResourceDrift {
  std::string name;
  TerraformInfo terraform_info;
  std::vector<PropertyChange> property_drifts;
};

/// Each may do all that the ones before it may.
enum class Role : std::uint8_t { viewer, planner, applier, admin };

struct Token {
  std::string name;  // "tokens/ID"
  Role role = Role::viewer;
  std::string description;
  std::string secret_hash;
  Time create_time;
  Time expire_time;
};

struct AuditEntry {
  std::string name;  // "auditEntries/ID"
  std::string actor;
  std::string action;
  std::string target;
  std::string detail;
  Time create_time;
};

}  // namespace loam::server
