#include "upgrade/diff/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "base/json.h"
#include "base/strings.h"
#include "render/markdown_code.h"
#include "render/text.h"

namespace loam::upgrade {
namespace {

struct Wording {
  std::string_view key;  // In JSON.
  std::string_view words;
};

// In the order of the enumerations.
constexpr std::array<Wording, 10> change_wordings{{{"removed", "removed"},
                                                   {"renamed", "renamed"},
                                                   {"retyped", "retyped"},
                                                   {"required", "newly required"},
                                                   {"read_only", "now read-only"},
                                                   {"limited", "more limited"},
                                                   {"sensitive", "now sensitive"},
                                                   {"deprecated", "deprecated"},
                                                   {"redeclared", "redeclared"},
                                                   {"added", "added"}}};
constexpr std::array<Wording, 5> subject_wordings{{{"provider", "setting"},
                                                   {"resource", "resource"},
                                                   {"data_source", "data source"},
                                                   {"ephemeral_resource", "ephemeral resource"},
                                                   {"function", "function"}}};

const Wording& kind_wording(const SchemaChange& change) {
  return change_wordings.at(static_cast<std::size_t>(change.kind));
}
const Wording& subject_wording(const SchemaChange& change) {
  return subject_wordings.at(static_cast<std::size_t>(change.subject));
}

/// Sets off a name that a provider or the user chose.
using Quoter = std::string (*)(std::string_view);

std::string in_code_span(std::string_view text) {
  return render::code_span(render::printable_line(text));
}

std::string change_text(const SchemaChange& change, Quoter quoted) {
  std::string name = change.type;
  for (const SchemaChange::Step& step : change.path) name += (name.empty() ? "" : ".") + step.name;
  const std::string text = fmt::format("{} {}", subject_wording(change).words, quoted(name));
  if (change.kind == SchemaChange::Kind::renamed) {
    return fmt::format("{}, probably to {}", text, quoted(change.after));
  }
  return change.after.empty()
             ? text
             : fmt::format("{}, from {} to {}", text, quoted(change.before), quoted(change.after));
}

std::size_t count_touching(const SchemaDiff& diff) {
  return static_cast<std::size_t>(std::ranges::count_if(
      diff.changes, [](const SchemaChange& change) { return !change.places.empty(); }));
}

std::string tally_text(const SchemaDiff& diff) {
  if (diff.changes.empty()) return "The schema has not changed.\n";
  return fmt::format(
      "{} schema change(s): {} breaking, {} touching this configuration.\n", diff.changes.size(),
      std::ranges::count_if(diff.changes, &SchemaChange::breaks), count_touching(diff));
}

/// The changes that touch the configuration, and then the others.
std::string sections_text(const SchemaDiff& diff, std::size_t others, std::string_view heading,
                          const std::function<std::string(const SchemaChange&)>& entry) {
  std::string touching;
  std::string rest;
  std::size_t count = 0;
  for (const SchemaChange& change : diff.changes) {
    if (!change.places.empty()) {
      touching += entry(change);
    } else if (++count <= others) {
      rest += entry(change);
    }
  }
  const auto section = [&](std::string_view title, const std::string& entries) {
    return entries.empty() ? "" : replace_all(heading, "TITLE", title) + entries;
  };
  std::string text = section("In this configuration", touching) +
                     section(touching.empty() ? "Changes" : "Elsewhere", rest);
  if (count > others) {
    text += fmt::format("\nFor {} more, run: loam providers diff {} {} {}\n", count - others,
                        diff.provider.short_text(), diff.from.text(), diff.to.text());
  }
  return text;
}

void write_change(JsonWriter& out, const SchemaChange& change) {
  out.begin_object().key("kind").string(kind_wording(change).key);
  out.key("breaking").boolean(change.breaks()).key("subject").string(subject_wording(change).key);
  if (!change.type.empty()) out.key("name").string(change.type);
  out.key("path").begin_array();
  for (const SchemaChange::Step& step : change.path) out.string(step.name);
  out.end_array();
  if (!change.after.empty()) out.key("from").string(change.before).key("to").string(change.after);
  out.key("places").begin_array();
  for (const auto& [file, line, text] : change.places) {
    out.begin_object().key("file").string(file).key("line").integer(line);
    out.key("text").string(text).end_object();
  }
  out.end_array().end_object();
}

}  // namespace

std::string diff_text(const SchemaDiff& diff, std::size_t others) {
  const auto entry = [](const SchemaChange& change) {
    std::string text = fmt::format("  {:<15} {}\n", kind_wording(change).words,
                                   change_text(change, render::printable_line));
    for (const auto& [file, line, what] : change.places) {
      text += fmt::format("{:20}{}:{}: {}\n", "", render::printable_line(file), line, what);
    }
    return text;
  };
  return fmt::format("{} {} -> {}\n{}{}", diff.provider.short_text(), diff.from.text(),
                     diff.to.text(), tally_text(diff),
                     sections_text(diff, others, "\nTITLE:\n", entry));
}

std::string diff_markdown(const SchemaDiff& diff, std::size_t others) {
  const auto entry = [](const SchemaChange& change) {
    std::string text = fmt::format("- {0}{1}{0}: {2}\n", change.breaks() ? "**" : "",
                                   kind_wording(change).words, change_text(change, in_code_span));
    for (const auto& [file, line, what] : change.places) {
      text += fmt::format("  - {}\n", in_code_span(fmt::format("{}:{}: {}", file, line, what)));
    }
    return text;
  };
  return fmt::format("### {} {} to {}\n\n{}{}", in_code_span(diff.provider.short_text()),
                     diff.from.text(), diff.to.text(), tally_text(diff),
                     sections_text(diff, others, "\n#### TITLE\n\n", entry));
}

std::string diff_json(const SchemaDiff& diff) {
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object().key("format_version").string("1.0");
  out.key("provider").string(diff.provider.text());
  out.key("from").string(diff.from.text()).key("to").string(diff.to.text());
  out.key("changes").begin_array();
  for (const SchemaChange& change : diff.changes) write_change(out, change);
  return out.end_array().end_object().take() + "\n";
}

}  // namespace loam::upgrade
