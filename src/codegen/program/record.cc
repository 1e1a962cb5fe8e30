#include "codegen/program/record.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace loam::codegen {
namespace {

constexpr std::string_view record_format = "1";

SourceLine declaring_line(const Json& frames, ProgramSources& sources) {
  std::vector<SourceLine> stack;
  for (const Json& frame : frames.children()) {
    if (frame.children().size() != 2) continue;
    stack.push_back(
        {std::string(frame.children()[0].text()), line_number(frame.children()[1].text())});
  }
  return sources.choose(stack);
}

/// Whether a value holds the index, key or item of any `count` or `for_each` but this one.
bool uses_other_repetition(const Json& value, std::string_view own) {
  const bool is_node = value.kind() == JsonKind::object && !value.children().empty();
  if (const Json* number = is_node ? value.find("repetition") : nullptr)
    return number->text() != own;
  return std::ranges::any_of((is_node ? value.children().front() : value).children(),
                             [&](const Json& part) { return uses_other_repetition(part, own); });
}

class RecordReader {
 public:
  RecordReader(Record& record, Diagnostics& diagnostics)
      : record_(record), diagnostics_(diagnostics) {}

  void read(const Json& entry) {
    const SourceLine line = declaring_line(entry["at"], *record_.sources);
    if (const Json* target = entry.find("repeat")) return repeat(*target, entry, line);
    Declaration declaration{
        .type = std::string(entry["block"].text()), .arguments = &entry["arguments"], .line = line};
    for (const Json& label : entry["labels"].children())
      declaration.labels.emplace_back(label.text());
    for (const Json& member : entry["meta"].children()) declaration.meta[member.key()] = &member;
    if (const Json* secret = entry.find("secret")) {
      record_.secrets[join(declaration.labels, ".")] = secret->text();
    }
    const std::string prefix = declaration.type == "resource" ? "" : declaration.type + ".";
    by_address_[prefix + join(declaration.labels, ".")] = record_.declarations.size();
    record_.declarations.push_back(std::move(declaration));
  }

 private:
  /// `count` and `for_each` come after their block, which is declared in their callback.
  void repeat(const Json& target, const Json& entry, const SourceLine& line) {
    std::vector<std::string> words;
    for (const Json& word : target["name"].children()) words.emplace_back(word.text());
    const auto found = by_address_.find(join(words, "."));
    if (found == by_address_.end()) {
      record_.refuse(line, "Only a resource, data source or module can be repeated.", diagnostics_)
          .fix("Declare one in the callback, and return it.");
      return;
    }
    Declaration& declaration = record_.declarations[found->second];
    auto& known = declaration.meta;
    // In the language it would be the block's own `count.index` or `each`, which is another value.
    const auto is_foreign = [&](const Json& value) {
      return uses_other_repetition(value, entry["repetition"].text());
    };
    if (known.contains("count") || known.contains("for_each")) {
      record_.refuse(line, found->first + " is repeated twice.", diagnostics_)
          .fix("Repeat it once, over all the combinations.");
    } else if (std::ranges::any_of(declaration.arguments->children(), is_foreign) ||
               std::ranges::any_of(known,
                                   [&](const auto& meta) { return is_foreign(*meta.second); })) {
      record_
          .refuse(
              declaration.line,
              found->first + " uses the index, key or value of another block's count or for_each.",
              diagnostics_)
          .fix("Repeat it once, over all the combinations.");
    }
    for (const Json& member : entry["meta"].children()) known[member.key()] = &member;
  }

  Record& record_;
  Diagnostics& diagnostics_;
  std::map<std::string, std::size_t> by_address_;
};

}  // namespace

Diagnostic& Record::refuse(const SourceLine& line, std::string cause,
                           Diagnostics& diagnostics) const {
  return diagnostics.error("invalid-declaration"_code, "Invalid declaration")
      .at(sources->range_of(line))
      .because(std::move(cause));
}

Record read_record(std::string_view text, ProgramSources& sources, Diagnostics& diagnostics) {
  Record record{.sources = &sources};
  RecordReader reader(record, diagnostics);
  bool has_format = false;
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty()) continue;
    Expected<JsonDocument> document = JsonDocument::parse(line);
    const Json* format = document ? document->root().find("format") : nullptr;
    if (format != nullptr) has_format = format->text() == record_format;
    if (!document || !has_format) {
      diagnostics.error("unreadable-program-record"_code, "Unreadable declarations")
          .because(document
                       ? fmt::format("The program's SDK does not write format {}.", record_format)
                       : "The program declared text that is not Unicode, or a value that is "
                         "nested too deeply.")
          .fix(document ? "Run \"loam sdk generate\"." : "");
      break;
    }
    if (format == nullptr) reader.read(record.documents.emplace_back(*std::move(document)).root());
  }
  return record;
}

}  // namespace loam::codegen
