#include "functions/glob.h"

#include <fmt/core.h>

#include <optional>
#include <span>
#include <utility>

#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "functions/pattern.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

[[noreturn]] void fail_glob() {
  throw CallError("the pattern has an unpaired bracket, brace or backslash, or an empty []");
}

/// The offsets of the first `{`, of its commas and of its `}`. Empty if there is none.
std::vector<std::size_t> first_alternatives(std::string_view pattern) {
  std::vector<std::size_t> cuts;
  std::size_t depth = 0;
  bool in_class = false;
  for (std::size_t i = 0; i < pattern.size(); i += pattern[i] == '\\' ? 2 : 1) {
    in_class = pattern[i] == '[' || (in_class && pattern[i] != ']');
    if (in_class) continue;
    if (pattern[i] == '}' && depth == 0) fail_glob();
    if (pattern[i] == '{') ++depth;
    if (pattern[i] == (cuts.empty() ? '{' : ',') && depth == 1) cuts.push_back(i);
    if (pattern[i] == '}' && --depth == 0) {
      cuts.push_back(i);
      return cuts;
    }
  }
  if (depth > 0) fail_glob();
  return cuts;
}

std::vector<std::string> expand_alternatives(std::string_view pattern) {
  constexpr std::size_t most_bytes = std::size_t{2} << 20;
  std::vector<std::string> done;
  std::vector<std::string> pending{std::string(pattern)};
  for (std::size_t bytes = 0; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::size_t> cuts = first_alternatives(next);
    if (cuts.empty()) done.push_back(next);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      bytes += next.size();
      if (bytes > most_bytes) throw CallError("the pattern has too many alternatives");
      pending.push_back(next.substr(0, cuts.front()) +
                        next.substr(cuts[i - 1] + 1, cuts[i] - cuts[i - 1] - 1) +
                        next.substr(cuts.back() + 1));
    }
  }
  return done;
}

/// Takes one character, perhaps escaped.
char32_t read_glob_literal(std::string_view& rest) {
  consume(rest, "\\");
  if (rest.empty()) fail_glob();
  std::size_t size = 0;
  const char32_t code_point = next_code_point(rest, size);
  rest.remove_prefix(size);
  return code_point;
}

std::string regex_literal(char32_t code_point) {
  return fmt::format("\\x{{{:x}}}", static_cast<unsigned>(code_point));
}

/// `rest` starts after the `[`. Gives the same as a regular expression.
std::string read_glob_class(std::string_view& rest) {
  // No name holds a slash, which keeps the class valid if all of its ranges are empty.
  std::string regex = consume(rest, "!") || consume(rest, "^") ? "[^/" : "[/";
  if (rest.starts_with(']')) fail_glob();
  while (!consume(rest, "]")) {
    const char32_t low = read_glob_literal(rest);
    const bool is_range = !rest.starts_with("-]") && consume(rest, "-");
    const char32_t high = is_range ? read_glob_literal(rest) : low;
    if (low <= high) regex += regex_literal(low) + "-" + regex_literal(high);
  }
  return regex + "]";
}

/// What stands between two slashes of a pattern.
struct GlobSegment {
  std::string text;
  std::optional<Pattern> wildcard;

  explicit GlobSegment(std::string_view rest) {
    const bool has_wildcard = rest.find_first_of("*?[") != std::string_view::npos;
    text =
        has_wildcard ? std::string(rest) : replace_all(replace_all(rest, "\\{", "{"), "\\}", "}");
    if (!has_wildcard) return;
    std::string regex = "(?s)^";
    while (!rest.empty()) {
      if (consume(rest, "*")) {
        regex += ".*";
      } else if (consume(rest, "?")) {
        regex += '.';
      } else {
        regex +=
            consume(rest, "[") ? read_glob_class(rest) : regex_literal(read_glob_literal(rest));
      }
    }
    auto compiled = Pattern::compile(regex + "$");
    if (!compiled) fail_glob();
    wildcard = *std::move(compiled);
  }

  [[nodiscard]] bool is_any_depth() const { return text == "**"; }
};

std::vector<GlobSegment> glob_segments(std::string_view pattern) {
  std::vector<GlobSegment> segments;
  for (const std::string_view text : split(pattern, '/')) {
    const bool repeats = text == "**" && !segments.empty() && segments.back().is_any_depth();
    if (!text.empty() && !repeats) segments.emplace_back(text);
  }
  if (!segments.empty() && segments.back().is_any_depth()) segments.emplace_back("*");
  return segments;
}

class GlobWalk {
 public:
  std::vector<std::string> files;

  void visit(const std::string& path, FileKind kind, std::span<const GlobSegment> segments) {
    if (segments.empty() && kind == FileKind::regular) add(path);
    if (segments.empty() || kind != FileKind::directory) return;

    const GlobSegment& segment = segments.front();
    if (!segment.wildcard) {
      const std::string next = resolve_path(path, segment.text);
      visit(next, file_kind(next), segments.subspan(1));
      return;
    }
    if (segment.is_any_depth()) visit(path, kind, segments.subspan(1));
    if (!os::is_readable(path)) return;
    for (const DirectoryEntry& entry : list_directory(path)) {
      if (segment.is_any_depth()) {
        if (entry.kind != FileKind::directory) continue;
        if (entry.is_link && ++links_followed_ > most_links) {
          throw CallError("** has followed too many links; do they lead in a circle?");
        }
        visit(resolve_path(path, entry.name), entry.kind, segments);
      } else if (segment.wildcard->matches(entry.name)) {
        visit(resolve_path(path, entry.name), entry.kind, segments.subspan(1));
      }
    }
  }

 private:
  void add(const std::string& path) {
    bytes_ += path.size();
    check_string_size(bytes_);
    files.push_back(path);
  }

  static constexpr std::size_t most_links = 10'000;  // They can make a small tree endless.

  std::size_t links_followed_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<std::string> find_files(const std::string& base, std::string_view pattern) {
  GlobWalk walk;
  for (const std::string& alternative : expand_alternatives(pattern)) {
    walk.visit(alternative.starts_with('/') ? "/" : base, FileKind::directory,
               glob_segments(alternative));
  }
  return std::move(walk.files);
}

}  // namespace loam::functions
