#include "base/semver.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/strings.h"

namespace loam {
namespace {

bool is_decimal(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Moves what follows `mark` from the end of `text` into `suffix`. False if that is malformed.
bool take_version_suffix(std::string_view& text, char mark, std::string& suffix) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return true;
  suffix = text.substr(at + 1);
  text = text.substr(0, at);
  return !suffix.empty() && std::ranges::all_of(suffix, [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.' ||
           c == '-';
  });
}

/// Orders by numbers and prerelease alone.
std::strong_ordering compare_precedence(const Version& a, const Version& b) {
  if (a.numbers != b.numbers) return a.numbers <=> b.numbers;
  if (a.prerelease.empty() || b.prerelease.empty()) {
    return a.prerelease.empty() <=> b.prerelease.empty();
  }
  const auto left = split(a.prerelease, '.');
  const auto right = split(b.prerelease, '.');
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (left[i] == right[i]) continue;
    const bool numeric = is_decimal(left[i]);
    if (numeric != is_decimal(right[i])) return is_decimal(right[i]) <=> numeric;
    if (numeric && left[i].size() != right[i].size()) return left[i].size() <=> right[i].size();
    return left[i] <=> right[i];
  }
  return left.size() <=> right.size();
}

}  // namespace

Expected<Version> Version::parse(std::string_view text) {
  const auto malformed = [text] {
    return Failure{fmt::format("{} is not a version such as 1.2.3", quote(text))};
  };
  Version version;
  if (!take_version_suffix(text, '+', version.build) ||
      !take_version_suffix(text, '-', version.prerelease)) {
    return malformed();
  }
  const auto parts = split(text, '.');
  if (parts.size() > version.numbers.size()) return malformed();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto read = std::from_chars(parts[i].begin(), parts[i].end(), version.numbers[i]);
    if (!is_decimal(parts[i]) || read.ec != std::errc()) return malformed();
  }
  return version;
}

std::string Version::text() const {
  return fmt::format("{}.{}.{}{}{}{}{}", numbers[0], numbers[1], numbers[2],
                     prerelease.empty() ? "" : "-", prerelease, build.empty() ? "" : "+", build);
}

std::strong_ordering operator<=>(const Version& a, const Version& b) {
  const auto order = compare_precedence(a, b);
  return order != 0 ? order : a.build <=> b.build;
}

Expected<VersionConstraints::Term> VersionConstraints::Term::parse(std::string_view text,
                                                                   Dialect dialect) {
  static constexpr std::pair<std::string_view, Operator> spellings[] = {
      {">=", Operator::at_least},   {"<=", Operator::at_most}, {"!=", Operator::other_than},
      {"~>", Operator::same_major}, {">", Operator::above},    {"<", Operator::below},
      {"=", Operator::exactly}};
  Operator op = Operator::exactly;
  for (const auto& [spelling, meaning] : spellings) {
    if (!text.starts_with(spelling)) continue;
    op = meaning;
    text = trim(text.substr(spelling.size()));
    break;
  }
  if (dialect == Dialect::engine && text.starts_with('v')) text.remove_prefix(1);
  auto version = Version::parse(text);
  if (!version) return version.error();
  const auto dots = std::ranges::count(text.substr(0, text.find_first_of("-+")), '.');
  if (op == Operator::same_major && dots == 2) op = Operator::same_minor;
  if (op == Operator::same_major && dots == 0 && dialect == Dialect::engine)
    op = Operator::at_least;
  return Term{*std::move(version), op};
}

bool VersionConstraints::Term::allows(const Version& candidate) const {
  const auto order = compare_precedence(candidate, version);
  const bool same_major = candidate.numbers[0] == version.numbers[0];
  switch (op) {
    case Operator::above: return order > 0;
    case Operator::at_least: return order >= 0;
    case Operator::exactly: return order == 0;
    case Operator::same_minor:
      return order >= 0 && same_major && candidate.numbers[1] == version.numbers[1];
    case Operator::same_major: return order >= 0 && same_major;
    case Operator::at_most: return order <= 0;
    case Operator::below: return order < 0;
    case Operator::other_than: return order != 0;
  }
  return false;
}

std::string VersionConstraints::Term::text() const {
  static constexpr std::string_view prefixes[] = {"> ",  ">= ", "",   "~> ",
                                                  "~> ", "<= ", "< ", "!= "};
  std::string number = version.text();
  if (op == Operator::same_major) number.erase(number.find('.', number.find('.') + 1), 2);
  return fmt::format("{}{}", prefixes[static_cast<std::size_t>(op)], number);
}

Expected<VersionConstraints> VersionConstraints::parse(std::string_view text, Dialect dialect) {
  VersionConstraints written;
  if (trim(text).empty()) return written;
  for (const std::string_view part : split(text, ',')) {
    auto term = Term::parse(trim(part), dialect);
    if (!term) return term.error();
    written.terms_.push_back(*std::move(term));
  }
  VersionConstraints sorted;
  sorted.add(written);
  return sorted;
}

void VersionConstraints::add(const VersionConstraints& more) {
  terms_.insert(terms_.end(), more.terms_.begin(), more.terms_.end());
  std::ranges::sort(terms_);
  terms_.erase(std::unique(terms_.begin(), terms_.end()), terms_.end());
}

bool VersionConstraints::allows(const Version& version) const {
  const auto is_exact = [](const Term& term) { return term.op == Operator::exactly; };
  return std::ranges::all_of(terms_, [&](const Term& term) { return term.allows(version); }) &&
         (version.prerelease.empty() || std::ranges::any_of(terms_, is_exact));
}

std::string VersionConstraints::text() const {
  std::vector<std::string> parts;
  parts.reserve(terms_.size());
  for (const Term& term : terms_) parts.push_back(term.text());
  return join(parts, ", ");
}

}  // namespace loam
