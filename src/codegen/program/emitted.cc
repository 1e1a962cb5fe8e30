#include "codegen/program/emitted.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <utility>

#include "base/strings.h"
#include "base/unicode.h"
#include "codegen/program/expression.h"

namespace loam::codegen {
namespace {

constexpr std::string_view emitted_notice =
    "Loam wrote this from the program in loam.hcl. Do not edit it.";

struct BlockKind {
  std::string_view type;
  std::size_t labels = 0;
  bool is_list = false;       // Several blocks may have the same labels.
  std::string_view keywords;  // Arguments of these names go into the `_` block.
};

constexpr std::string_view resource_keywords =
    "count for_each provider depends_on lifecycle locals connection provisioner";

/// In the order of the file.
constexpr std::array<BlockKind, 11> block_kinds{
    {{"provider", 1, true, "alias version for_each count depends_on source lifecycle locals"},
     {"variable", 1},
     {"locals", 0, true},
     {"data", 2, false, resource_keywords},
     {"ephemeral", 2, false, resource_keywords},
     {"resource", 2, false, resource_keywords},
     {"module", 1},
     {"import", 0, true},
     {"moved", 0, true},
     {"removed", 0, true},
     {"output", 1}}};

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) != 0;
}

Reading reading_of(std::string_view meta_argument) {
  if (is_among(meta_argument, "alias default description source version")) return Reading::constant;
  return is_among(meta_argument,
                  "depends_on from ignore_changes provider providers replace_triggered_by to type")
             ? Reading::address
             : Reading::templates;
}

bool is_in_lifecycle(std::string_view meta_argument, std::string_view block_type) {
  return block_type != "output" &&
         is_among(meta_argument,
                  "create_before_destroy destroy enabled ignore_changes postcondition "
                  "precondition prevent_destroy replace_triggered_by");
}

struct SortedBlock {
  const BlockKind* kind = nullptr;
  const Declaration* declaration = nullptr;
  std::string distinction;  // From others with the same labels.

  [[nodiscard]] auto identity() const { return std::tie(kind, declaration->labels, distinction); }
};

std::string distinction_of(const Declaration& declaration) {
  if (declaration.type == "locals" && !declaration.arguments->children().empty()) {
    return std::string(declaration.arguments->children().front().key());
  }
  std::vector<std::string> parts;
  for (const std::string_view name : {"alias", "from", "to"}) {
    const auto found = declaration.meta.find(name);
    if (found != declaration.meta.end()) parts.push_back(expression_code(*found->second));
  }
  return join(parts, " ");
}

/// Throws `ValueError`.
SortedBlock classify(const Declaration& declaration) {
  const auto* const kind = std::ranges::find(block_kinds, declaration.type, &BlockKind::type);
  if (kind == block_kinds.end() || kind->labels != declaration.labels.size()) {
    throw ValueError("The SDK wrote a block of an unknown kind.");
  }
  SortedBlock block{kind, &declaration, distinction_of(declaration)};
  std::vector<std::string> names = declaration.labels;
  if (declaration.type == "locals") names.push_back(block.distinction);
  for (const std::string& name : names) {
    if (is_identifier(name)) continue;
    throw ValueError(fmt::format(
        "{} is no valid name: it must start with a letter or underscore, and may go on with those, "
        "digits and dashes.",
        quote(name)));
  }
  return block;
}

void write_meta(JsonWriter& out, const Declaration& declaration, bool in_lifecycle) {
  bool is_open = !in_lifecycle;
  for (const auto& [name, value] : declaration.meta) {
    if (is_in_lifecycle(name, declaration.type) != in_lifecycle) continue;
    if (!std::exchange(is_open, true)) out.key("lifecycle").begin_object();
    write_value(out.key(name), *value, reading_of(name));
  }
  if (in_lifecycle && is_open) out.end_object();
}

void write_body(JsonWriter& out, const SortedBlock& block) {
  const Declaration& declaration = *block.declaration;
  out.begin_object();
  if (!declaration.line.file.empty()) out.key("//").string(declaration.line.text());
  write_meta(out, declaration, false);
  Members plain;
  Members escaped;
  for (const Json* argument : sorted_members(*declaration.arguments)) {
    (is_among(argument->key(), block.kind->keywords) ? escaped : plain).push_back(argument);
  }
  write_members(out, plain, Reading::templates);
  if (!escaped.empty()) {
    write_members(out.key("_").begin_object(), escaped, Reading::templates);
    out.end_object();
  }
  write_meta(out, declaration, true);
  out.end_object();
}

/// Writes the blocks, which agree in their first `depth` keys: the type, then the labels.
/// `current` is left at the one that a `ValueError` is about.
void write_level(JsonWriter& out, std::span<const SortedBlock> blocks, std::size_t depth,
                 const SortedBlock*& current) {
  const auto key_of = [depth](const SortedBlock& block) -> std::string_view {
    return depth == 0 ? block.kind->type : block.declaration->labels[depth - 1];
  };
  while (!blocks.empty()) {
    const SortedBlock& first = blocks.front();
    const auto end =
        std::ranges::find_if(blocks, [&](auto& block) { return key_of(block) != key_of(first); });
    const std::span<const SortedBlock> group(blocks.begin(), end);
    blocks = blocks.subspan(group.size());
    out.key(key_of(first));
    if (depth < first.kind->labels) {
      write_level(out.begin_object(), group, depth + 1, current);
      out.end_object();
      continue;
    }
    if (first.kind->is_list) out.begin_array();
    for (const SortedBlock& block : group) write_body(out, *(current = &block));
    if (first.kind->is_list) out.end_array();
  }
}

std::vector<SortedBlock> sorted_blocks(const Record& record, Diagnostics& diagnostics) {
  std::vector<SortedBlock> blocks;
  for (const Declaration& declaration : record.declarations) {
    try {
      blocks.push_back(classify(declaration));
    } catch (const ValueError& problem) {
      record.refuse(declaration.line, problem.what(), diagnostics);
    }
  }
  std::ranges::stable_sort(blocks, {}, &SortedBlock::identity);
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    if (blocks[i].identity() != blocks[i - 1].identity()) continue;
    const Declaration& again = *blocks[i].declaration;
    const SourceLine& earlier = blocks[i - 1].declaration->line;
    const std::string name = join(again.labels, ".") + " " + blocks[i].distinction;
    diagnostics.error("duplicate-declaration"_code, "Duplicate declaration")
        .at(record.sources->range_of(again.line))
        .because(fmt::format("The program has declared {} {} already{}.", again.type, trim(name),
                             earlier.file.empty() ? "" : ", at " + earlier.text()))
        .fix("Give each its own name. In a loop, put the item's key into the name.");
  }
  return blocks;
}

}  // namespace

std::string emitted_text(const Record& record, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const std::vector<SortedBlock> blocks = sorted_blocks(record, diagnostics);
  if (diagnostics.error_count() != errors) return {};
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object().key("//").string(emitted_notice);
  const SortedBlock* current = nullptr;
  try {
    write_level(out, blocks, 0, current);
  } catch (const ValueError& problem) {
    record.refuse(current->declaration->line, problem.what(), diagnostics);
    return {};
  }
  return out.end_object().take() + "\n";
}

bool is_emitted_text(std::string_view text) {
  return text.substr(0, 2 * emitted_notice.size()).find(emitted_notice) != std::string_view::npos;
}

}  // namespace loam::codegen
