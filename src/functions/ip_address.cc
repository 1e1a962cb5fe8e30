#include "functions/ip_address.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/strings.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

// `inet_pton` refuses leading zeros, and `inet_ntop` writes some IPv6 addresses with dots.
std::optional<Uint128> parse_ipv4(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  if (parts.size() != 4) return std::nullopt;
  Uint128 bits = 0;
  for (const std::string_view part : parts) {
    const auto byte = parse_unsigned(part);
    if (!byte || *byte > 0xff) return std::nullopt;
    bits = (bits << 8) | *byte;
  }
  return bits;
}

/// The groups on one side of a `::`, as an address of just their width.
std::optional<IpAddress> parse_groups(std::string_view text, bool may_end_in_ipv4) {
  IpAddress groups{.width = 0};
  if (text.empty()) return groups;
  for (const std::string_view part : split(text, ':')) {
    const bool dotted =
        may_end_in_ipv4 && part.end() == text.end() && part.find('.') != std::string_view::npos;
    const int width = dotted ? 32 : 16;
    const std::optional<Uint128> bits =
        dotted ? parse_ipv4(part) : std::optional<Uint128>(parse_unsigned(part, 16));
    if (!bits || *bits > low_bits(width) || groups.width + width > 128) return std::nullopt;
    groups = {(groups.bits << width) | *bits, groups.width + width};
  }
  return groups;
}

std::optional<IpAddress> parse_ipv6(std::string_view text) {
  const std::size_t gap = text.find("::");
  if (gap == std::string_view::npos) {
    const auto whole = parse_groups(text, true);
    return whole && whole->width == 128 ? whole : std::nullopt;
  }
  const auto head = parse_groups(text.substr(0, gap), false);
  const auto tail = parse_groups(text.substr(gap + 2), true);
  if (!head || !tail || head->width + tail->width >= 128) return std::nullopt;
  return IpAddress{(head->width == 0 ? 0 : head->bits << (128 - head->width)) | tail->bits, 128};
}

std::string ipv6_text(Uint128 bits) {
  const auto group = [bits](int i) {
    return static_cast<unsigned>(bits >> (112 - 16 * i)) & 0xffff;
  };
  int gap_begin = 8;
  int gap_size = 1;  // A single zero is written out.
  for (int i = 0, zeros = 0; i < 8; ++i) {
    zeros = group(i) == 0 ? zeros + 1 : 0;
    if (zeros > gap_size) {
      gap_size = zeros;
      gap_begin = i + 1 - zeros;
    }
  }
  std::string text;
  for (int i = 0; i < 8; i += i == gap_begin ? gap_size : 1) {
    const char* separator = text.empty() || text.ends_with(':') ? "" : ":";
    text += i == gap_begin ? "::" : fmt::format("{}{:x}", separator, group(i));
  }
  return text;
}

}  // namespace

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  if (const auto bits = parse_ipv4(text)) return IpAddress{*bits, 32};
  return parse_ipv6(text);
}

IpAddress IpAddress::unmapped() const {
  return bits >> 32 == 0xffff ? IpAddress{bits & low_bits(32), 32} : *this;
}

std::string IpAddress::text() const {
  if (unmapped().width == 128) return ipv6_text(bits);
  const auto word = static_cast<std::uint32_t>(bits);
  return fmt::format("{}.{}.{}.{}", word >> 24, (word >> 16) & 0xff, (word >> 8) & 0xff,
                     word & 0xff);
}

std::optional<IpPrefix> IpPrefix::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const auto address = IpAddress::parse(text.substr(0, slash));
  const auto length = parse_unsigned(text.substr(slash + 1));
  if (!address || !length || *length > static_cast<unsigned>(address->width)) return std::nullopt;
  IpPrefix prefix{*address, static_cast<int>(*length)};
  prefix.first.bits &= ~prefix.host_mask();
  return prefix;
}

std::string IpPrefix::text() const {
  const int dropped = first.width - first.unmapped().width;
  return fmt::format("{}/{}", first.text(), std::max(0, length - dropped));
}

}  // namespace loam::functions
