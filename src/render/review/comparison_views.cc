#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "render/comparison.h"
#include "render/diff/printer.h"
#include "render/json/parts.h"
#include "render/text.h"

namespace loam::render {
namespace {

std::string_view deed_words(std::optional<plan::Action> action) {
  if (!action) return "no change";
  switch (*action) {
    case plan::Action::no_op: return "move or import";
    case plan::Action::delete_then_create: return "replace";
    case plan::Action::create_then_delete: return "replace, creating first";
    case plan::Action::destroy: return "destroy";
    default: return action_name(*action);
  }
}

/// On one line. The value holds no secret.
std::string flat_text(const Value& value) {
  if (!value.is_known()) return "(known after apply)";
  if (value.is_null()) return "null";
  if (value.is(TypeKind::string)) return quote(value.as_string());
  if (value.is(TypeKind::number)) return value.as_number().text();
  if (value.is(TypeKind::boolean)) return value.is_true() ? "true" : "false";
  const bool keyed = value.type().is_keyed();
  std::vector<std::string> parts;
  parts.reserve(value.size());
  for (std::size_t i = 0; i < value.size(); ++i) {
    parts.push_back((keyed ? attribute_label(value.key(i)) + " = " : "") +
                    flat_text(value.elements()[i]));
  }
  return keyed ? fmt::format("{{{}}}", join(parts, ", ")) : fmt::format("[{}]", join(parts, ", "));
}

std::string two_sides(std::string_view place, std::string_view first, std::string_view second,
                      bool color) {
  return fmt::format("    {}\n", printable_line(place)) +
         styled(color, "      [red]<[reset] {}", first) + "\n" +
         styled(color, "      [green]>[reset] {}", second) + "\n";
}

std::string difference_text(const Difference& difference, bool color) {
  const std::string title = difference.title.empty() ? "" : difference.title + ": ";
  std::string out = "\n" + styled(color, "  [bold]{}", printable_line(title + difference.subject));
  if (difference.first == difference.second) {
    out += fmt::format(" ({} in both)\n", deed_words(difference.first));
  } else {
    out += "\n" +
           two_sides("action", deed_words(difference.first), deed_words(difference.second), color);
  }
  for (const Discrepancy& each : difference.discrepancies) {
    out +=
        each.sensitive
            ? fmt::format("    {}\n      (sensitive value differs)\n", printable_line(each.place))
            : two_sides(each.place, flat_text(each.first), flat_text(each.second), color);
  }
  return out;
}

void write_side_actions(JsonWriter& out, std::optional<plan::Action> action) {
  if (action) {
    write_actions(out, *action);
  } else {
    out.null();
  }
}

void write_discrepancy(JsonWriter& out, const Discrepancy& discrepancy) {
  out.begin_object().key("place").string(discrepancy.place);
  out.key("sensitive").boolean(discrepancy.sensitive);
  const auto write_side = [&](const std::string& name, const Value& value) {
    write_known(out.key(name), value);
    if (!value.is_wholly_known()) write_unknown_mask(out.key(name + "_unknown"), value);
  };
  if (!discrepancy.sensitive) {
    write_side("first", discrepancy.first);
    write_side("second", discrepancy.second);
  }
  out.end_object();
}

}  // namespace

std::string comparison_text(const Comparison& comparison, std::string_view first,
                            std::string_view second, const Options& options) {
  const bool color = options.color;
  if (comparison.same()) {
    return colorize("[bold][green]The plans make the same changes.", color) + "\n";
  }
  if (comparison.differences.empty()) return "No difference is known.\n";
  std::string out = styled(color, "[red]<[reset] {}", printable_line(first)) + "\n" +
                    styled(color, "[green]>[reset] {}", printable_line(second)) + "\n";
  for (const Difference& difference : comparison.differences) {
    out += difference_text(difference, color);
  }
  return out + "\n" +
         styled(color, "[bold]The plans differ in {}{}.", comparison.complete ? "" : "at least ",
                counted(comparison.differences.size(), "change")) +
         "\n";
}

std::string comparison_json(const Comparison& comparison) {
  JsonWriter out;
  out.begin_object().key("format_version").string("1.0").key("same").boolean(comparison.same());
  out.key("complete").boolean(comparison.complete).key("differences").begin_array();
  for (const Difference& difference : comparison.differences) {
    write_unless_empty(out.begin_object(), "title", difference.title);
    out.key("address").string(difference.subject);
    write_side_actions(out.key("first"), difference.first);
    write_side_actions(out.key("second"), difference.second);
    out.key("values").begin_array();
    for (const Discrepancy& each : difference.discrepancies) write_discrepancy(out, each);
    out.end_array().end_object();
  }
  return out.end_array().end_object().take() + "\n";
}

}  // namespace loam::render
