#include "server/log.h"

#include <chrono>
#include <string>

#include "base/json.h"
#include "server/model/codec.h"

namespace loam::server {

void Log::write(std::string_view level, std::string_view event, Fields fields) {
  const Time now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  JsonWriter out;
  out.begin_object().key("time").string(format_time(now));
  out.key("level").string(level).key("event").string(event);
  for (const Field& field : fields) {
    if (const auto* number = std::get_if<std::int64_t>(&field.value)) {
      out.key(field.name).integer(*number);
    } else if (const auto text = std::get<std::string_view>(field.value); !text.empty()) {
      out.key(field.name).string(text);
    }
  }
  const std::string line = out.end_object().take() + '\n';
  const std::lock_guard lock(mutex_);
  sink_(line);
}

}  // namespace loam::server
