#include "server/worker/run/secrets.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "server/model/redaction.h"

namespace loam::server::worker {
namespace {

constexpr std::size_t shortest_variable = 6;
constexpr std::size_t shortest_sensitive_value = 4;
constexpr std::size_t shortest_fragment = 12;

bool is_plain_setting(std::string_view name) {
  constexpr auto endings = std::to_array<std::string_view>(
      {"_REGION", "_ZONE", "_LOCATION", "_PROFILE", "_PROJECT", "TF_WORKSPACE", "TF_LOG"});
  return name == "PATH" ||
         std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
}

std::string unquoted(const std::string& quoted) { return quoted.substr(1, quoted.size() - 2); }

}  // namespace

void Secrets::add(std::string_view secret, std::size_t shortest) {
  secret = trim(secret);
  if (secret.size() < shortest) return;
  // A log has it escaped, or cut into lines.
  texts_.insert(texts_.end(),
                {std::string(secret), unquoted(quote(secret)), unquoted(quote_hcl(secret)),
                 unquoted(JsonWriter().string(secret).take())});
  for (const std::string_view line : split(secret, '\n')) {
    if (trim(line).size() >= shortest_variable) texts_.emplace_back(trim(line));
    for (const std::string_view word : split(trim(line), ' ')) {
      if (word.size() >= shortest_fragment) texts_.emplace_back(word);
    }
  }
  std::ranges::sort(texts_, [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  });
  texts_.erase(std::unique(texts_.begin(), texts_.end()), texts_.end());
}

void Secrets::add_variable(std::string_view name, std::string_view value) {
  if (!is_plain_setting(name)) add(value, shortest_variable);
}

void Secrets::add_value(const Json& value) {
  if (value.kind() == JsonKind::string || value.kind() == JsonKind::number)
    add(value.text(), shortest_sensitive_value);
  for (const Json& member : value.children()) add_value(member);
}

bool Secrets::appear_in(std::string_view text) const {
  return std::ranges::any_of(texts_, [&](const std::string& secret) {
    return text.find(secret) != std::string_view::npos;
  });
}

std::string Secrets::masked(std::string text) const {
  for (const std::string& secret : texts_) {
    if (text.find(secret) != std::string::npos) text = replace_all(text, secret, hidden_value);
  }
  return text;
}

}  // namespace loam::server::worker
