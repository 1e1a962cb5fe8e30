#include "net/proxy.h"

#include <algorithm>
#include <charconv>

#include "base/os/sockets.h"
#include "base/strings.h"

namespace loam::net {
namespace {

/// Four or sixteen bytes, or none if the text is not an address.
std::string address_bytes(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return os::ip_address_bytes(std::string(text));
}

bool in_range(std::string_view host, std::string_view range) {
  const std::size_t slash = range.find('/');
  const std::string address = address_bytes(host);
  const std::string network = address_bytes(range.substr(0, slash));
  std::size_t bits = network.size() * 8;
  if (slash != std::string_view::npos) {
    std::from_chars(range.data() + slash + 1, range.data() + range.size(), bits);
  }
  if (address.empty() || address.size() != network.size() || bits > address.size() * 8) {
    return false;
  }
  for (std::size_t bit = 0; bit < bits; ++bit) {
    const auto difference = static_cast<unsigned char>(address[bit / 8] ^ network[bit / 8]);
    if ((difference & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool exempts(std::string_view entry, const Url& url) {
  if (entry == "*" || in_range(url.host, entry)) return true;
  if (const std::size_t colon = entry.rfind(':');
      colon != std::string_view::npos && !entry.ends_with(']')) {
    const std::string_view usual = url.scheme == "https" ? "443" : "80";
    if (entry.substr(colon + 1) != (url.port.empty() ? usual : url.port)) return false;
    entry = entry.substr(0, colon);
  }
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return url.host.ends_with(entry);
  return !entry.empty() && (url.host == entry || url.host.ends_with("." + std::string(entry)));
}

std::string in_either_case(const Environment& environment, std::string_view name) {
  const std::string value = environment.get(name);
  return value.empty() ? environment.get(ascii_lower(name)) : value;
}

}  // namespace

bool is_loopback(const Url& url) {
  return url.host == "localhost" || in_range(url.host, "127.0.0.0/8") || in_range(url.host, "::1");
}

std::string proxy_for(const Url& url, const Environment& environment) {
  const std::string exemptions = ascii_lower(in_either_case(environment, "NO_PROXY"));
  const auto is_exempt = [&](std::string_view entry) { return exempts(trim(entry), url); };
  if (is_loopback(url) || std::ranges::any_of(split(exemptions, ','), is_exempt)) return {};
  return in_either_case(environment, url.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
}

}  // namespace loam::net
