#include "survival.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <random>
#include <set>
#include <thread>
#include <utility>

#include "base/cancellation.h"
#include "base/hash.h"
#include "base/strings.h"
#include "base/thread.h"
#include "server/model/names.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"
#include "state/format.h"

namespace loam::bench {
namespace {

constexpr std::string_view object_kinds = "abc";

/// The pause makes an apply long enough for kills to meet it.
constexpr const char* configuration = R"(
terraform {
  required_providers {
    test = { source = "example.com/loam/test" }
  }
}
variable "prefix" {}
variable "rounds" {}
resource "test_file" "a" {
  count = var.rounds
  path  = "${var.prefix}-a${count.index}"
}
resource "terraform_data" "pause" {
  count      = var.rounds
  depends_on = [test_file.a]
  provisioner "local-exec" { command = "sleep 0.3" }
}
resource "test_file" "b" {
  count      = var.rounds
  path       = "${var.prefix}-b${count.index}"
  depends_on = [terraform_data.pause]
}
resource "test_file" "c" {
  count      = var.rounds
  path       = "${var.prefix}-c${count.index}"
  depends_on = [test_file.b]
}
)";

class Survival {
 public:
  Survival(Fleet& fleet, server::Store& store, const Scenario& scenario, std::string repository,
           std::string out)
      : fleet_(fleet),
        store_(store),
        scenario_(scenario),
        repository_(std::move(repository)),
        out_(std::move(out)),
        progress_(scenario.deployments) {}

