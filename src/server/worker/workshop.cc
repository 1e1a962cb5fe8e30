#include "server/worker/workshop.h"

#include <fmt/core.h>

#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "backend/supervisor.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "server/model/names.h"
#include "server/store/tables.h"
#include "server/worker/run/failure.h"
#include "server/worker/source/git.h"
#include "server/worker/source/inputs.h"

namespace loam::server::worker {
namespace {

namespace run_route = backend::run_route;
namespace run_variable = backend::run_variable;

constexpr std::size_t most_source_paths = 2000;

/// A run can poison its cache of providers and modules. So one is shared only within a repository,
/// never between previews and applies, and not with a preview that needed approval.
std::string cache_key(const Run& run, const Lease& lease) {
  const bool is_preview = lease.task == Lease::Task::preview;
  const std::optional<GitSource>& git = run.terraform_blueprint.git_source;
  const std::string origin = git ? repository_key(git->repo) : lease.deployment;
  if (origin.empty() || (is_preview && !run.approved_by.empty())) return {};
  return (is_preview ? "preview " : "revision ") + origin;
}

/// A run that is not confined sees its folder's real path, which may get into its plan. So it
/// prefers that of the reviewed plan, and then one that the deployment's runs have in common.
std::vector<std::string> folder_names(const Workshop::Order& order, const Lease& lease) {
  std::vector<std::string> names;
  if (order.reviewed != nullptr && !order.reviewed->basis.folder.empty())
    names.push_back(parent_path(order.reviewed->basis.folder));
  names.push_back(to_hex(digest(Digest::sha256, lease.deployment)).substr(0, 12));
  return names;
}

std::string digest_of_texts(const TextMap& texts, const std::vector<std::string>& more = {}) {
  JsonWriter all;
  all.begin_array();
  for (const auto& [name, text] : texts) all.string(name).string(text);
  for (const std::string& text : more) all.string(text);
  return to_hex(digest(Digest::sha256, all.end_array().text()));
}

}  // namespace

Workshop::Workshop(Attempt& attempt, const Order& order)
    : attempt_(attempt),
      destroy_(order.destroy),
      folder_(attempt.machine.options(), folder_names(order, attempt.tenure.lease())),
      room_(attempt.machine.make_room(folder_.path("room"),
                                      cache_key(order.run, attempt.tenure.lease()))),
      inside_(attempt.machine.inside(room_)),
      endpoint_(attempt.tenure) {
  TextMap environment = order.run.environment;
  std::erase_if(environment,
                [](const auto& entry) { return entry.first.starts_with(git_variable_prefix); });
  environment_.variables.insert(environment.begin(), environment.end());
  attempt.secrets.add_variable({}, endpoint_.token());

  const std::string inputs = gather_inputs(attempt, order.run.terraform_blueprint);
  source_ = fetch_source(attempt, order.run, room_.folder + "/source", folder_.path("fetch"),
                         order.passed_commit);
  settings_digest_ =
      digest_of_texts(environment, {inputs, source_.directory, destroy_ ? "destroy" : "apply"});

  // Once a command has run, the room may be full of traps, and the worker keeps out of it.
  replace_file(room_.folder + "/inputs.tfvars.json", inputs, 0600);
  create_directories(room_.folder + "/plans");
  if (order.reviewed == nullptr) return;
  for (const auto& [unit, bytes] : order.reviewed->files.saved) {
    const std::string file = plan_file(room_.folder, unit);
    create_directories(parent_path(file));
    replace_file(file, bytes, 0600);
  }
}

/// As `--out-dir` lays them out.
std::string Workshop::plan_file(const std::string& folder, const std::string& unit) {
  return resolve_path(folder + "/plans", "./" + replace_all(unit + "/", "../", "__/")) +
         "/tfplan.tfplan";
}

GuardedCommand Workshop::command_for(std::vector<std::string> words) const {
  const std::string verb = words.front();
  const bool uses_plan = verb == "plan" || verb == "apply";
  words.push_back(fmt::format("-var-file={}/inputs.tfvars.json", inside_));
  if (source_.is_tree) {
    // Every unit gets all inputs, and only `-destroy` reverses the order of saved plans.
    words.emplace_back("-silence=undeclared-variable-value,planning-flag-with-plan");
    if (uses_plan && destroy_) words.emplace_back("-destroy");
    words.insert(words.begin(), "--");
    if (uses_plan) words.insert(words.begin(), {"--out-dir", inside_ + "/plans"});
    words.insert(words.begin(), {"run", "--all", "--non-interactive"});
  } else if (verb == "plan") {
    if (destroy_) words.emplace_back("-destroy");
    words.push_back("-out=" + plan_file(inside_, {}));
  } else if (verb == "apply") {
    words.push_back(plan_file(inside_, {}));
  }

  GuardedCommand command = attempt_.machine.loam_command(room_, std::move(words));
  command.directory = resolve_path(inside_ + "/source", source_.directory);
  auto& variables = command.environment.variables;
  for (const auto& [name, value] : environment_.variables) variables[name] = value;
  variables[run_variable::url] = endpoint_.url();
  variables[run_variable::token] = endpoint_.token();
  variables[run_variable::folder] = inside_;
  variables[run_variable::directory] = source_.is_tree ? "" : command.directory;
  variables[run_variable::unit] = "";
  return command;
}

void Workshop::run(std::vector<std::string> words) {
  const std::string verb = words.front();
  const std::size_t earlier_errors = attempt_.log.errors().size();
  const int code = attempt_.execute(command_for(std::move(words)), [&](std::string_view line) {
    // A command reports them before any provider has seen them.
    for (const auto& [unit, lines] : endpoint_.take(run_route::secrets)) {
      for (const std::string_view secret : split(lines, '\n'))
        attempt_.secrets.add_variable({}, secret);
    }
    attempt_.log.add_stored_secrets(endpoint_.take_stored_secrets());
    attempt_.log.add_line(line);
  });
  if (code == 0) return;
  const std::vector<TfError>& errors = attempt_.log.errors();
  if (errors.size() == earlier_errors) {
    throw RunFailure(fmt::format("loam {} ended with exit status {}. See the log.", verb, code));
  }
  throw RunFailure(fmt::format("loam {} failed: {}.", verb,
                               split(errors[earlier_errors].error_description, '\n').front()));
}

bool Workshop::run_quietly(std::vector<std::string> words) {
  return attempt_.execute(command_for(std::move(words)), [](std::string_view) {}) == 0;
}

void Workshop::prepare() {
  // A tree's units are initialised as they need it, when their dependencies' outputs are known.
  if (source_.is_tree || is_prepared_) return;
  if (attempt_.tenure.phase() == Tenure::Phase::planning) attempt_.announce(Step::running_tf_init);
  run({"init"});
  is_prepared_ = true;
}

PlanBasis Workshop::present_basis() {
  PlanBasis basis{.source_digest = source_.digest, .settings_digest = settings_digest_};
  attempt_.tenure.read([&](Transaction& tx) {
    if (const auto deployment = find<Deployment>(tx, attempt_.tenure.lease().deployment))
      basis.state_version = deployment->state_version;
  });
  return basis;
}

std::string Workshop::take_backend_versions() {
  return digest_of_texts(endpoint_.take(run_route::version));
}

bool Workshop::upholds(const PlanBasis& basis) {
  const PlanBasis present = present_basis();
  if (basis.source_digest != present.source_digest ||
      basis.settings_digest != present.settings_digest ||
      basis.state_version != present.state_version ||
      (!basis.folder.empty() && basis.folder != inside_)) {
    return false;
  }
  prepare();
  std::ignore = take_backend_versions();
  return run_quietly({"output"}) && take_backend_versions() == basis.backend_versions;
}

Proposal Workshop::plan(const PlanFiles& reviewed) {
  prepare();
  attempt_.announce(Step::running_tf_plan);
  PlanBasis basis = present_basis();
  std::ignore = take_backend_versions();
  // A worker that died with a lock would leave it stuck. The apply takes it, and checks the plan.
  run({"plan", "-lock=false"});
  PlanFiles files{endpoint_.take(run_route::plan), endpoint_.take(run_route::clear_plan)};
  if (files.saved.empty()) throw RunFailure("The source has no unit to plan.");

  Proposal proposal =
      digest_plans(attempt_, std::move(files), reviewed, inside_, folder_.path("digest"));
  basis.folder = proposal.basis.folder;
  basis.backend_versions = take_backend_versions();
  if (!proposal.is_portable) basis.source_digest.clear();
  proposal.basis = std::move(basis);
  proposal.source_paths = source_paths(proposal.source_paths);
  return proposal;
}

std::vector<std::string> Workshop::source_paths(const std::vector<std::string>& modules) {
  const std::string top = inside_ + "/source";
  const std::string root = resolve_path(top, source_.directory);
  std::set<std::string> paths{source_.directory};
  const auto add = [&](std::string_view given) {
    const std::string path = resolve_path(root, given);
    if (is_within(top, path) && !is_within(root, path) && is_valid_utf8(path))
      paths.insert(relative_path(top, path));
  };
  if (!source_.is_tree) {
    for (const std::string& module : modules) add(module);
  }
  for (const auto& [unit, lines] : endpoint_.take(run_route::sources)) {
    for (const std::string_view line : split(lines, '\n')) add(line);
  }
  if (paths.size() > most_source_paths) return {"."};
  return {paths.begin(), paths.end()};
}

void Workshop::run_and_collect(std::vector<std::string> words, Aftermath& aftermath) {
  const auto collect = [&] {
    for (auto& [unit, state] : endpoint_.take(run_route::result))
      aftermath.states[unit] = std::move(state);
    for (const auto& [unit, lines] : endpoint_.take(run_route::touched))
      aftermath.touched[unit] += lines;
  };
  try {
    run(std::move(words));
  } catch (const RunFailure&) {
    collect();
    throw;
  }
  collect();
}

void Workshop::apply(Aftermath& aftermath) {
  run_and_collect({"apply", "-lock-timeout=5m"}, aftermath);
}

void Workshop::recover(Aftermath& aftermath) {
  prepare();
  try {
    run_and_collect({"recover", "-auto-approve"}, aftermath);
  } catch (const RunFailure&) {
    // This needs no lock, and still names what an encrypted journal has in flight.
    std::ignore = run_quietly({"output"});
    throw;
  }
}

}  // namespace loam::server::worker
