#include "render/run/event_line.h"

#include "base/clock.h"
#include "render/diagnostics.h"

namespace loam::render {

JsonWriter begin_line(std::string_view type, std::string_view message, std::string_view level) {
  JsonWriter out;
  out.begin_object().key("@level").string(level).key("@message").string(message);
  out.key("@module").string("tofu.ui").key("@timestamp").string(current_timestamp(6));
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
