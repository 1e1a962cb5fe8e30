#include "codegen/program/sources.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/file.h"
#include "base/paths.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "codegen/model/names.h"
#include "codegen/sdk/manifest.h"

namespace loam::codegen {
namespace {

bool is_installed_package(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](std::string_view part) {
    return part == "node_modules" || part == "site-packages" || part == "dist-packages" ||
           part == "vendor";
  });
}

bool is_in_sdk(std::string path) {
  constexpr int deepest = 3;  // aws/data/ami.py
  for (int depth = 0; depth < deepest; ++depth) {
    path = parent_path(path);
    if (file_kind(resolve_path(path, manifest_file)) != FileKind::missing) return true;
  }
  return false;
}

/// The places in one line of output: `File "a.py", line 3`, `a.go:3` and `a.ts(3,`.
void add_mentioned_lines(std::string_view line, std::vector<SourceLine>& found) {
  constexpr std::string_view python_start = "File \"";
  constexpr std::string_view python_middle = "\", line ";
  line = trim(line);
  if (const std::size_t middle = line.find(python_middle);
      line.starts_with(python_start) && middle != std::string_view::npos) {
    // Python prints the innermost frame last.
    found.insert(found.begin(), {std::string(line.substr(0, middle).substr(python_start.size())),
                                 line_number(line.substr(middle + python_middle.size()))});
    return;
  }
  for (std::string_view word : split(line, ' ')) {
    for (const std::string_view prefix : {"(", "file://"}) {
      if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
    }
    const std::size_t end = word.find_first_of(":(");
    if (end == std::string_view::npos) continue;
    found.push_back({std::string(word.substr(0, end)), line_number(word.substr(end + 1))});
  }
}

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Where `name = …` or `name: …` stands in the call that starts at `start`, in the fewest brackets.
/// Strings and comments are not told from code, which at worst leaves the whole line.
Range argument_range(const SourceFile& source, std::uint32_t start, std::string_view name) {
  const std::string_view text = source.text();
  const std::string wanted = flat_case(name);
  Range best;
  int best_depth = 0;
  int depth = 0;
  for (std::uint32_t at = start; at < text.size() && (depth > 0 || text[at] != '\n');) {
    const std::uint32_t begin = at;
    while (at < text.size() && is_name_character(text[at])) ++at;
    if (at == begin) {
      if (std::string_view("([{").find(text[at]) != std::string_view::npos) ++depth;
      if (std::string_view(")]}").find(text[at]) != std::string_view::npos) --depth;
      ++at;
      continue;
    }
    const std::string_view rest =
        text.substr(std::min(text.find_first_not_of(' ', at), text.size()));
    const bool is_given =
        rest.starts_with(':') || (rest.starts_with('=') && !rest.starts_with("=="));
    if (depth > 0 && is_given && (!best || depth < best_depth) &&
        flat_case(text.substr(begin, at - begin)) == wanted) {
      best = {&source, begin, at};
      best_depth = depth;
    }
  }
  return best;
}

}  // namespace

std::uint32_t line_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

bool ProgramSources::is_own(const std::string& path) {
  const auto [entry, is_new] = own_.try_emplace(path);
  if (is_new) {
    entry->second = file_kind(path) == FileKind::regular &&
                    !is_installed_package(relative_path(root_, path)) && !is_in_sdk(path);
  }
  return entry->second;
}

SourceLine ProgramSources::choose(const std::vector<SourceLine>& stack) {
  SourceLine outside;
  for (const SourceLine& frame : stack) {
    const std::string path = resolve_path(root_, frame.file);
    if (frame.line == 0 || !is_own(path)) continue;
    if (is_within(root_, path)) return {relative_path(root_, path), frame.line};
    if (outside.file.empty()) outside = {relative_path(root_, path), frame.line};
  }
  return outside;
}

SourceLine ProgramSources::blamed_in(std::string_view output) {
  std::vector<SourceLine> mentioned;
  for (const std::string_view line : split(output, '\n')) add_mentioned_lines(line, mentioned);
  return choose(mentioned);
}

Range ProgramSources::range_of(const SourceLine& place, std::string_view argument) {
  if (place.file.empty() || place.line == 0) return {};
  const auto [entry, is_new] = files_.try_emplace(place.file);
  const std::string path = resolve_path(root_, place.file);
  if (is_new && file_kind(path) == FileKind::regular) {
    Diagnostics ignored;  // The caller has a place to fall back on.
    entry->second = read_source(path, place.file, ignored);
  }
  const SourceFile* source = entry->second.get();
  if (source == nullptr) return {};
  const auto size = static_cast<std::uint32_t>(source->text().size());
  if (place.line > source->position(size).line) return {};
  const std::string_view line = trim(source->line_text(place.line));
  if (line.empty()) return {};
  const auto begin = static_cast<std::uint32_t>(line.data() - source->text().data());
  const Range named = argument.empty() ? Range{} : argument_range(*source, begin, argument);
  return named ? named : Range{source, begin, begin + static_cast<std::uint32_t>(line.size())};
}

}  // namespace loam::codegen
