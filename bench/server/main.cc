// The deployment server under faults and load; docs/server-runs.md has the command and its results.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "real_server/postgres.h"
#include "server/model/names.h"
#include "server/store/tables.h"
#include "survival.h"

namespace loam::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Settings = std::map<std::string, std::size_t>;

Settings read_settings(const std::vector<std::string>& words) {
  Settings settings{{"deployments", 200}, {"workers", 4},        {"rounds", 2},     {"seed", 1},
                    {"kill-ms", 1000},    {"revisions", 10'000}, {"samples", 1000}, {"sqlite", 0}};
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const auto setting = settings.find(word.substr(0, equals));
    if (equals == std::string::npos || setting == settings.end()) {
      std::string usage = "the settings, with their defaults, are";
      for (const auto& [name, value] : settings) usage += fmt::format(" {}={}", name, value);
      throw std::runtime_error(usage);
    }
    setting->second = std::stoul(word.substr(equals + 1));
  }
  return settings;
}

void measure_previews(Fleet& fleet, std::size_t deployments) {
  const Clock::time_point start = Clock::now();
  std::vector<std::string> operations;
  operations.reserve(deployments);
  for (std::size_t i = 0; i < deployments; ++i) {
    const std::string body =
        fmt::format(R"({{"deployment":"{}"}})", server::id_of(deployment_path(i)));
    operations.push_back(fleet.call("POST", test::api_location + "/previews", body).text("name"));
  }
  for (const std::string& name : operations) {
    test::wait_until(name, [&] {
      const test::ApiReply operation = fleet.call("GET", name);
      if (!operation.at("error").is_null()) throw std::runtime_error(operation.body);
      return operation.at("done").is_true();
    });
  }
  const std::chrono::duration<double, std::ratio<60>> time = Clock::now() - start;
  fmt::print("previews: {:.0f} a minute\n", static_cast<double>(deployments) / time.count());
}

/// Copies each deployment's last revision, with its operation, until there are `wanted` in all.
void fill_history(server::Store& store, std::size_t wanted) {
  using namespace server;
  std::vector<Deployment> deployments;
  std::size_t stored = 0;
  store.read([&](Transaction& tx) { deployments = list<Deployment>(tx, {}); });
  for (const Deployment& each : deployments)
    stored += static_cast<std::size_t>(each.revision_count);
  while (stored < wanted) {
    store.write([&](Transaction& tx) {
      for (Deployment& deployment : deployments) {
        if (stored == wanted) return;
        auto revision = require<Revision>(tx, deployment.latest_revision);
        auto operation = require<Operation>(tx, revision.operation);
        revision.name =
            fmt::format("{}/revisions/r-{}", deployment.name, deployment.revision_count++);
        operation.name = parent_of(operation.name) + "/operations/" + random_id("operation");
        revision.operation = operation.name;
        deployment.latest_revision = operation.metadata.run = revision.name;
        put(tx, revision);
        put(tx, operation);
        put(tx, deployment);
        ++stored;
      }
    });
  }
  fmt::print("API latency in ms with {} revisions stored, one request at a time:\n", stored);
}

void measure_latency(Fleet& fleet, std::size_t deployments, std::size_t samples) {
  struct Request {
    const char* title;
    const char* method;
    std::string target;  // From a deployment, unless it starts with the version.
    const char* body = "";
  };
  fmt::print("  {:<40}{:>8}{:>8}{:>8}\n", "request", "p50", "p95", "p99");
  for (const Request& request : std::vector<Request>{
           {"get a deployment", "GET", ""},
           {"get a revision", "GET", "/revisions/r-0"},
           {"read a log", "GET", "/revisions/r-0/logs"},
           {"list a deployment's last 20 revisions", "GET",
            "/revisions?pageSize=20&orderBy=createTime%20desc"},
           {"list 50 deployments", "GET", test::api_location + "/deployments?pageSize=50"},
           {"list the last 50 operations", "GET",
            test::api_location + "/operations?pageSize=50&orderBy=metadata.createTime%20desc"},
           {"add a revision", "PATCH", "?updateMask=annotations,tfVersionConstraint", "{}"}}) {
    std::vector<double> times;
    for (std::size_t i = 0; i < samples; ++i) {
      const std::string base =
          request.target.starts_with("/v1") ? "" : deployment_path(i % deployments);
      const Clock::time_point start = Clock::now();
      fleet.call(request.method, base + request.target, request.body);
      times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
    std::ranges::sort(times);
    fmt::print("  {:<40}{:>8.1f}{:>8.1f}{:>8.1f}\n", request.title, times.at(samples * 50 / 100),
               times.at(samples * 95 / 100), times.at(samples * 99 / 100));
  }
}

int run(const Settings& settings) {
  const test::TemporaryDirectory folder;
  server::StoreOptions options{.data_directory = folder.path("data")};
  std::unique_ptr<test::Postgres> postgres;
  if (settings.at("sqlite") == 0) {
    postgres = test::Postgres::start();
    if (!postgres) throw std::runtime_error("PostgreSQL is not installed; give sqlite=1");
    options.database = postgres->url();
  }
  server::Store store(options);
  create_directories(folder.path("out"));
  const test::GitRepository repository;
  Fleet fleet(options, settings.at("workers"), folder.path("out"));

  const Scenario scenario{settings.at("deployments"), settings.at("rounds"), settings.at("seed"),
                          std::chrono::milliseconds(settings.at("kill-ms"))};
  const std::vector<std::string> faults =
      survive(fleet, store, scenario, repository, folder.path("out"));
  for (const std::string& fault : faults) fmt::print("FAULT: {}\n", fault);
  if (!faults.empty()) return 1;
  fmt::print("none lost, none applied twice\n");

  measure_previews(fleet, scenario.deployments);
  fleet.stop_workers();
  fill_history(store, settings.at("revisions"));
  measure_latency(fleet, scenario.deployments, settings.at("samples"));
  return 0;
}

}  // namespace
}  // namespace loam::bench

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return loam::bench::run(loam::bench::read_settings({argv + 1, argv + argc}));
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "Error: %s\n", failure.what());
    return 2;
  }
}
