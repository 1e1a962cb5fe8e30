#include "wire/protocol.h"

#include <fmt/core.h>

#include <array>

#include "base/strings.h"

namespace loam::wire {
namespace {

struct MethodNames {
  std::string_view in_6;
  std::string_view in_5 = in_6;
};

// In the order of `Method`.
constexpr std::array<MethodNames, static_cast<std::size_t>(Method::stop) + 1> method_names{{
    {"GetProviderSchema", "GetSchema"},
    {"ValidateProviderConfig", "PrepareProviderConfig"},
    {"ValidateResourceConfig", "ValidateResourceTypeConfig"},
    {"ValidateDataResourceConfig", "ValidateDataSourceConfig"},
    {"ValidateEphemeralResourceConfig"},
    {"ConfigureProvider", "Configure"},
    {"UpgradeResourceState"},
    {"MoveResourceState"},
    {"ReadResource"},
    {"PlanResourceChange"},
    {"ApplyResourceChange"},
    {"ImportResourceState"},
    {"ReadDataSource"},
    {"OpenEphemeralResource"},
    {"RenewEphemeralResource"},
    {"CloseEphemeralResource"},
    {"GetFunctions"},
    {"CallFunction"},
    {"StopProvider", "Stop"},
}};

std::string pem_from_unpadded_base64(std::string_view text) {
  constexpr std::size_t line_length = 64;
  std::string pem = "-----BEGIN CERTIFICATE-----";
  for (std::size_t offset = 0; offset < text.size(); offset += line_length) {
    pem.append("\n").append(text.substr(offset, line_length));
  }
  return pem.append((4 - text.size() % 4) % 4, '=').append("\n-----END CERTIFICATE-----\n");
}

}  // namespace

std::string_view method_name(Method method, int protocol) {
  const MethodNames& names = method_names[static_cast<std::size_t>(method)];
  return protocol == 5 ? names.in_5 : names.in_6;
}

std::string method_path(Method method, int protocol) {
  return fmt::format("/tfplugin{}.Provider/{}", protocol, method_name(method, protocol));
}

std::optional<Method> method_at(std::string_view path, int protocol) {
  for (std::size_t index = 0; index < method_names.size(); ++index) {
    const auto method = static_cast<Method>(index);
    if (path == method_path(method, protocol)) return method;
  }
  return std::nullopt;
}

Expected<Endpoint> parse_handshake(std::string_view line) {
  const std::vector<std::string_view> fields = split(trim(line), '|');
  if (fields.size() < 4 || fields[0] != "1" || (fields[2] != "unix" && fields[2] != "tcp")) {
    return Failure{
        fmt::format("it printed {} instead of a plugin handshake", quote(line.substr(0, 200)))};
  }
  if (fields[1] != "5" && fields[1] != "6") {
    return Failure{fmt::format("it speaks plugin protocol {}, and Loam speaks 5 and 6", fields[1])};
  }
  if (fields.size() < 5 || fields[4] != "grpc") return Failure{"it does not offer gRPC"};

  // Old plugins put other short data where the certificate now goes.
  constexpr std::size_t longest_other_data = 50;
  const bool has_certificate = fields.size() > 5 && fields[5].size() > longest_other_data;
  return Endpoint{.protocol = fields[1] == "5" ? 5 : 6,
                  .is_unix = fields[2] == "unix",
                  .address = std::string(fields[3]),
                  .certificate = has_certificate ? pem_from_unpadded_base64(fields[5]) : ""};
}

}  // namespace loam::wire
