#include "upgrade/go/mod_syntax.h"

#include <algorithm>
#include <cstdint>

#include "base/file.h"
#include "base/strings.h"

namespace loam::upgrade::go {
namespace {

constexpr std::string_view mod_punctuation = "()[],";
constexpr std::string_view mod_spaces = " \t\r\n";

/// The length of the word that `rest` starts with. Zero for a string that is not closed.
std::size_t word_length(std::string_view rest) {
  const char first = rest.front();
  if (mod_punctuation.find(first) != std::string_view::npos) return 1;
  if (first == '"' || first == '`') {
    for (std::size_t at = 1; at < rest.size(); ++at) {
      if (rest[at] == first) return at + 1;
      if (first == '"' && rest[at] == '\\') ++at;
    }
    return 0;
  }
  return std::min({rest.find_first_of(mod_spaces), rest.find_first_of(mod_punctuation),
                   rest.find("//"), rest.size()});
}

std::string word_text(std::string_view written) {
  if (written.front() == '`') return std::string(written.substr(1, written.size() - 2));
  if (written.front() != '"') return std::string(written);
  std::string text;
  for (std::size_t at = 1; at + 1 < written.size(); ++at) {
    if (written[at] == '\\') ++at;
    text += written[at];
  }
  return text;
}

/// With the verb, if the line has one, among the words.
std::optional<Directive> read_line(const Range& line, Diagnostics& diagnostics) {
  Directive directive{.line = line};
  std::string_view rest = line.text();
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of(mod_spaces), rest.size()));
    if (rest.starts_with("//")) directive.comment = trim(rest.substr(2));
    if (rest.empty() || rest.starts_with("//")) return directive;
    const std::size_t length = word_length(rest);
    const auto begin = static_cast<std::uint32_t>(line.end - rest.size());
    if (length == 0 || rest.starts_with("/*")) {
      report_invalid_mod_file({line.file, begin, begin + 1},
                              length == 0 ? "This string is not closed on its line."
                                          : "Comments in this file start with //.",
                              diagnostics);
      return std::nullopt;
    }
    directive.words.push_back({word_text(rest.substr(0, length)),
                               {line.file, begin, static_cast<std::uint32_t>(begin + length)}});
    rest.remove_prefix(length);
  }
}

}  // namespace

void report_invalid_mod_file(const Range& range, std::string cause, Diagnostics& diagnostics) {
  diagnostics.error("invalid-go-mod"_code, "Invalid " + file_name(range.file->name()))
      .at(range)
      .because(std::move(cause))
      .fix("Correct the file. The go command refuses it too.");
}

std::optional<std::vector<Directive>> read_directives(const SourceFile& source,
                                                      Diagnostics& diagnostics) {
  const std::string_view text = source.text();
  std::vector<Directive> directives;
  std::optional<Directive> opening;
  std::size_t first_in_block = 0;
  for (std::uint32_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = static_cast<std::uint32_t>(std::min(text.find('\n', begin), text.size() - 1) + 1);
    std::optional<Directive> line = read_line({&source, begin, end}, diagnostics);
    if (!line) return std::nullopt;
    std::vector<Word>& words = line->words;
    if (words.empty()) continue;
    if (opening && words.size() == 1 && words[0].range.text() == ")") {
      for (std::size_t i = first_in_block; i < directives.size(); ++i) {
        directives[i].block = opening->line.through(line->line);
      }
      opening.reset();
      continue;
    }
    line->verb = opening ? opening->verb : words[0].text;
    if (!opening) words.erase(words.begin());
    const bool opens = !opening && !words.empty() && words[0].range.text() == "(";
    if (opens && words.size() == 2 && words[1].range.text() == ")") continue;
    if (opens && words.size() == 1) {
      opening = std::move(line);
      first_in_block = directives.size();
    } else {
      directives.push_back(*std::move(line));
    }
  }
  if (!opening) return directives;
  report_invalid_mod_file(opening->words[0].range, "This block is not closed.", diagnostics);
  return std::nullopt;
}

}  // namespace loam::upgrade::go
