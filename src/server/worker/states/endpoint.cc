#include "server/worker/states/endpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "backend/supervisor.h"
#include "base/hash.h"
#include "base/unicode.h"
#include "server/http/same_secret.h"
#include "server/store/blobs.h"
#include "server/worker/states/journals.h"
#include "server/worker/states/stored_secrets.h"

namespace loam::server::worker {
namespace {

namespace run_route = backend::run_route;

constexpr std::size_t most_reported_bytes = std::size_t{1} << 30;
constexpr std::size_t longest_journal = std::size_t{1} << 30;
constexpr std::size_t longest_unit_name = 500;
constexpr std::size_t least_cost_of_report = 64 << 10;  // Bounds the number of units.

constexpr std::array report_routes{run_route::plan,   run_route::clear_plan, run_route::version,
                                   run_route::result, run_route::touched,    run_route::sources,
                                   run_route::secrets};

http::Response plain_answer(int status, std::string text) {
  return {status, "text/plain", std::move(text)};
}

std::string checked_unit(const http::Request& request) {
  std::string unit = request.parameter("unit");
  if (unit.size() > longest_unit_name || !is_valid_utf8(unit) ||
      std::ranges::any_of(unit, [](unsigned char c) { return c < ' '; })) {
    throw std::runtime_error("the unit's name is too long, or is no printable text");
  }
  return unit;
}

}  // namespace

Endpoint::Endpoint(Tenure& tenure) : tenure_(tenure), token_(to_hex(random_bytes(32))) {
  os::BoundSocket socket = os::bind_socket("127.0.0.1:0");
  url_ = "http://" + socket.authority;
  listener_.emplace(std::move(socket), http::ListenerOptions{.connections = 200},
                    [this](const http::Request& request) { return receive(request); });
}

http::Reception Endpoint::receive(const http::Request& request) {
  if (!http::is_same_secret(request.header("Authorization"), "Bearer " + token_)) {
    return {0, [](const auto&) { return plain_answer(401, "this is another run's endpoint"); }};
  }
  return {largest_document, [this, &request](std::optional<std::string> body) {
            if (!body) {
              return plain_answer(413,
                                  fmt::format("it has more than {} MiB", largest_document >> 20));
            }
            try {
              return plain_answer(200, answer(request, *std::move(body)));
            } catch (const std::exception& refusal) {
              return plain_answer(409, refusal.what());
            }
          }};
}

std::string Endpoint::answer(const http::Request& request, std::string body) {
  const Lease& lease = tenure_.lease();
  const std::string unit = checked_unit(request);
  const std::string& route = request.path;
  std::string reply;
  if (route == run_route::journal) {
    reply = serve_journal(request, body);
  } else if (route == run_route::state && request.method == "GET") {
    tenure_.read([&](Transaction& tx) {
      reply = find_blob(tx, {lease.deployment, Blob::state, unit}).value_or("");
    });
    note_stored_secrets(reply);
  } else if (route == run_route::state) {
    if (!JsonDocument::parse(body)) throw std::runtime_error("it is no JSON document");
    write([&](Transaction& tx) { store_leased_state(tx, lease, unit, body); });
  } else if (route == run_route::fence) {
    write([](Transaction&) {});
  } else if (route == run_route::in_flight) {
    if (tenure_.phase() != Tenure::Phase::planning)
      write([&](Transaction& tx) { note_in_flight(tx, lease.run, unit, body); });
  } else if (std::ranges::count(report_routes, route) != 0) {
    if (route == run_route::result) note_stored_secrets(body);
    keep_report(route, unit, std::move(body));
  } else {
    throw std::runtime_error("there is no such route");
  }
  return reply;
}

std::string Endpoint::serve_journal(const http::Request& request, const std::string& body) {
  const std::string& owner = tenure_.lease().deployment;
  const std::string stream = journal_stream(request.parameter("storage"), checked_unit(request));
  std::string reply;
  if (request.method == "GET") {
    tenure_.read([&](Transaction& tx) { reply = read_stream(tx, owner, stream); });
  } else if (request.method == "POST") {
    const std::size_t offset = std::stoull(request.parameter("offset"));
    if (offset > longest_journal - body.size()) throw std::runtime_error("it has more than 1 GiB");
    write([&](Transaction& tx) {
      // An earlier try may have been stored without its answer arriving.
      if (read_stream(tx, owner, stream, static_cast<std::int64_t>(offset), 1).empty())
        append_to_stream(tx, owner, stream, body);
    });
  } else {
    write([&](Transaction& tx) {
      erase_stream(tx, owner, stream);
      if (!body.empty()) append_to_stream(tx, owner, stream, body);
    });
  }
  return reply;
}

void Endpoint::write(const Tenure::Work& work) {
  if (tenure_.phase() == Tenure::Phase::planning)
    throw std::runtime_error("nothing may be written while planning");
  tenure_.write(work);
}

void Endpoint::keep_report(const std::string& route, const std::string& unit, std::string body) {
  const std::lock_guard lock(mutex_);
  const std::size_t cost = std::max(body.size(), least_cost_of_report);
  if (reported_bytes_ + cost > most_reported_bytes)
    throw std::runtime_error("the run's plans and states have more than 1 GiB together");
  reported_bytes_ += cost;
  reports_[route][unit] = std::move(body);
}

void Endpoint::note_stored_secrets(const std::string& state) {
  const std::string lines = secret_lines_of(state);
  const std::lock_guard lock(mutex_);
  if (stored_secrets_.size() < largest_document) stored_secrets_ += lines;
}

std::string Endpoint::take_stored_secrets() {
  const std::lock_guard lock(mutex_);
  return std::exchange(stored_secrets_, {});
}

TextMap Endpoint::take(std::string_view route) {
  const std::lock_guard lock(mutex_);
  const auto found = reports_.find(route);
  return found == reports_.end() ? TextMap() : std::exchange(found->second, {});
}

}  // namespace loam::server::worker