  std::vector<std::string> run() {
    const auto start = std::chrono::steady_clock::now();
    {
      Cancellation calm;
      const Thread killer([&] { kill_at_random(calm); });
      try {
        drive();
      } catch (const std::exception& failure) {
        faults_.emplace_back(failure.what());
      }
      calm.request();
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    audit();
    fmt::print(
        "{} deployments in {} rounds took {:.1f} s, with seed {}\n"
        "killed: {} workers, {} servers\n"
        "revisions: {} accepted, {} lost their worker while applying, {} operations named in "
        "flight\n"
        "witness: {} creates of {} objects; {} were in flight and removed by the operator\n",
        scenario_.deployments, scenario_.rounds, time.count(), scenario_.seed, killed_workers_,
        killed_servers_, accepted_, lost_, named_, witnessed_,
        scenario_.deployments * scenario_.rounds * object_kinds.size(), removals_);
    return std::move(faults_);
  }

 private:
  struct Progress {
    std::size_t round = 1;
    std::size_t requests = 0;
    std::string operation;  // Empty once all is done.
  };

  void kill_at_random(const Cancellation& calm) {
    std::mt19937_64 random(scenario_.seed);
    while (calm.sleep_for(scenario_.kill_interval * static_cast<int>(random() % 2000) / 1000)) {
      if (random() % 4 == 0) {
        fleet_.kill_server(random());
        ++killed_servers_;
      } else {
        fleet_.kill_worker(random());
        ++killed_workers_;
      }
    }
  }

  void drive() {
    for (std::size_t i = 0; i < progress_.size(); ++i) submit(i);
    // Runs are handed out in order, so it is enough to wait for each in turn.
    for (bool is_busy = true; std::exchange(is_busy, false);) {
      for (std::size_t i = 0; i < progress_.size(); ++i) {
        if (progress_[i].operation.empty()) continue;
        is_busy = true;
        go_on(i);
      }
    }
  }

  void submit(std::size_t number) {
    Progress& progress = progress_[number];
    const std::string body = fmt::format(
        R"({{"terraformBlueprint":{{"gitSource":{{"repo":{},"directory":"infra"}},"inputValues":)"
        R"({{"prefix":{{"inputValue":{}}},"rounds":{{"inputValue":{}}}}}}},)"
        R"("environment":{{"TEST_PROVIDER_LOG":{}}}}})",
        quote(repository_), quote(prefix(number)), progress.round, quote(prefix(number) + ".log"));
    const std::string request = "requestId=" + random_uuid();
    const test::ApiReply reply =
        progress.requests++ == 0
            ? fleet_.call("POST",
                          fmt::format("{}/deployments?deploymentId={}&{}", test::api_location,
                                      server::id_of(deployment_path(number)), request),
                          body)
            : fleet_.call("PATCH", deployment_path(number) + "?" + request, body);
    progress.operation = reply.text("name");
    ++accepted_;
  }

  void go_on(std::size_t number) {
    Progress& progress = progress_[number];
    std::optional<test::ApiReply> operation;
    test::wait_until(progress.operation, [&] {
      operation = fleet_.call("GET", progress.operation);
      if (!operation->at("done").is_true())
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
      return operation->at("done").is_true();
    });
    const test::ApiReply revision = fleet_.call("GET", operation->text("metadata.run"));
    progress.operation.clear();
    if (revision.text("errorCode") == "WORKER_LOST") {
      tidy_up(number, revision);
    } else if (revision.text("state") != "APPLIED") {
      faults_.push_back(revision.text("name") + " failed: " + revision.text("stateDetail"));
      return;
    } else if (++progress.round > scenario_.rounds) {
      return;
    }
    submit(number);
  }

  /// As the revision advises: what it names may exist, and is deleted before the next apply.
  void tidy_up(std::size_t number, const test::ApiReply& revision) {
    ++lost_;
    std::set<std::string> in_flight;
    for (const Json& each : revision.at("inFlight").children())
      in_flight.emplace(each["address"].text());
    named_ += in_flight.size();
    const std::set<std::string> stored = stored_addresses(number);
    const std::map<std::string, std::size_t> created = creates(number);
    for (const auto& [path, address] : objects(number)) {
      if (!created.contains(path) || created.at(path) == removed_[path] || stored.contains(address))
        continue;
      if (in_flight.contains(address)) {
        remove_tree(path);
        ++removed_[path];
        ++removals_;
      } else {
        faults_.push_back(fmt::format("{} lost {}", revision.text("name"), address));
      }
    }
  }

  void audit() {
    std::map<std::string, int> applies;
    store_.read([&](server::Transaction& tx) {
      for (const server::AuditEntry& entry : server::list<server::AuditEntry>(tx, {})) {
        if (entry.action == "revisions.apply" && ++applies[entry.target] > 1)
          faults_.push_back(entry.target + " was applied twice");
      }
    });
    for (std::size_t i = 0; i < progress_.size(); ++i) {
      const std::size_t revisions =
          fleet_.call("GET", deployment_path(i) + "/revisions").at("revisions").children().size();
      if (revisions != progress_[i].requests) {
        faults_.push_back(fmt::format("{} has {} revisions for {} requests", deployment_path(i),
                                      revisions, progress_[i].requests));
      }
      const std::set<std::string> stored = stored_addresses(i);
      std::map<std::string, std::size_t> created = creates(i);
      for (const auto& [path, address] : objects(i)) {
        witnessed_ += created[path];
        if (created[path] != 1 + removed_[path])
          faults_.push_back(fmt::format("{} was created {} times", path, created[path]));
        if (!stored.contains(address) || file_kind(path) == FileKind::missing)
          faults_.push_back(path + " is missing, or not in the state");
      }
    }
  }

  [[nodiscard]] std::string prefix(std::size_t number) const {
    return fmt::format("{}/{}", out_, number);
  }

  /// Addresses by path.
  [[nodiscard]] server::TextMap objects(std::size_t number) const {
    server::TextMap all;
    for (std::size_t round = 0; round < scenario_.rounds; ++round) {
      for (const char kind : object_kinds) {
        all[fmt::format("{}-{}{}", prefix(number), kind, round)] =
            fmt::format("test_file.{}[{}]", kind, round);
      }
    }
    return all;
  }

  /// By path, as the provider noted them.
  [[nodiscard]] std::map<std::string, std::size_t> creates(std::size_t number) const {
    constexpr std::string_view verb = "create test_file ";
    const std::string calls = read_file_if_present(prefix(number) + ".log").value_or("");
    std::map<std::string, std::size_t> counts;
    for (const std::string_view line : split(calls, '\n')) {
      if (line.starts_with(verb)) ++counts[std::string(line.substr(verb.size()))];
    }
    return counts;
  }

  [[nodiscard]] std::set<std::string> stored_addresses(std::size_t number) const {
    const std::string name = deployment_path(number).substr(std::string_view("/v1/").size());
    Diagnostics problems;
    const state::State state =
        state::read_state(store_.read([&](server::Transaction& tx) {
          return server::find_blob(tx, {name, server::Blob::state}).value_or("");
        }),
                          name, problems)
            .value();
    std::set<std::string> addresses;
    for (const auto& [whole, resource] : state.resources) {
      for (const auto& [key, instance] : resource.instances)
        addresses.insert(whole.text() + key.text());
    }
    return addresses;
  }

  Fleet& fleet_;
  server::Store& store_;
  const Scenario& scenario_;
  std::string repository_;
  std::string out_;
  std::vector<Progress> progress_;
  std::map<std::string, std::size_t> removed_;  // By path.
  std::vector<std::string> faults_;
  std::size_t killed_workers_ = 0;
  std::size_t killed_servers_ = 0;
  std::size_t accepted_ = 0;
  std::size_t lost_ = 0;
  std::size_t named_ = 0;
  std::size_t witnessed_ = 0;
  std::size_t removals_ = 0;
};

}  // namespace

std::string deployment_path(std::size_t number) {
  return fmt::format("{}/deployments/d{}", test::api_location, number);
}

std::vector<std::string> survive(Fleet& fleet, server::Store& store, const Scenario& scenario,
                                 const test::GitRepository& repository, const std::string& out) {
  repository.commit({{"infra/main.tf", configuration}});
  return Survival(fleet, store, scenario, repository.path(), out).run();
}

}  // namespace loam::bench
