#include "address/provider.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace loam::address {
namespace {

bool is_label(std::string_view text) {
  const auto allowed = [](unsigned char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c >= 0x80;
  };
  return !text.empty() && !text.starts_with('-') && !text.ends_with('-') &&
         std::all_of(text.begin(), text.end(), allowed);
}

bool is_host(std::string_view host) {
  if (const std::size_t colon = host.find(':'); colon != std::string_view::npos) {
    const std::string_view port = host.substr(colon + 1);
    if (port.empty() || port.size() > 5) return false;
    if (port.find_first_not_of("0123456789") != std::string_view::npos) return false;
    host = host.substr(0, colon);
  }
  const auto labels = split(host, '.');
  return std::all_of(labels.begin(), labels.end(), is_label);
}

bool is_provider_part(std::string_view text) {
  return is_label(text) && text.find("--") == std::string_view::npos;
}

Failure bad_provider_part(std::string_view what, std::string_view text) {
  return {fmt::format("the {} {} may hold only letters, digits and single dashes between them",
                      what, quote(text))};
}

}  // namespace

Expected<Provider> Provider::parse(std::string_view source, std::string_view default_host) {
  const std::string lower = ascii_lower(source);
  const auto parts = split(lower, '/');
  if (parts.size() > 3 || std::find(parts.begin(), parts.end(), "") != parts.end()) {
    return Failure{"a provider source has the form [HOSTNAME/][NAMESPACE/]TYPE"};
  }
  Provider result{std::string(parts.size() == 3 ? parts[0] : default_host),
                  std::string(parts.size() > 1 ? parts[parts.size() - 2] : "hashicorp"),
                  std::string(parts.back())};
  if (result.host.ends_with(":443")) result.host.resize(result.host.size() - 4);

  if (!is_provider_part(result.type)) return bad_provider_part("type", result.type);
  if (!is_provider_part(result.owner)) return bad_provider_part("namespace", result.owner);
  if (!is_host(result.host)) {
    return Failure{fmt::format("the hostname {} is not valid", quote(result.host))};
  }
  if (result.type.starts_with("terraform-")) {
    const std::string_view prefix =
        result.type.starts_with("terraform-provider-") ? "terraform-provider-" : "terraform-";
    return Failure{fmt::format("the type {} must be written without the prefix {}",
                               quote(result.type), quote(prefix))};
  }
  return result;
}

std::string Provider::text() const { return fmt::format("{}/{}/{}", host, owner, type); }

std::string Provider::short_text() const {
  return host == default_registry ? fmt::format("{}/{}", owner, type) : text();
}

std::string ProviderConfig::text() const {
  return fmt::format("{}{}provider[\"{}\"]{}{}", module.text(), module.is_root() ? "" : ".",
                     provider.text(), alias.empty() ? "" : ".", alias);
}

}  // namespace loam::address
