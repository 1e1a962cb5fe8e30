#include "render/diagnostics.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "hcl/parse.h"
#include "render/text.h"

namespace loam::render {
namespace {

/// The whole lines around a diagnostic's range.
struct Snippet {
  std::string_view code;
  std::uint32_t first_line = 1;
  std::size_t highlight_begin = 0;  // In `code`.
  std::size_t highlight_end = 0;
};

Snippet snippet_of(const Diagnostic& diagnostic) {
  const Range& range = diagnostic.range;
  const SourceFile& file = *range.file;
  const Range& wider = diagnostic.context.file == range.file ? diagnostic.context : range;
  const std::uint32_t begin = std::min(range.begin, wider.begin);
  const std::uint32_t end = std::max({range.end, wider.end, range.begin + 1});
  const std::uint32_t first = file.position(begin).line;
  const std::uint32_t last = file.position(end - 1).line;
  const std::size_t start = file.line_start(first);
  const std::string_view code =
      file.text().substr(start, file.line_start(last) + file.line_text(last).size() - start);
  return {code, first, std::min(range.begin - start, code.size()),
          std::min(std::max(range.end, range.begin) - start, code.size())};
}

/// Keeps the start or the end of a piece of a line, which in generated files can be megabytes long.
std::string clipped(std::string_view text, bool keep_end) {
  constexpr std::size_t longest = 240;
  if (text.size() <= longest) return printable(text);
  std::size_t cut = keep_end ? text.size() - longest : longest;
  while (cut > 0 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80) --cut;
  return keep_end ? "…" + printable(text.substr(cut)) : printable(text.substr(0, cut)) + "…";
}

void append_source(std::string& out, const Snippet& snippet, bool color) {
  std::uint32_t number = snippet.first_line;
  for (std::string_view line : split(snippet.code, '\n')) {
    const auto start = static_cast<std::size_t>(line.data() - snippet.code.data());
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::size_t begin =
        std::clamp(snippet.highlight_begin, start, start + line.size()) - start;
    const std::size_t end = std::clamp(snippet.highlight_end, start, start + line.size()) - start;
    out += fmt::format("{:4}: {}", number++, clipped(line.substr(0, begin), true));
    if (end > begin) {
      out += styled(color, "[underline]{}", clipped(line.substr(begin, end - begin), false));
    }
    out += clipped(line.substr(end), false) + "\n";
  }
}

void append_place(std::string& out, const Diagnostic& diagnostic, bool color) {
  const Range& range = diagnostic.range;
  if (!diagnostic.address.empty())
    out += fmt::format("  with {},\n", printable_line(diagnostic.address));
  if (range && range.file->name().empty()) {
    out += "  in the argument:\n";
    append_source(out, snippet_of(diagnostic), color);
  } else if (range) {
    const std::string block = hcl::enclosing_block(*range.file, range.begin);
    out += fmt::format("  on {} line {}{}{}:\n", printable_line(range.file->name()),
                       range.file->position(range.begin).line, block.empty() ? "" : ", in ",
                       printable_line(block));
    append_source(out, snippet_of(diagnostic), color);
  }
  if (!diagnostic.values.empty()) out += colorize("    [dark_gray]├────────────────", color) + "\n";
  for (const InvolvedValue& value : diagnostic.values) {
    out += styled(color, "    [dark_gray]│[reset] [bold]{}[reset] {}", value.traversal,
                  value.statement);
    out += '\n';
  }
  if (range || !diagnostic.address.empty() || !diagnostic.values.empty()) out += '\n';
}

/// The cause, the trace and the fix, as paragraphs.
std::string explanation(const Diagnostic& diagnostic) {
  std::vector<std::string> paragraphs;
  if (!diagnostic.detail.empty()) paragraphs.push_back(diagnostic.detail);
  if (!diagnostic.trace.empty()) paragraphs.push_back("  " + join(diagnostic.trace, "\n  "));
  if (!diagnostic.remedy.empty()) paragraphs.push_back("Fix: " + diagnostic.remedy);
  return join(paragraphs, "\n\n");
}

std::string boxed(std::string_view text, bool is_error) {
  const std::string tag = is_error ? "[red]" : "[yellow]";
  const std::string side = colorize(tag + "│[reset] ", true);
  std::string out = colorize(tag + "╷[reset]", true) + "\n";
  for (const std::string_view line : split(text, '\n')) out += fmt::format("{}{}\n", side, line);
  return out + colorize(tag + "╵[reset]", true) + "\n";
}

/// A diagnostic and the number of others like it.
struct Folded {
  const Diagnostic* first;
  std::size_t more = 0;
};

std::vector<Folded> fold(const Diagnostics& diagnostics, const Options& options) {
  std::vector<Folded> folded;
  std::map<std::pair<Severity, std::string_view>, std::size_t> seen;
  for (const Diagnostic& each : diagnostics) {
    // Each failed check has its author's own message, which a count would lose.
    const bool foldable =
        each.range && !each.summary.starts_with("Check block assertion") &&
        (each.is_error() ? options.consolidate_errors : options.consolidate_warnings);
    if (foldable) {
      const auto [entry, is_new] = seen.try_emplace({each.severity, each.summary}, folded.size());
      if (!is_new) {
        ++folded[entry->second].more;
        continue;
      }
    }
    folded.push_back({&each});
  }
  return folded;
}

std::string_view severity_name(const Diagnostic& diagnostic) {
  return diagnostic.is_error() ? "error" : "warning";
}

std::string folded_text(const Folded& folded, const Options& options) {
  const Diagnostic& diagnostic = *folded.first;
  std::string out = colorize(
      diagnostic.is_error() ? "[bold][red]Error: [reset]" : "[bold][yellow]Warning: [reset]",
      options.color);
  out += styled(options.color, "[bold]{}", printable(diagnostic.summary)) + "\n\n";
  append_place(out, diagnostic, options.color);
  if (const std::string prose = explanation(diagnostic); !prose.empty()) {
    out += wrap(printable(prose), options.width - (options.color ? 2 : 0)) + "\n\n";
  }
  if (folded.more == 1) {
    out += fmt::format("(and one more similar {} elsewhere)\n\n", severity_name(diagnostic));
  } else if (folded.more > 1) {
    out += fmt::format("(and {} more similar {}s elsewhere)\n\n", folded.more,
                       severity_name(diagnostic));
  }
  out += styled(options.color, "[dark_gray]Code: {}", diagnostic.code);
  return options.color ? boxed(out, diagnostic.is_error()) : "\n" + out + "\n";
}

std::string compact_warnings(const std::vector<Folded>& warnings, const Options& options) {
  std::string out = "\n" + colorize("[bold][yellow]Warnings:", options.color) + "\n\n";
  for (const auto& [warning, more] : warnings) {
    out += fmt::format("- {}\n", printable(warning->summary));
    if (const Range& range = warning->range) {
      out += fmt::format("  on {} line {}", printable_line(range.file->name()),
                         range.file->position(range.begin).line);
      out += more == 0 ? "\n" : fmt::format(" (and {} more)\n", more);
    }
  }
  return out + "\nLeave out -compact-warnings to see them in full.\n";
}

void write_position(JsonWriter& out, const SourceFile& file, std::uint32_t offset) {
  const Position position = file.position(offset);
  out.begin_object().key("line").integer(position.line).key("column").integer(position.column);
  out.key("byte").integer(offset).end_object();
}

void write_snippet(JsonWriter& out, const Diagnostic& diagnostic) {
  const Snippet snippet = snippet_of(diagnostic);
  const std::string block = hcl::enclosing_block(*diagnostic.range.file, diagnostic.range.begin);
  out.begin_object().key("context");
  block.empty() ? out.null() : out.string(block);
  out.key("code").string(snippet.code).key("start_line").integer(snippet.first_line);
  out.key("highlight_start_offset").integer(static_cast<std::int64_t>(snippet.highlight_begin));
  out.key("highlight_end_offset").integer(static_cast<std::int64_t>(snippet.highlight_end));
  out.key("values").begin_array();
  for (const InvolvedValue& value : diagnostic.values) {
    out.begin_object().key("traversal").string(value.traversal);
    out.key("statement").string(value.statement).end_object();
  }
  out.end_array().end_object();
}

}  // namespace

std::string diagnostic_text(const Diagnostic& diagnostic, const Options& options) {
  return folded_text({&diagnostic}, options);
}

void print_diagnostics(Diagnostics diagnostics, const Options& options, const Streams& streams) {
  if (diagnostics.empty()) return;
  diagnostics.sort();
  const std::vector<Folded> folded = fold(diagnostics, options);
  if (options.compact_warnings && !diagnostics.has_errors()) {
    streams.out(compact_warnings(folded, options));
    return;
  }
  for (const Folded& each : folded) {
    (each.first->is_error() ? streams.err : streams.out)(folded_text(each, options));
  }
}

void write_diagnostic(JsonWriter& out, const Diagnostic& diagnostic) {
  out.begin_object().key("severity").string(severity_name(diagnostic));
  out.key("summary").string(diagnostic.summary).key("detail").string(explanation(diagnostic));
  out.key("code").string(diagnostic.code);
  if (!diagnostic.address.empty()) out.key("address").string(diagnostic.address);
  if (const Range& range = diagnostic.range) {
    out.key("range").begin_object().key("filename").string(range.file->name());
    write_position(out.key("start"), *range.file, range.begin);
    write_position(out.key("end"), *range.file, range.end);
    out.end_object();
    write_snippet(out.key("snippet"), diagnostic);
  }
  out.end_object();
}

std::string validation_json(const Diagnostics& diagnostics) {
  const auto errors = static_cast<std::int64_t>(diagnostics.error_count());
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object().key("format_version").string("1.0").key("valid").boolean(errors == 0);
  out.key("error_count").integer(errors);
  out.key("warning_count").integer(static_cast<std::int64_t>(diagnostics.size()) - errors);
  out.key("diagnostics").begin_array();
  for (const Diagnostic& diagnostic : diagnostics) write_diagnostic(out, diagnostic);
  out.end_array().end_object();
  return out.take() + "\n";
}

}  // namespace loam::render
