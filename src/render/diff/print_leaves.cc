#include "base/strings.h"
#include "render/diff/printer.h"
#include "render/text.h"

namespace loam::render {
namespace {

std::optional<Value> embedded_json(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return std::nullopt;
  const auto document = JsonDocument::parse(text);
  if (!document) return std::nullopt;
  return value_as_written(document->root());
}

/// Says how the line ends differ, if nothing else does: a terminal would show two equal texts.
std::string line_end_note(std::string_view before, std::string_view after) {
  const std::string plain = replace_all(before, "\r\n", "\n");
  if (before == after || plain != replace_all(after, "\r\n", "\n")) return {};
  const auto style = [&](std::string_view text) {
    if (text == plain) return "LF";
    return text == replace_all(plain, "\n", "\r\n") ? "CRLF" : "mixed";
  };
  return fmt::format(" # only line ends change: {} -> {}", style(before), style(after));
}

/// Says how the white space around two texts differs, if nothing else does: a heredoc omits it.
std::string margin_note(std::string_view before, std::string_view after) {
  const std::string_view text = trim(before);
  if (before == after || text != trim(after)) return {};
  const auto start = [&](std::string_view whole) { return whole.substr(0, whole.find(text)); };
  const auto end = [&](std::string_view whole) {
    return whole.substr(whole.find(text) + text.size());
  };
  std::string note = " # only white space changes:";
  if (start(before) != start(after))
    note += fmt::format(" {} -> {} at the start", quote(start(before)), quote(start(after)));
  if (start(before) != start(after) && end(before) != end(after)) note += ',';
  if (end(before) != end(after))
    note += fmt::format(" {} -> {} at the end", quote(end(before)), quote(end(after)));
  return note;
}

}  // namespace

/// One side of a string.
struct DiffPrinter::Text {
  explicit Text(const Value& value)
      : whole(value.as_string()),
        is_null(value.is_null()),
        json(embedded_json(whole)),
        multiline(!json && is_multiline(whole)) {}

  [[nodiscard]] std::vector<std::string_view> lines() const {
    return split(is_null ? "null" : multiline ? trim(whole) : whole, '\n');
  }

  std::string_view whole;
  bool is_null;
  std::optional<Value> json;
  bool multiline;
};

void DiffPrinter::print_leaf(const Diff& diff, const Manner& manner) {
  const auto needs_layout = [](const Value& value) {
    return is_multiline(value.as_string()) || embedded_json(value.as_string());
  };
  if (diff.is_text && (needs_layout(diff.before) || needs_layout(diff.after))) {
    return print_text(diff, manner);
  }
  if (diff.edit != Edit::add) print_primitive(diff.before);
  if (diff.edit == Edit::change) out_ += arrow_;
  if (diff.edit == Edit::add || diff.edit == Edit::change) print_primitive(diff.after);
  if (!diff.is_text || !diff.before.is_null()) note_removal(diff, manner);
  note_replacement(diff.forces_replacement, manner);
}

void DiffPrinter::print_primitive(const Value& value) {
  if (!value.is_present()) {
    out_ += colorize("[dark_gray]null[reset]", color_);
  } else if (const std::string_view digits = written_number(value); !digits.empty()) {
    out_ += digits;
  } else if (value.is(TypeKind::string)) {
    out_ += quote(value.as_string());
  } else if (value.is(TypeKind::number)) {
    out_ += value.as_number().text();
  } else {
    out_ += value.is_true() ? "true" : "false";
  }
}

void DiffPrinter::print_text(const Diff& diff, const Manner& manner) {
  const Text before(diff.before);
  const Text after(diff.after);
  if (!before.json && !after.json) return print_heredoc(diff, before, after, manner);
  if (diff.edit != Edit::change || (before.json && after.json)) {
    return print_json(diff, before, after, manner);
  }
  print_arrow({.edit = Edit::remove, .is_text = true, .before = diff.before},
              {.edit = Edit::add, .is_text = true, .after = diff.after}, manner);
}

void DiffPrinter::print_heredoc(const Diff& diff, const Text& before, const Text& after,
                                const Manner& manner) {
  const std::string note = line_end_note(before.whole, after.whole);
  out_ += "<<-EOT" + note;
  if (note.empty() && diff.edit == Edit::change) out_ += margin_note(before.whole, after.whole);
  note_replacement(diff.forces_replacement, manner);
  out_ += '\n';
  const Manner inner = manner.deeper();
  const auto print_line = [&](Edit edit, std::string_view line) {
    begin_line(edit, inner);
    out_ += note.empty() && line.ends_with('\r')
                ? printable_line(line.substr(0, line.size() - 1)) + '\r'
                : printable_line(line);
    out_ += '\n';
  };
  const std::vector<std::string_view> old_lines = before.lines();
  const std::vector<std::string_view> new_lines = after.lines();
  if (diff.edit == Edit::change) {
    const auto unrelated = [](std::size_t /*x*/, std::size_t /*y*/) { return false; };
    for (const auto [x, y] : align(number_lines(old_lines, new_lines), unrelated)) {
      if (x == Match::none) {
        print_line(Edit::add, new_lines[y]);
      } else {
        print_line(y == Match::none ? Edit::remove : Edit::none, old_lines[x]);
      }
    }
  } else {
    for (const auto line : diff.edit == Edit::add ? new_lines : old_lines) {
      print_line(Edit::none, line);
    }
  }
  begin_line(Edit::none, manner);
  out_ += "EOT";
  note_removal(diff, manner);
}

void DiffPrinter::print_json(const Diff& diff, const Text& before, const Text& after,
                             const Manner& manner) {
  const Diff content =
      diff_untyped(Sides::of(before.json.value_or(Value()), after.json.value_or(Value())));
  const bool only_spacing = diff.edit == Edit::change && content.edit == Edit::none;
  Manner inner = manner.deeper();
  inner.null_suffix = false;
  inner.show_unchanged = manner.show_unchanged || only_spacing;
  std::string_view spacing_note;
  if (only_spacing) {
    spacing_note = diff.forces_replacement ? " # whitespace changes force replacement"
                                           : " # whitespace changes";
  }

  const auto is_flat = [](const Diff& part) { return part.children.empty(); };
  const bool one_line = content.shape == Diff::Shape::retyped
                            ? is_flat(content.children[0]) && is_flat(content.children[1])
                            : is_flat(content);
  out_ += "jsonencode(";
  if (one_line) {
    print(content, inner);
    out_ += ')';
    out_ += spacing_note;
  } else {
    out_ += spacing_note;
    out_ += '\n';
    begin_line(diff.edit == Edit::change && !only_spacing ? Edit::change : Edit::none, inner);
    print(content, inner);
  }
  if (!only_spacing) note_replacement(diff.forces_replacement, manner);
  if (one_line) return;
  out_ += '\n';
  close(')', diff, manner);
}

}  // namespace loam::render
