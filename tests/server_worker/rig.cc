#include "server_worker/rig.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "base/strings.h"
#include "server/model/codec.h"
#include "server/service/previews.h"

namespace loam::server::worker {

void Rig::SetUp() {
  DatabaseTest::SetUp();
  if (IsSkipped()) return;
  create_directories(out(""));
  store.emplace(store_options);
}

void Rig::TearDown() {
  if (!HasFailure()) return;
  std::string shown;
  for (const test::WorkerProcess& worker : workers) shown += worker.output();
  store->read([&](Transaction& tx) {
    for (const Operation& each : list<Operation>(tx, {}))
      shown += each.metadata.run + ":\n" + read_stream(tx, each.metadata.run, log_stream, 0, 4000);
  });
  ADD_FAILURE() << "The logs:\n" << shown;
}

test::WorkerProcess& Rig::start_worker(std::vector<std::string> flags, Environment environment) {
  flags.insert(flags.begin(), {"-workers=1", "-allow-write=" + out("")});
  return workers.emplace_back(store_options, flags, std::move(environment));
}

bool Rig::is_confining() {
  test::wait_until("the worker",
                   [&] { return bool(holds(workers.front().output(), "worker.started")); });
  return !holds(workers.front().output(), "worker.unconfined");
}

Deployment Rig::wanted() const {
  Deployment deployment;
  deployment.terraform_blueprint.git_source = GitSource{repository.path(), "infra", "main"};
  deployment.terraform_blueprint.input_values["out"] = {{quote(out(""))}};
  deployment.environment["TEST_PROVIDER_LOG"] = out("calls");
  return deployment;
}

Operation Rig::create(const Deployment& deployment, const std::string& id) {
  return as_admin(
      [&](const Call& call) { return create_deployment(call, location, id, deployment); });
}

Operation Rig::update() {
  return as_admin([&](const Call& call) { return update_deployment(call, app, {}, {}); });
}

Operation Rig::start_preview(const Preview& preview) {
  return as_admin([&](const Call& call) { return create_preview(call, location, {}, preview); });
}

Preview Rig::preview(const std::string& commit) {
  Preview preview;
  preview.deployment = app;
  preview.commit = commit;
  return preview_of(start_preview(preview));
}

Revision Rig::merge(const std::string& commit, const std::string& preview) {
  return revision_of(as_admin([&](const Call& call) {
    return apply_commit(call, app, {.forge = "github", .commit = commit}, preview).value();
  }));
}

void Rig::await(const Operation& operation) {
  test::wait_until(operation.metadata.run, [&] {
    return store->read([&](Transaction& tx) {
      const auto now = require<Operation>(tx, operation.name);
      return now.done || now.metadata.step == Step::waiting_for_approval;
    });
  });
}

Revision Rig::revision_of(const Operation& operation) {
  await(operation);
  return store->read(
      [&](Transaction& tx) { return require<Revision>(tx, operation.metadata.run); });
}

Preview Rig::preview_of(const Operation& operation) {
  await(operation);
  return store->read([&](Transaction& tx) { return require<Preview>(tx, operation.metadata.run); });
}

std::string Rig::log_of(const std::string& run) {
  return store->read([&](Transaction& tx) { return read_stream(tx, run, log_stream); });
}

std::string Rig::blob(const std::string& owner, Blob kind, const std::string& unit) {
  return store->read(
      [&](Transaction& tx) { return find_blob(tx, {owner, kind, unit}).value_or(""); });
}

std::string Rig::resources_of(const Revision& revision) {
  std::vector<std::string> lines;
  for (const Resource& each :
       from_json<std::vector<Resource>>(blob(revision.name, Blob::resources), Form::stored)) {
    lines.push_back(fmt::format("{} {}", each.terraform_info.address, name_of(each.state)));
  }
  return join(lines, ", ");
}

std::string Rig::out(std::string_view name) const { return resolve_path(folder.path("out"), name); }

void Rig::await_pause() const {
  test::wait_until("the run to pause", [&] {
    if (holds(workers.front().output(), "run.ended")) throw std::runtime_error("the run has ended");
    return file_kind(out("started")) != FileKind::missing ||
           bool(holds(read_file_if_present(out("calls")).value_or(""), "sleeping"));
  });
}

::testing::AssertionResult holds(std::string_view text, std::string_view part) {
  return ::testing::AssertionResult(text.find(part) != std::string_view::npos)
         << quote(part) << " in:\n"
         << text.substr(0, 3000);
}

}  // namespace loam::server::worker
