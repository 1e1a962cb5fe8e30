#include "cli/log.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/os/files.h"
#include "base/os/streams.h"
#include "base/strings.h"

namespace loam::cli {
namespace {

bool log_is_on(const Environment& environment, std::string_view specific) {
  std::string level = environment.get(specific);
  if (level.empty()) level = environment.get("TF_LOG");
  return !level.empty() && ascii_lower(level) != "off";
}

}  // namespace

Log::Log(const Environment& environment, const std::string& directory, Terminal& terminal)
    : terminal_(terminal),
      core_(log_is_on(environment, "TF_LOG_CORE")),
      providers_(log_is_on(environment, "TF_LOG_PROVIDER")) {
  const std::string name = environment.get("TF_LOG_PATH");
  if (name.empty() || !(core_ || providers_)) return;
  const std::string path = resolve_path(directory, name);
  file_ = os::open_file(path, os::Opening::append, 0600);
  if (!file_) throw_io_error("open the log", path);
}

void Log::core(std::string_view line) {
  if (core_) write("loam", line);
}

void Log::provider(std::string_view name, std::string_view line) {
  if (providers_) write(fmt::format("provider.{}", name), line);
}

void Log::write(std::string_view source, std::string_view line) {
  const std::string text = fmt::format("{} {}: {}\n", current_timestamp(3), source, line);
  // One append keeps lines whole. A line that the file does not take must not stop the run.
  if (!file_ || os::write_stream(file_.get(), text) != 0) terminal_.err(text);
}

}  // namespace loam::cli
