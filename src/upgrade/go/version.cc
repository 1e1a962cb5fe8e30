#include "upgrade/go/version.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <tuple>

#include "base/semver.h"
#include "base/strings.h"

namespace loam::upgrade::go {
namespace {

std::optional<Version> read_version(std::string_view text) {
  if (!text.starts_with('v')) return std::nullopt;
  auto version = Version::parse(text.substr(1));
  if (!version) return std::nullopt;
  version->build.clear();
  return *std::move(version);
}

struct GoRelease {
  int major = 0;
  int minor = 0;
  int patch = -1;         // Of a language version and of its prereleases.
  std::string_view kind;  // "beta" or "rc", which sort by their spelling.
  int prerelease = 0;

  [[nodiscard]] auto key() const { return std::tie(major, minor, patch, kind, prerelease); }
};

std::optional<GoRelease> read_go_release(std::string_view text) {
  const auto number = [&](int& value) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc() && value >= 0;
  };
  const auto skip = [&](std::string_view word) {
    const bool found = text.starts_with(word);
    if (found) text.remove_prefix(word.size());
    return found;
  };
  GoRelease release;
  if (!number(release.major) || !skip(".") || !number(release.minor)) return std::nullopt;
  if (skip(".") && !number(release.patch)) return std::nullopt;
  for (const std::string_view kind : {"alpha", "beta", "rc"}) {
    if (!skip(kind)) continue;
    release.kind = kind;
    if (!number(release.prerelease)) return std::nullopt;
  }
  // Before 1.21, the first release of a language version had no patch number.
  const bool is_short = release.patch < 0 && release.kind.empty();
  if (is_short && release.major == 1 && release.minor < 21) release.patch = 0;
  return text.empty() ? std::optional(release) : std::nullopt;
}

}  // namespace

bool is_version(std::string_view text) { return read_version(text).has_value(); }

bool is_prerelease(std::string_view version) {
  return !read_version(version).value_or(Version()).prerelease.empty();
}

bool is_older(std::string_view a, std::string_view b) { return read_version(a) < read_version(b); }

bool is_go_release(std::string_view text) { return read_go_release(text).has_value(); }

bool is_older_go(std::string_view a, std::string_view b) {
  const GoRelease first = read_go_release(a).value_or(GoRelease());
  const GoRelease second = read_go_release(b).value_or(GoRelease());
  return first.key() < second.key();
}

bool is_module_path(std::string_view path) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' || c == '~';
  };
  return std::ranges::all_of(split(path, '/'), [&](std::string_view element) {
    return !element.empty() && !element.ends_with('.') && std::ranges::all_of(element, is_allowed);
  });
}

std::string escape_case(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_capital = c >= 'A' && c <= 'Z';
    if (is_capital) escaped += '!';
    escaped += is_capital ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return escaped;
}

}  // namespace loam::upgrade::go
