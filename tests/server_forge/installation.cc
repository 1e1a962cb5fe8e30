#include "server_forge/installation.h"

#include <fmt/core.h>

#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/service/deployments.h"
#include "server/service/queue.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"

namespace loam::test {
namespace {

constexpr const char* usual_location = "projects/default/locations/local";

server::forge::Options options_for(std::string_view kind, const ForgeMock& forge) {
  server::forge::Options options;
  (kind == "github" ? options.github : options.gitlab) =
      server::forge::Access{forge.url(), forge_token, webhook_secret};
  options.public_url = "https://loam.example";
  options.first_retry = std::chrono::milliseconds(5);
  return options;
}

}  // namespace

Installation::Installation()
    : forge(GetParam()),
      store({.data_directory = folder.path("data")}),
      policy{{forge->address()}},
      log_([this](std::string_view line) {
        const std::scoped_lock lock(log_mutex_);
        log_text_ += line;
      }),
      forges_(store, policy, options_for(GetParam(), forge), log_) {
  forge->push("main", {{"envs/dev/main.tf", "dev"},
                       {"envs/prod/main.tf", "prod"},
                       {"modules/site/main.tf", "site"}});
  chores_.emplace([this] { forges_.run(stop_); });
  (void)forge.take_deliveries();
  add_deployment("dev", [](server::Deployment& /*wanted*/) {});
  add_deployment("prod", [](server::Deployment& wanted) {
    wanted.terraform_blueprint.git_source->ref = "refs/heads/main";
  });
}

Installation::~Installation() { stop_.request(); }

std::string Installation::name_of(const std::string& deployment) {
  return fmt::format("{}/deployments/{}", usual_location, deployment);
}

void Installation::add_deployment(const std::string& id,
                                  const std::function<void(server::Deployment&)>& change) {
  server::Deployment wanted;
  wanted.terraform_blueprint.git_source = server::GitSource{forge->address(), "envs/" + id, {}};
  change(wanted);
  store.write([&](server::Transaction& tx) {
    create_deployment({tx, policy, {"test", server::Role::admin}}, usual_location, id, wanted);
  });
  work();
}

int Installation::deliver(const Delivery& delivery) {
  return forges_.receive(GetParam(), delivery.headers, delivery.body).status;
}

void Installation::settle() {
  for (const Delivery& delivery : forge.take_deliveries()) EXPECT_LT(deliver(delivery), 300);
  wait_until("the chores", [&] {
    return store.read(
        [](server::Transaction& tx) { return tx.run("SELECT 1 FROM loam_chores").empty(); });
  });
}

void Installation::work() {
  settle();
  while (store.write([&](server::Transaction& tx) { return work_once(tx); })) {
  }
  settle();
}

bool Installation::work_once(server::Transaction& tx) {
  const auto lease = claim_work(tx, "test", {}, std::chrono::hours(1));
  if (!lease) return false;
  const auto plan = [&](server::Run& run) {
    const server::GitSource& source = *run.terraform_blueprint.git_source;
    if (run.commit.empty()) run.commit = forge->resolve(source.ref.empty() ? "main" : source.ref);
    run.counts = server::ChangeCounts{.add = 1};
    run.basis.emplace().state_version =
        server::require<server::Deployment>(tx, lease->deployment).state_version;
    run.source_paths = {source.directory};
    if (source.directory == "envs/dev") run.source_paths.emplace_back("modules/site");
    if (!run_error.empty()) {
      run.error_code = "BUILD_RUN_FAILED";
      run.tf_errors = {{"test_file.a", run_error}};
    }
    put_blob(tx, {run.name, server::Blob::plan_markdown, {}}, "### Plan: 1 to add\n");
  };
  if (lease->task == server::Lease::Task::preview) {
    auto preview = server::require<server::Preview>(tx, lease->run);
    plan(preview);
    finish_preview(tx, *lease, preview);
  } else {
    auto revision = server::require<server::Revision>(tx, lease->run);
    plan(revision);
    if (revision.needs_review && revision.reviewed.empty()) {
      await_approval(tx, *lease, revision);
    } else {
      EXPECT_TRUE(begin_applying(tx, *lease, revision));
      if (!run_error.empty()) revision.in_flight = {{.address = "test_file.b", .action = "create"}};
      finish_revision(tx, *lease, revision);
    }
  }
  return true;
}

std::vector<std::string> Installation::previews() {
  return store.read([](server::Transaction& tx) {
    std::vector<std::string> lines;
    for (const server::Preview& each : server::list<server::Preview>(tx, {})) {
      lines.push_back(fmt::format("{} {} {}", server::id_of(each.deployment), each.commit,
                                  server::name_of(each.state)));
    }
    return lines;
  });
}

std::vector<std::string> Installation::revisions(const std::string& deployment) {
  return store.read([&](server::Transaction& tx) {
    std::vector<std::string> lines;
    for (const auto& each :
         server::list<server::Revision>(tx, {.deployment = name_of(deployment)})) {
      if (!each.trigger) continue;
      const auto reviewed = server::find<server::Preview>(tx, each.reviewed);
      lines.push_back(each.commit +
                      (reviewed ? " reviewed as " + reviewed->commit : " unreviewed"));
    }
    return lines;
  });
}

std::string Installation::logged() {
  const std::scoped_lock lock(log_mutex_);
  return log_text_;
}

testing::AssertionResult holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
}

}  // namespace loam::test
