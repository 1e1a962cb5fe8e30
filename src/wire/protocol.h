#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/expected.h"

// What both sides of the plugin protocol agree on, apart from the messages.
namespace loam::wire {

inline constexpr const char* cookie_name = "TF_PLUGIN_MAGIC_COOKIE";
inline constexpr const char* cookie_value =
    "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

inline constexpr const char* shutdown_path = "/plugin.GRPCController/Shutdown";
inline constexpr const char* printed_stream_path = "/plugin.GRPCStdio/StreamStdio";

enum class Method : std::uint8_t {
  schema,
  validate_settings,
  validate_resource,
  validate_data,
  validate_ephemeral,
  configure,
  upgrade,
  move,
  read,
  plan,
  apply,
  import,
  read_data,
  open,
  renew,
  close,
  functions,
  call,
  stop,
};

/// `protocol` is 5 or 6. "GetProviderSchema"
[[nodiscard]] std::string_view method_name(Method method, int protocol);
/// "/tfplugin6.Provider/GetProviderSchema"
[[nodiscard]] std::string method_path(Method method, int protocol);
[[nodiscard]] std::optional<Method> method_at(std::string_view path, int protocol);

/// Where a provider listens, and what it speaks.
struct Endpoint {
  int protocol = 0;
  bool is_unix = false;
  std::string address;      // A path, or HOST:PORT.
  std::string certificate;  // PEM. Empty for plaintext.
};

/// Reads the line that a provider prints when it is ready.
Expected<Endpoint> parse_handshake(std::string_view line);

}  // namespace loam::wire
