#include "render/run/event_line.h"

#include <fmt/core.h>

#include <ctime>

#include "render/diagnostics.h"

namespace loam::render {
namespace {

std::string timestamp_now() {
  std::timespec now{};
  std::timespec_get(&now, TIME_UTC);
  tm utc{};
  gmtime_r(&now.tv_sec, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", utc.tm_year + 1900,
                     utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                     now.tv_nsec / 1000);
}

}  // namespace

JsonWriter begin_line(std::string_view type, std::string_view message, std::string_view level) {
  JsonWriter out;
  out.begin_object().key("@level").string(level).key("@message").string(message);
  out.key("@module").string("tofu.ui").key("@timestamp").string(timestamp_now());
  out.key("type").string(type);
  return out;
}

JsonWriter diagnostic_line(const Diagnostic& diagnostic) {
  const bool error = diagnostic.is_error();
  JsonWriter out = begin_line("diagnostic", (error ? "Error: " : "Warning: ") + diagnostic.summary,
                              error ? "error" : "warn");
  write_diagnostic(out.key("diagnostic"), diagnostic);
  return out;
}

}  // namespace loam::render
