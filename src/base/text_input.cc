#include "base/text_input.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "base/file.h"
#include "base/limits.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace loam {
namespace {

Expected<std::string> from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) return Failure{"it is UTF-16, but ends in the middle of a character"};
  const auto unit_at = [&](std::size_t at) -> char32_t {
    if (at >= bytes.size()) return 0;
    const auto high = static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)]);
    return high << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = unit_at(0) == 0xFEFF ? 2 : 0; at < bytes.size(); at += 2) {
    char32_t c = unit_at(at);
    if (c >= 0xD800 && c <= 0xDFFF) {
      at += 2;
      const char32_t low = unit_at(at);
      if (c > 0xDBFF || low < 0xDC00 || low > 0xDFFF) {
        return Failure{"it is UTF-16, but holds half of a surrogate pair"};
      }
      c = 0x10000 + ((c - 0xD800) << 10) + (low - 0xDC00);
    }
    append_code_point(text, c);
  }
  return text;
}

/// Undoes what the first bytes announce. The result may still not be UTF-8.
Expected<std::string> undo_announced_encoding(std::string bytes) {
  using std::string_view_literals::operator""sv;
  const std::string_view start = std::string_view(bytes).substr(0, 4);
  if (start.starts_with("\xEF\xBB\xBF")) return std::move(bytes.erase(0, 3));
  if (start == "\xFF\xFE\0\0"sv || start == "\0\0\xFE\xFF"sv) return Failure{"it is UTF-32"};
  if (start.starts_with("\xFF\xFE")) return from_utf16(bytes, false);
  if (start.starts_with("\xFE\xFF")) return from_utf16(bytes, true);
  // With no mark, the zero bytes of the first characters show a wide encoding.
  const auto zeros = std::count(start.begin(), start.end(), '\0');
  if (start.size() == 4 && zeros == 3) return Failure{"it looks like UTF-32"};
  if (start.size() == 4 && zeros == 2 && (start[0] == '\0') == (start[2] == '\0')) {
    return from_utf16(bytes, start[0] == '\0');
  }
  return bytes;
}

/// The word that ends the heredoc which this line opens, or nothing.
std::string_view heredoc_marker(std::string_view line) {
  const std::size_t opener = line.rfind("<<");
  if (opener == std::string_view::npos) return {};
  const std::string_view word =
      trim(line.substr(opener + (line.find("<<-", opener) == opener ? 3 : 2)));
  return is_identifier(word) ? word : std::string_view();
}

/// Whether a byte is surely in a line comment: a string around it would have to end on its line.
bool is_in_line_comment(std::string_view line, std::size_t at) {
  const std::size_t comment = std::min(line.find('#'), line.find("//"));
  return comment < at && (trim(line.substr(0, comment)).empty() ||
                          line.find_first_of("\"{", at) == std::string_view::npos);
}

/// The offset of the first byte that is not UTF-8 and could reach a value, or the text's size.
/// OpenTofu lets comments hold any bytes, and older files rely on that.
std::size_t find_foreign_byte(std::string_view text) {
  if (is_valid_utf8(text)) return text.size();
  std::vector<std::string_view> heredocs;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t valid = valid_utf8_length(line);
    if (valid != line.size() && (!heredocs.empty() || !is_in_line_comment(line, valid))) {
      return static_cast<std::size_t>(line.data() - text.data()) + valid;
    }
    if (!heredocs.empty() && trim(line) == heredocs.back()) heredocs.pop_back();
    if (const auto marker = heredoc_marker(line); !marker.empty()) heredocs.push_back(marker);
  }
  return text.size();
}

std::string describe_foreign_byte(std::string_view text, std::size_t at) {
  return fmt::format(
      "the byte 0x{:02X} on line {} is not UTF-8, so it was probably saved as Windows-1252 or "
      "Latin-1",
      static_cast<unsigned char>(text[at]), std::count(text.begin(), text.begin() + at, '\n') + 1);
}

Diagnostic& report_encoding(std::string_view name, std::string_view cause,
                            Diagnostics& diagnostics) {
  return diagnostics.error("invalid-encoding"_code, "Invalid character encoding")
      .because(fmt::format("{} cannot be read as text: {}.", name, cause))
      .fix("Save the file again with the UTF-8 encoding.");
}

}  // namespace

Expected<std::string> decode_text(std::string bytes) {
  auto text = undo_announced_encoding(std::move(bytes));
  if (!text) return text;
  const std::size_t valid = valid_utf8_length(*text);
  if (valid != text->size()) return Failure{describe_foreign_byte(*text, valid)};
  return text;
}

SourcePtr decode_source(std::string name, std::string bytes, Diagnostics& diagnostics) {
  if (bytes.size() > limits::source_bytes) {
    diagnostics.error("file-too-large"_code, "File too large")
        .because(fmt::format("{} is over the limit of {} MiB.", name, limits::source_bytes >> 20))
        .fix("Split it into several files.");
    return nullptr;
  }
  auto text = undo_announced_encoding(std::move(bytes));
  if (!text) {
    report_encoding(name, text.error().message, diagnostics);
    return nullptr;
  }
  const auto at = static_cast<std::uint32_t>(find_foreign_byte(*text));
  const auto source = std::make_shared<SourceFile>(std::move(name), *std::move(text));
  if (at == source->text().size()) return source;

  // The line is shown with each stray byte as a question mark.
  std::string shown(source->text());
  for (std::size_t i = 0; (i += valid_utf8_length(source->text().substr(i))) < shown.size(); ++i) {
    shown[i] = '?';
  }
  const auto printable = std::make_shared<SourceFile>(source->name(), std::move(shown));
  report_encoding(source->name(), describe_foreign_byte(source->text(), at), diagnostics)
      .at({printable.get(), at, at + 1});
  return nullptr;
}

SourcePtr read_source(const std::string& path, std::string name, Diagnostics& diagnostics) {
  std::string bytes;
  try {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw_io_error("open", name);
    bytes = read_all(file.get(), name, limits::source_bytes + 1);
  } catch (const std::system_error& error) {
    diagnostics.error("unreadable-file"_code, "Failed to read file")
        .because(fmt::format("{} cannot be read: {}.", name, error.code().message()))
        .fix("Check the path and the file's permissions.");
    return nullptr;
  }
  return decode_source(std::move(name), std::move(bytes), diagnostics);
}

}  // namespace loam
