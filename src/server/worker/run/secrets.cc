#include "server/worker/run/secrets.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "base/strings.h"
#include "base/unicode.h"

namespace loam::server::worker {
namespace {

constexpr std::size_t shortest_variable = 6;
constexpr std::size_t shortest_fragment = 12;

bool is_plain_setting(std::string_view name) {
  constexpr auto endings = std::to_array<std::string_view>(
      {"_REGION", "_ZONE", "_LOCATION", "_PROFILE", "_PROJECT", "TF_WORKSPACE", "TF_LOG"});
  return name == "PATH" ||
         std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
}

}  // namespace

void Secrets::add(std::string_view secret) {
  if (!given_.emplace(secret).second) return;
  const auto add_text = [&](std::string_view text) {
    texts_.add(Value::string(std::string(text)).marked(Marks::sensitive));
  };
  add_text(secret);
  // An error's text is wrapped at spaces.
  for (const std::string_view line : split(secret, '\n')) {
    for (const std::string_view word : split(trim(line), ' ')) {
      if (word.size() >= shortest_fragment) add_text(word);
    }
  }
}

void Secrets::add_variable(std::string_view name, std::string_view value) {
  if (!is_plain_setting(name) && trim(value).size() >= shortest_variable) add(value);
}

void Secrets::add_value(const Json& value) {
  if (value.kind() == JsonKind::string || value.kind() == JsonKind::number) add(value.text());
  for (const Json& member : value.children()) add_value(member);
}

std::string Secrets::masked(std::string text) const {
  // The secrets are kept in this form, as all values are.
  return texts_.masked(to_nfc(std::move(text)));
}

}  // namespace loam::server::worker
