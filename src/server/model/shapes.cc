#include "server/model/describe.h"

// The names of fields and choices are both stored and served, so none may ever change.
namespace loam::server::describing {

static Shape describe(Tag<GitSource>) {
  return object(
      "GitSource",
      {input(&GitSource::repo, "repo", "The repository's address, without credentials."),
       input(&GitSource::directory, "directory", "The root module or Terragrunt tree."),
       input(&GitSource::ref, "ref", "A branch, tag or commit; else the default branch.")});
}

static Shape describe(Tag<UploadSource>) {
  return object("UploadSource",
                {input(&UploadSource::upload, "upload", "The name that an upload was given."),
                 input(&UploadSource::directory, "directory", "A folder inside the archive.")});
}

static Shape describe(Tag<InputValue>) {
  return object("InputValue", {input(&InputValue::input_value, "inputValue",
                                     "Any JSON. Shown only to appliers and admins.")});
}

static Shape describe(Tag<DeploymentSource>) {
  return object("DeploymentSource", {input(&DeploymentSource::deployment, "deployment",
                                           "A deployment of the same location, by name or id."),
                                     input(&DeploymentSource::output_name, "outputName",
                                           "An output of its last successful revision.")});
}

static Shape describe(Tag<ExternalValue>) {
  return object("ExternalValue", {input(&ExternalValue::deployment_source, "deploymentSource")});
}

static Shape describe(Tag<Blueprint>) {
  return object(
      "TerraformBlueprint",
      {input(&Blueprint::git_source, "gitSource"), input(&Blueprint::upload_source, "uploadSource"),
       input(&Blueprint::input_values, "inputValues", "Values of variables."),
       input(&Blueprint::external_values, "externalValues",
             "Variables that take other deployments' outputs.")},
      {{"gcsSource", "Upload the folder and name it in uploadSource."}});
}

template <typename Record>
static Fields settings_fields() {
  return {input<Record>(&Settings::terraform_blueprint, "terraformBlueprint"),
          input<Record>(&Settings::environment, "environment",
                        "Environment variables of its runs. Their values are never shown."),
          input<Record>(&Settings::labels, "labels"),
          input<Record>(&Settings::annotations, "annotations"),
          input<Record>(&Settings::tf_version_constraint, "tfVersionConstraint",
                        "Must allow the OpenTofu release that Loam matches."),
          input<Record>(&Settings::worker_pool, "workerPool",
                        "Only workers of this pool take its runs.")};
}

static std::vector<Shape::Unsupported> unsupported_settings() {
  return {{"serviceAccount", "Give the runs their credentials in environment."},
          {"artifactsGcsBucket", "Leave it out: plans and logs are kept in the database."},
          {"importExistingResources", "Write import blocks for the objects that exist."},
          {"quotaValidation", "Leave it out: quotas are not checked."},
          {"providerConfig", "Name the providers' sources in the configuration."}};
}

static Shape describe(Tag<Trigger>) {
  return object("Trigger",
                {output(&Trigger::forge, "forge"), output(&Trigger::repository, "repository"),
                 output(&Trigger::pull_request, "pullRequest"), output(&Trigger::commit, "commit"),
                 output(&Trigger::author, "author"), output(&Trigger::url, "url")});
}

static Shape describe(Tag<TfError>) {
  return object("TerraformError", {output(&TfError::resource_address, "resourceAddress"),
                                   output(&TfError::error_description, "errorDescription")});
}

static Shape describe(Tag<ChangeCounts>) {
  return object(
      "ChangeCounts",
      {output(&ChangeCounts::add, "add"), output(&ChangeCounts::change, "change"),
       output(&ChangeCounts::destroy, "destroy"),
       output(&ChangeCounts::other, "other", "Imports, moves, forgotten objects and outputs."),
       output(&ChangeCounts::drift, "drift", "Objects that changed outside of Loam.")});
}

static Shape describe(Tag<PlanBasis>) {
  return object("PlanBasis", {internal(&PlanBasis::source_digest, "sourceDigest"),
                              internal(&PlanBasis::settings_digest, "settingsDigest"),
                              internal(&PlanBasis::state_version, "stateVersion"),
                              internal(&PlanBasis::backend_versions, "backendVersions"),
                              internal(&PlanBasis::folder, "folder")});
}

template <typename Record>
static Fields run_fields() {
  return Fields{output<Record>(&Run::name, "name")} + settings_fields<Record>() +
         Fields{
             output<Record>(&Run::operation, "operation"),
             output<Record>(&Run::created_by, "createdBy"),
             output<Record>(&Run::approved_by, "approvedBy"),
             output<Record>(&Run::trigger, "trigger", "The pull request or push that it answers."),
             output<Record>(&Run::commit, "commit"),
             output<Record>(&Run::state_detail, "stateDetail"),
             output<Record>(&Run::error_code, "errorCode"),
             output<Record>(&Run::tf_errors, "tfErrors"),
             output<Record>(&Run::tf_version, "tfVersion"),
             output<Record>(&Run::counts, "counts", "What its plan would do."),
             field<Record>(&Run::basis, "basis", Field::Access::internal, {}),
             field<Record>(&Run::source_paths, "sourcePaths", Field::Access::internal, {}),
             output<Record>(&Run::create_time, "createTime"),
             output<Record>(&Run::update_time, "updateTime")};
}

static Shape describe(Tag<Preview::State>) {
  return choice(
      {"CREATING", "WAITING_FOR_APPROVAL", "SUCCEEDED", "APPLYING", "STALE", "FAILED", "DELETED"});
}

static Shape describe(Tag<Preview::Mode>) { return choice({"DEFAULT", "DELETE"}); }

static Shape describe(Tag<Preview>) {
  return object(
      "Preview",
      run_fields<Preview>() + Fields{input(&Preview::deployment, "deployment",
                                           "Gives the state, and the settings that are left out."),
                                     input(&Preview::preview_mode, "previewMode"),
                                     output(&Preview::state, "state"),
                                     output(&Preview::drift_check, "driftCheck")},
      unsupported_settings());
}

static Shape describe(Tag<Output>) {
  return object("TerraformOutput", {output(&Output::value, "value",
                                           "If sensitive, shown only to appliers and admins."),
                                    output(&Output::sensitive, "sensitive")});
}

static Shape describe(Tag<ApplyResults>) {
  return object("ApplyResults", {output(&ApplyResults::outputs, "outputs")});
}

static Shape describe(Tag<InFlight>) {
  return object("InFlight", {output(&InFlight::address, "address"),
                             output(&InFlight::action, "action"), output(&InFlight::unit, "unit")});
}

static Shape describe(Tag<Revision::Action>) { return choice({"CREATE", "UPDATE", "DELETE"}); }

static Shape describe(Tag<Revision::State>) {
  return choice({"APPLYING", "WAITING_FOR_APPROVAL", "APPLIED", "FAILED"});
}

static Shape describe(Tag<Revision>) {
  return object(
      "Revision",
      run_fields<Revision>() +
          Fields{output(&Revision::action, "action"), output(&Revision::state, "state"),
                 output(&Revision::needs_review, "needsReview",
                        "Whether it may make only reviewed changes."),
                 output(&Revision::reviewed, "reviewed", "What holds the reviewed plan."),
                 output(&Revision::plan_digest, "planDigest", "Names the plan that waits."),
                 output(&Revision::apply_results, "applyResults"),
                 output(&Revision::in_flight, "inFlight",
                        "Operations that were begun, and whose outcome is unknown.")});
}

static Shape describe(Tag<Lock>) {
  return object("LockInfo",
                {output(&Lock::lock_id, "lockId"), output(&Lock::operation, "operation"),
                 output(&Lock::info, "info"), output(&Lock::who, "who"),
                 output(&Lock::version, "version"), output(&Lock::create_time, "createTime")});
}

static Shape describe(Tag<Drift::State>) { return choice({"NONE", "DRIFTED", "CHECK_FAILED"}); }

static Shape describe(Tag<Drift>) {
  return object("Drift", {output(&Drift::state, "state"), output(&Drift::preview, "preview"),
                          output(&Drift::resource_count, "resourceCount"),
                          output(&Drift::check_time, "checkTime")});
}

static Shape describe(Tag<Deployment::State>) {
  return choice({"CREATING", "ACTIVE", "UPDATING", "DELETING", "FAILED", "DELETED"});
}

static Shape describe(Tag<Deployment::LockState>) { return choice({"UNLOCKED", "LOCKED"}); }

static Shape describe(Tag<Deployment>) {
  return object(
      "Deployment",
      Fields{output(&Deployment::name, "name")} + settings_fields<Deployment>() +
          Fields{input(&Deployment::ignore_webhooks, "ignoreWebhooks",
                       "Pull requests and merges leave it alone."),
                 input(&Deployment::watch_paths, "watchPaths",
                       "Further paths of the repository whose changes affect it."),
                 input(&Deployment::drift_check_interval, "driftCheckInterval",
                       "The time between drift checks, such as 3600s."),
                 output(&Deployment::state, "state"),
                 output(&Deployment::state_detail, "stateDetail"),
                 output(&Deployment::lock_state, "lockState"),
                 output(&Deployment::latest_revision, "latestRevision"),
                 output(&Deployment::applied_revision, "appliedRevision",
                        "The last revision that succeeded."),
                 output(&Deployment::commit, "commit", "The last commit that began to be applied."),
                 output(&Deployment::tf_version, "tfVersion"),
                 output(&Deployment::error_code, "errorCode"),
                 output(&Deployment::tf_errors, "tfErrors"),
                 output(&Deployment::drift, "drift", "What the last drift check found."),
                 output(&Deployment::create_time, "createTime"),
                 output(&Deployment::update_time, "updateTime"),
                 internal(&Deployment::source_paths, "sourcePaths"),
                 internal(&Deployment::lock, "lock"),
                 internal(&Deployment::revision_count, "revisionCount"),
                 internal(&Deployment::state_version, "stateVersion"),
                 internal(&Deployment::may_own_objects, "mayOwnObjects"),
                 internal(&Deployment::next_drift_check, "nextDriftCheck")},
      unsupported_settings());
}

static Shape describe(Tag<Step>) {
  return choice({"QUEUED", "DOWNLOADING_BLUEPRINT", "RUNNING_TF_INIT", "RUNNING_TF_PLAN",
                 "WAITING_FOR_APPROVAL", "RUNNING_TF_APPLY", "RUNNING_TF_DESTROY", "RECOVERING",
                 "SUCCEEDED", "FAILED"});
}

static Shape describe(Tag<Status>) {
  return object("Status", {output(&Status::code, "code", "A number of google.rpc.Code."),
                           output(&Status::message, "message")});
}

static Shape describe(Tag<OperationMetadata>) {
  return object(
      "OperationMetadata",
      {output(&OperationMetadata::target, "target"), output(&OperationMetadata::verb, "verb"),
       output(&OperationMetadata::run, "run", "The revision or preview that has its log."),
       output(&OperationMetadata::step, "step"),
       output(&OperationMetadata::requested_cancellation, "requestedCancellation"),
       output(&OperationMetadata::create_time, "createTime"),
       output(&OperationMetadata::end_time, "endTime")});
}

static Shape describe(Tag<Operation>) {
  return object("Operation",
                {output(&Operation::name, "name"), output(&Operation::metadata, "metadata"),
                 output(&Operation::done, "done"), output(&Operation::error, "error"),
                 output(&Operation::response, "response", "The target when it ended.")});
}

static Shape describe(Tag<Intent>) {
  return choice({"UNCHANGED", "CREATE", "UPDATE", "DELETE", "RECREATE"});
}

static Shape describe(Tag<TerraformInfo>) {
  return object(
      "TerraformInfo",
      {output(&TerraformInfo::address, "address"),
       output(&TerraformInfo::unit, "unit", "Its unit, in a Terragrunt tree."),
       output(&TerraformInfo::type, "type"), output(&TerraformInfo::id, "id"),
       output(&TerraformInfo::resource_name, "resourceName"),
       output(&TerraformInfo::provider, "provider"), output(&TerraformInfo::actions, "actions")});
}

static Shape describe(Tag<Resource::State>) {
  return choice({"PLANNED", "IN_PROGRESS", "RECONCILED", "FAILED"});
}

static Shape describe(Tag<Resource>) {
  return object(
      "Resource",
      {output(&Resource::name, "name"), output(&Resource::terraform_info, "terraformInfo"),
       output(&Resource::intent, "intent"), output(&Resource::state, "state")});
}

static Shape describe(Tag<PropertyChange>) {
  return object("PropertyChange",
                {output(&PropertyChange::path, "path"), output(&PropertyChange::before, "before"),
                 output(&PropertyChange::after, "after"),
                 output(&PropertyChange::after_unknown, "afterUnknown"),
                 output(&PropertyChange::before_sensitive_paths, "beforeSensitivePaths"),
                 output(&PropertyChange::after_sensitive_paths, "afterSensitivePaths")});
}

static Shape describe(Tag<ResourceChange>) {
  return object("ResourceChange", {output(&ResourceChange::name, "name"),
                                   output(&ResourceChange::terraform_info, "terraformInfo"),
                                   output(&ResourceChange::intent, "intent"),
                                   output(&ResourceChange::property_changes, "propertyChanges")});
}

static Shape describe(Tag<ResourceDrift>) {
  return object("ResourceDrift", {output(&ResourceDrift::name, "name"),
                                  output(&ResourceDrift::terraform_info, "terraformInfo"),
                                  output(&ResourceDrift::property_drifts, "propertyDrifts")});
}

static Shape describe(Tag<Role>) { return choice({"viewer", "planner", "applier", "admin"}); }

static Shape describe(Tag<Token>) {
  return object(
      "Token",
      {output(&Token::name, "name"), input(&Token::role, "role"),
       input(&Token::description, "description"), internal(&Token::secret_hash, "secretHash"),
       output(&Token::create_time, "createTime"), input(&Token::expire_time, "expireTime")});
}

static Shape describe(Tag<AuditEntry>) {
  return object(
      "AuditEntry",
      {output(&AuditEntry::name, "name"), output(&AuditEntry::actor, "actor"),
       output(&AuditEntry::action, "action"), output(&AuditEntry::target, "target"),
       output(&AuditEntry::detail, "detail"), output(&AuditEntry::create_time, "createTime")});
}

}  // namespace loam::server::describing

