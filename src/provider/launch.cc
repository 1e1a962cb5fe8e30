#include "provider/launch.h"

#include <fmt/core.h>

#include <cctype>

#include "base/json.h"
#include "base/os/files.h"
#include "base/strings.h"

namespace loam::provider {
namespace {

/// Providers write some 150 log lines for each planned instance, which doubles their work.
void silence_logs(const address::Provider& provider, Environment& environment) {
  std::string own = "TF_LOG_PROVIDER_";
  for (const unsigned char c : provider.type)
    own += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  for (const char* name : {"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK",
                           "TF_LOG_SDK_HELPER_SCHEMA", "TF_LOG_SDK_MUX", own.c_str()}) {
    environment.variables.try_emplace(name, "off");
  }
}

/// Go collects garbage whenever the heap has doubled. Waiting longer saves a tenth to a fifth of a
/// small provider's time. A large one would lose more memory than that is worth, unless so many
/// start at once that no core is free for collecting.
void tune_garbage_collector(const Plugin& plugin, Company company, Environment& environment) {
  constexpr std::uint64_t largest_small_provider = std::uint64_t{64} << 20;
  const auto file = os::file_status(plugin.executable);
  if (environment.has("GOMEMLIMIT") || !file) return;
  const bool is_small = file->size <= largest_small_provider;
  if (is_small || company == Company::many) environment.variables.try_emplace("GOGC", "300");
}

Expected<wire::Endpoint> read_endpoint(const Json& entry) {
  const std::string_view version = entry["ProtocolVersion"].text();
  const std::string_view network = entry["Addr"]["Network"].text();
  const std::string_view address = entry["Addr"]["String"].text();
  if (entry["Protocol"].text() != "grpc") return Failure{R"("Protocol" must be "grpc")"};
  if (!version.empty() && version != "0" && version != "5" && version != "6") {
    return Failure{R"("ProtocolVersion" must be 5 or 6)"};
  }
  if ((network != "unix" && network != "tcp") || address.empty()) {
    return Failure{R"("Addr" must have a "String", and a "Network" of "unix" or "tcp")"};
  }
  return wire::Endpoint{.protocol = version == "6" ? 6 : 5,
                        .is_unix = network == "unix",
                        .address = std::string(address)};
}

}  // namespace

wire::Launch make_launch(const address::Provider& provider, const Plugin& plugin,
                         const PluginOptions& options, Company company) {
  wire::Launch launch{plugin.executable, options.working_directory, options.environment};
  if (options.log) {
    launch.log = [log = options.log, provider](std::string_view line) { log(provider, line); };
  } else {
    silence_logs(provider, launch.environment);
  }
  tune_garbage_collector(plugin, company, launch.environment);
  return launch;
}

Expected<Reattachments> read_reattachments(const Environment& environment) {
  Reattachments endpoints;
  const std::string text = environment.get("TF_REATTACH_PROVIDERS");
  if (text.empty()) return endpoints;
  const auto document = JsonDocument::parse(text);
  if (!document || document->root().kind() != JsonKind::object) {
    return Failure{"TF_REATTACH_PROVIDERS is not a JSON object."};
  }
  for (const Json& entry : document->root().children()) {
    const auto provider = address::Provider::parse(entry.key());
    auto endpoint = provider ? read_endpoint(entry) : provider.error();
    if (!endpoint) {
      return Failure{fmt::format("The entry {} in TF_REATTACH_PROVIDERS is not valid: {}",
                                 quote(entry.key()), endpoint.error().message)};
    }
    endpoints.emplace(*provider, std::move(*endpoint));
  }
  return endpoints;
}

Expected<std::vector<address::Provider>> reattached_providers(const Environment& environment) {
  const auto endpoints = read_reattachments(environment);
  if (!endpoints) return endpoints.error();
  std::vector<address::Provider> providers;
  for (const auto& [provider, endpoint] : *endpoints) providers.push_back(provider);
  return providers;
}

}  // namespace loam::provider
