#include <fmt/core.h>

#include "base/unicode.h"
#include "hcl/native/scanner.h"
#include "hcl/tree.h"

namespace loam::hcl {
namespace {

/// How often each slip was seen. One that comes in pairs or in every line is reported sparingly.
struct SlipCounts {
  int bitwise = 0;
  int backticks = 0;
  int apostrophes = 0;
  int semicolons = 0;
  int hiding_comments = 0;
};

bool opens_early_pair(int& seen) {
  const int before = seen++;
  return before == 0 || before == 2;
}

void report_character(char32_t character, const Range& range, SlipCounts& seen,
                      Diagnostics& diagnostics) {
  const auto invalid = [&](std::string cause, std::string remedy) {
    diagnostics.error("invalid-character"_code, "Invalid character")
        .at(range)
        .because(std::move(cause))
        .fix(std::move(remedy));
  };
  switch (character) {
    case '&':
    case '|':
    case '^':
    case '~':
      if (seen.bitwise++ >= 4) return;
      diagnostics.error("unsupported-operator"_code, "Unsupported operator")
          .at(range)
          .because("The language has no bitwise operators.")
          .fix("For logic, write &&, || or !. For a power, call pow.");
      return;
    case '`':
      if (!opens_early_pair(seen.backticks)) return;
      return invalid("Backticks do not make a string.", "Use double quotes, or a <<EOT heredoc.");
    case '\'':
      if (!opens_early_pair(seen.apostrophes)) return;
      return invalid("Single quotes do not make a string.", "Use double quotes.");
    case ';':
      if (seen.semicolons++ != 0) return;
      return invalid("Semicolons separate nothing in this language.",
                     "Put each argument on its own line, and commas between items.");
    default:
      if (std::string cause = explain_lookalike(character); !cause.empty()) {
        return invalid(std::move(cause), character == '\r'
                                             ? "Save the file with LF or CRLF line ends."
                                             : "Type it again in a plain text editor.");
      }
      return invalid(fmt::format("The character U+{:04X} has no meaning here.",
                                 static_cast<std::uint32_t>(character)),
                     "Remove it, or put it inside a quoted string.");
  }
}

/// Only a line feed ends a comment, so in a file with CR line ends one swallows all that follows.
bool hides_lines(std::string_view comment) {
  const std::size_t end = comment.find('\r');
  return end != std::string_view::npos && !comment.starts_with("/*") &&
         comment.find_first_not_of(" \t\r\n", end) != std::string_view::npos;
}

/// Shows no source: the line may be the whole file, with its secrets.
void warn_of_hidden_lines(const Range& comment, Diagnostics& diagnostics) {
  diagnostics.warning("comment-hides-lines"_code, "A comment hides the lines after it")
      .because(fmt::format("The comment at {} holds a carriage return with no line feed after it. "
                           "That ends no line, so the text that follows is not read.",
                           comment.place()))
      .fix("Save the file with LF or CRLF line ends.");
}

}  // namespace

std::string explain_lookalike(char32_t code_point) {
  const auto is = [&](std::string_view what, std::string_view wanted) {
    return fmt::format("This is {} (U+{:04X}), often pasted from a web page or document. Only {}.",
                       what, static_cast<std::uint32_t>(code_point), wanted);
  };
  if ((code_point >= 0x2018 && code_point <= 0x201F) || code_point == 0xAB || code_point == 0xBB) {
    return is("a curly or \"smart\" quote", "straight double quotes make a string");
  }
  if (code_point >= 0x2010 && code_point <= 0x2015) {
    return is("a typographic dash", "a plain hyphen is a minus sign");
  }
  constexpr std::string_view blanks = "plain spaces and tabs may separate code";
  if (code_point == 0xA0 || code_point == 0x202F) return is("a non-breaking space", blanks);
  if (code_point == 0xFEFF) return "This is a byte order mark (U+FEFF) in the middle of the file.";
  if (code_point == '\r') return "This is a carriage return with no line feed after it.";
  if ((code_point >= 0x200B && code_point <= 0x200F) || code_point == 0x2060 ||
      (code_point > 0x7F && is_space(code_point))) {
    return is("an invisible character or unusual space", blanks);
  }
  return {};
}

void blame_conflict_marker(Diagnostic& diagnostic) {
  if (!diagnostic.range) return;
  const SourceFile& file = *diagnostic.range.file;
  const std::string_view line = file.line_text(file.position(diagnostic.range.begin).line);
  for (const std::string_view marker : {"<<<<<<<", "=======", "|||||||", ">>>>>>>"}) {
    if (!line.starts_with(marker)) continue;
    diagnostic.because("This line is a merge conflict marker, left by version control.")
        .fix("Keep the right side of the conflict and delete the marker lines.");
  }
}

void report_invalid_tokens(const Input& input, const std::vector<Token>& tokens,
                           Diagnostics& diagnostics) {
  SlipCounts seen;
  const std::size_t most = diagnostics.size() + error_limit;
  for (const Token& token : tokens) {
    if (token.kind == TokenKind::invalid) {
      std::size_t offset = token.begin;
      report_character(next_code_point(input.text, offset), input.range(token), seen, diagnostics);
    } else if (token.kind == TokenKind::quoted_newline) {
      diagnostics.error("multi-line-string"_code, "Invalid multi-line string")
          .at(input.range(token))
          .because("A quoted string must end on the line where it starts.")
          .fix("Add the closing quote. For several lines, write \\n or use a <<EOT heredoc.");
    } else if ((token.kind == TokenKind::comment || token.kind == TokenKind::line_comment) &&
               hides_lines(token.in(input.text))) {
      if (seen.hiding_comments++ == 0) warn_of_hidden_lines(input.range(token), diagnostics);
    } else {
      continue;
    }
    if (diagnostics.size() >= most) return;
  }
}

}  // namespace loam::hcl
