#include "value/secret_texts.h"

#include <algorithm>
#include <cctype>
#include <cstddef>

#include "base/json.h"
#include "base/strings.h"

namespace loam {
namespace {

constexpr std::size_t shortest_secret = 4;
/// A shorter one counts only as a whole word: "root" is not in "chroot".
constexpr std::size_t shortest_within_words = 8;

/// As it is, and as it reads between the quotes of a message, of HCL and of JSON.
std::vector<std::string> spellings_of(std::string_view line) {
  std::vector<std::string> spellings{quote(line), quote_hcl(line), ""};
  append_json_string(spellings.back(), line);
  for (std::string& quoted : spellings) quoted = quoted.substr(1, quoted.size() - 2);
  spellings.emplace_back(line);
  return spellings;
}

bool is_whole_word(std::string_view text, std::size_t begin, std::size_t end) {
  const auto is_letter = [&](std::size_t at) {
    return std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  return (begin == 0 || !is_letter(begin - 1)) && (end == text.size() || !is_letter(end));
}

}  // namespace

void SecretTexts::add(const Value& value) {
  if (value.deep_marks() == Marks::none) return;
  for (const Value& element : value.elements()) add(element.marked(value.marks()));
  // Output is labelled and indented line by line.
  for (std::string_view line : split(value.as_string(), '\n')) {
    line = trim(line);
    if (line.size() < shortest_secret || line == "true" || line == "false" || line == "null")
      continue;
    for (std::string& spelling : spellings_of(line)) texts_.insert(std::move(spelling));
  }
}

std::vector<bool> SecretTexts::covered(std::string_view text) const {
  std::vector<bool> bytes;
  for (const std::string& secret : texts_) {
    for (std::size_t at = text.find(secret); at != std::string_view::npos;
         at = text.find(secret, at + 1)) {
      if (secret.size() < shortest_within_words && !is_whole_word(text, at, at + secret.size()))
        continue;
      bytes.resize(text.size());
      std::fill_n(bytes.begin() + static_cast<std::ptrdiff_t>(at), secret.size(), true);
    }
  }
  return bytes;
}

std::string SecretTexts::masked(std::string_view text) const {
  const std::vector<bool> hidden = covered(text);
  if (hidden.empty()) return std::string(text);
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!hidden[i]) {
      shown += text[i];
    } else if (i == 0 || !hidden[i - 1]) {
      shown += "(sensitive value)";
    }
  }
  return shown;
}

}  // namespace loam
