#include "server/api/metrics.h"

#include <fmt/core.h>

#include <vector>

#include "base/version.h"
#include "server/model/shape.h"
#include "server/service/queue.h"
#include "server/store/tables.h"

namespace loam::server::api {
namespace {

void declare_metric(std::string& out, std::string_view name, std::string_view type,
                    std::string_view help) {
  out += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

void append_state_count(std::string& out, std::string_view name, std::string_view state,
                        std::int64_t count) {
  out += fmt::format("{}{{state=\"{}\"}} {}\n", name, state, count);
}

template <typename Record>
void append_record_counts(std::string& out, Transaction& tx, std::string_view name) {
  declare_metric(out, name, "gauge", "How many are stored, by state.");
  std::map<std::string, std::int64_t> counts = count_by_state<Record>(tx);
  for (const std::string_view state : shape_of<typename Record::State>().choices) {
    append_state_count(out, name, state, counts[std::string(state)]);
  }
}

void append_queue_size(std::string& out, Transaction& tx) {
  const QueueSize size = queue_size(tx);
  declare_metric(out, "loam_runs", "gauge", "Previews and revisions that have not ended.");
  append_state_count(out, "loam_runs", "QUEUED", size.queued);
  append_state_count(out, "loam_runs", "RUNNING", size.running);
  append_state_count(out, "loam_runs", "WAITING_FOR_APPROVAL", size.waiting_for_approval);
}

void append_drift_counts(std::string& out, Transaction& tx) {
  const std::vector<std::string_view>& states = shape_of<Drift::State>().choices;
  std::vector<std::int64_t> counts(states.size());
  scan<Deployment>(tx, {}, [&](const Deployment& deployment, std::int64_t) {
    if (deployment.drift) ++counts.at(static_cast<std::size_t>(deployment.drift->state));
    return true;
  });
  declare_metric(out, "loam_deployment_drift", "gauge", "Deployments by their last drift check.");
  for (std::size_t i = 0; i < states.size(); ++i) {
    append_state_count(out, "loam_deployment_drift", states[i], counts[i]);
  }
}

}  // namespace

void Metrics::count_request(std::string_view route, int status,
                            std::chrono::duration<double> time) {
  const std::lock_guard lock(mutex_);
  Requests& requests = by_route_[route];
  ++requests.by_status[status];
  ++requests.count;
  requests.seconds += time.count();
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (time.count() <= bounds.at(i)) ++requests.within_bound.at(i);
  }
}

void Metrics::append_requests(std::string& out) const {
  const std::lock_guard lock(mutex_);
  declare_metric(out, "loam_http_requests_total", "counter", "Requests that this server answered.");
  for (const auto& [route, requests] : by_route_) {
    for (const auto& [status, count] : requests.by_status) {
      out += fmt::format("loam_http_requests_total{{route=\"{}\",code=\"{}\"}} {}\n", route, status,
                         count);
    }
  }
  constexpr std::string_view name = "loam_http_request_duration_seconds";
  declare_metric(out, name, "histogram", "From a request's head to its answer.");
  for (const auto& [route, requests] : by_route_) {
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      out += fmt::format("{}_bucket{{route=\"{}\",le=\"{}\"}} {}\n", name, route, bounds.at(i),
                         requests.within_bound.at(i));
    }
    out += fmt::format("{}_bucket{{route=\"{}\",le=\"+Inf\"}} {}\n", name, route, requests.count);
    out += fmt::format("{}_sum{{route=\"{}\"}} {}\n", name, route, requests.seconds);
    out += fmt::format("{}_count{{route=\"{}\"}} {}\n", name, route, requests.count);
  }
}

std::string Metrics::text(Store& store) const {
  std::string out;
  declare_metric(out, "loam_build_info", "gauge", "The version of this server.");
  out += fmt::format("loam_build_info{{version=\"{}\"}} 1\n", loam_version);
  append_requests(out);
  store.read([&](Transaction& tx) {
    append_record_counts<Deployment>(out, tx, "loam_deployments");
    append_record_counts<Revision>(out, tx, "loam_revisions");
    append_record_counts<Preview>(out, tx, "loam_previews");
    append_queue_size(out, tx);
    append_drift_counts(out, tx);
  });
  return out;
}

}  // namespace loam::server::api
