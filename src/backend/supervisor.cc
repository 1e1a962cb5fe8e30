#include "backend/supervisor.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "base/file.h"
#include "base/os/files.h"

namespace loam::backend {

std::shared_ptr<const Supervisor> Supervisor::of(const Environment& environment,
                                                 const std::string& directory) {
  if (!environment.has(run_variable::url) ||
      !os::is_same_file(os::file_status(environment.get(run_variable::directory)),
                        os::file_status(directory))) {
    return nullptr;
  }
  return std::make_shared<Supervisor>(environment);
}

Supervisor::Supervisor(const Environment& environment)
    : url_(environment.get(run_variable::url)),
      token_(environment.get(run_variable::token)),
      folder_(environment.get(run_variable::folder)),
      directory_(environment.get(run_variable::directory)),
      unit_(environment.get(run_variable::unit)),
      // The worker answers only once its database has, and ends the run if that takes too long.
      client_({.proxy = "", .silence_timeout = std::chrono::hours(1)}) {}

std::string Supervisor::send(const std::string& method, std::string_view route,
                             std::string_view body, net::Fields query) const {
  query.emplace_back("unit", unit_);
  net::Response reply = client_.send({method,
                                      fmt::format("{}{}?{}", url_, route, net::encode_query(query)),
                                      {{"Authorization", "Bearer " + token_}},
                                      std::string(body)});
  if (!reply.ok()) {
    throw std::runtime_error(fmt::format("cannot {} the {} on the server: {}",
                                         method == "GET" ? "read" : "store", route.substr(1),
                                         reply.body));
  }
  return std::move(reply.body);
}

void Supervisor::report_lines(std::string_view route, const std::set<std::string>& lines) const {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  if (!text.empty()) report(route, text);
}

bool Supervisor::is_temporary(const std::string& path) const {
  return clean_path(path).starts_with(folder_ + '/');
}

}  // namespace loam::backend