namespace loam::server {

template <typename T>
const Shape& shape_of() {
  static const Shape shape = [] {
    Shape described = describing::describe(describing::Tag<T>());
    described.assign = [](void* target, const void* source) {
      *static_cast<T*>(target) = source != nullptr ? *static_cast<const T*>(source) : T{};
    };
    return described;
  }();
  return shape;
}

template const Shape& shape_of<Blueprint>();
template const Shape& shape_of<Trigger>();
template const Shape& shape_of<TfError>();
template const Shape& shape_of<ChangeCounts>();
template const Shape& shape_of<Preview>();
template const Shape& shape_of<Preview::State>();
template const Shape& shape_of<Preview::Mode>();
template const Shape& shape_of<Revision>();
template const Shape& shape_of<Revision::Action>();
template const Shape& shape_of<Revision::State>();
template const Shape& shape_of<Lock>();
template const Shape& shape_of<Drift::State>();
template const Shape& shape_of<Deployment>();
template const Shape& shape_of<Deployment::State>();
template const Shape& shape_of<Deployment::LockState>();
template const Shape& shape_of<Step>();
template const Shape& shape_of<Status>();
template const Shape& shape_of<Operation>();
template const Shape& shape_of<Intent>();
template const Shape& shape_of<Resource>();
template const Shape& shape_of<Resource::State>();
template const Shape& shape_of<ResourceChange>();
template const Shape& shape_of<ResourceDrift>();
template const Shape& shape_of<std::vector<Resource>>();
template const Shape& shape_of<std::vector<ResourceChange>>();
template const Shape& shape_of<std::vector<ResourceDrift>>();
template const Shape& shape_of<Role>();
template const Shape& shape_of<Token>();
template const Shape& shape_of<AuditEntry>();

}  // namespace loam::server
