#include "codegen/program/record.h"

#include <fmt/core.h>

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

class RecordReader {
 public:
  RecordReader(Record& record, Diagnostics& diagnostics)
      : record_(record), diagnostics_(diagnostics) {}

  void read(const Json& entry) {
    const SourceLine line = declaring_line(entry["at"], *record_.sources);
    if (const Json* target = entry.find("repeat")) return repeat(*target, entry["meta"], line);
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
  void repeat(const Json& target, const Json& meta, const SourceLine& line) {
    std::vector<std::string> words;
    for (const Json& word : target["name"].children()) words.emplace_back(word.text());
    const auto found = by_address_.find(join(words, "."));
    if (found == by_address_.end()) {
      record_.refuse(line, "Only a resource, data source or module can be repeated.", diagnostics_)
          .fix("Declare one in the callback, and return it.");
      return;
    }
    auto& known = record_.declarations[found->second].meta;
    if (known.contains("count") || known.contains("for_each")) {
      record_.refuse(line, found->first + " is repeated twice.", diagnostics_)
          .fix("Repeat it once, over all the combinations.");
    }
    for (const Json& member : meta.children()) known[member.key()] = &member;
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
