#include <algorithm>
#include <memory>

#include "base/file.h"
#include "codegen/codegen.h"
#include "codegen/program/emitted.h"
#include "hcl/json/json_syntax.h"

namespace loam::codegen {
namespace {

std::string_view pair_name(const hcl::Pair& pair) { return pair.key->constant.as_string(); }

/// The member around `offset`; else the first, for an offset on a label or bracket above a block.
const hcl::Expression* step_towards(const hcl::Expression& node, std::uint32_t offset) {
  const auto is_before = [&](const hcl::Expression* value) { return value->range.end <= offset; };
  if (node.kind == hcl::NodeKind::object) {
    const auto& members = node.as<hcl::ObjectNode>().items;
    const auto found = std::ranges::partition_point(members, is_before, &hcl::Pair::value);
    return found == members.end() ? nullptr : found->value;
  }
  if (node.kind != hcl::NodeKind::tuple) return nullptr;
  const auto& items = node.as<hcl::ListNode>().items;
  const auto found = std::ranges::partition_point(items, is_before);
  return found == items.end() ? nullptr : *found;
}

/// Each block of a file may have a problem, so the last file's tree is kept for the next call.
const hcl::Expression* emitted_tree(const SourceFile& file) {
  struct Parsed {
    SourcePtr source;
    hcl::Arena arena;
    const hcl::Expression* root = nullptr;
  };
  thread_local std::unique_ptr<Parsed> last;
  if (!last || last->source.get() != &file) {
    last = std::make_unique<Parsed>();
    last->source = file.shared_from_this();
    Diagnostics ignored;
    last->root = hcl::parse_json_value(file, last->arena, ignored);
  }
  return last->root;
}

/// The block's argument around `offset`, or an empty string.
std::string_view argument_at(const hcl::Expression& body, std::uint32_t offset) {
  for (const hcl::Pair& member : body.as<hcl::ObjectNode>().items) {
    if (offset < member.key->range.begin || offset >= member.value->range.end) continue;
    const std::string_view name = pair_name(member);
    const bool is_wrapper = name == "lifecycle" || name == "dynamic" || name == "_";
    return is_wrapper && member.value->kind == hcl::NodeKind::object
               ? argument_at(*member.value, offset)
               : name;
  }
  return {};
}

bool is_emitted_source(const SourceFile* file) {
  return file != nullptr && file_name(file->name()) == emitted_file &&
         is_emitted_text(file->text());
}

/// Replaces each `program.tf.json:LINE` in prose.
void reword_places(const std::string& directory, const SourceFile& emitted, std::string& prose) {
  const std::string start = emitted.name() + ":";
  const std::uint32_t lines =
      emitted.position(static_cast<std::uint32_t>(emitted.text().size())).line;
  for (std::size_t at = prose.find(start); at != std::string::npos;
       at = prose.find(start, at + 1)) {
    const std::uint32_t line = line_number(std::string_view(prose).substr(at + start.size()));
    if (line == 0 || line > lines) continue;
    const auto indent = static_cast<std::uint32_t>(emitted.line_text(line).find_first_not_of(' '));
    const std::uint32_t offset = emitted.line_start(line) + indent;
    if (const auto place = program_place(directory, {&emitted, offset, offset})) {
      prose.replace(at, start.size() + std::to_string(line).size(), place->range.place());
    }
  }
}

}  // namespace

std::optional<ProgramPlace> program_place(const std::string& directory, const Range& emitted) {
  if (!is_emitted_source(emitted.file)) return std::nullopt;
  const hcl::Expression* node = emitted_tree(*emitted.file);
  while (node != nullptr && (node = step_towards(*node, emitted.begin)) != nullptr) {
    if (node->kind != hcl::NodeKind::object) continue;
    const std::vector<hcl::Pair>& members = node->as<hcl::ObjectNode>().items;
    if (members.empty() || pair_name(members.front()) != "//") continue;

    const std::string_view comment = members.front().value->constant.as_string();
    const std::size_t colon = comment.rfind(':');
    const SourceLine line{resolve_path(parent_path(emitted.file->name()), comment.substr(0, colon)),
                          line_number(comment.substr(colon + 1))};
    ProgramSources sources(directory);
    const Range range = sources.range_of(line, argument_at(*node, emitted.begin));
    if (!range) break;
    return ProgramPlace{range.file->shared_from_this(), range};
  }
  return std::nullopt;
}

void point_at_program(const std::string& directory, Diagnostic& diagnostic) {
  const std::optional<ProgramPlace> place = program_place(directory, diagnostic.range);
  if (!place) return;
  reword_places(directory, *diagnostic.range.file, diagnostic.detail);
  reword_places(directory, *diagnostic.range.file, diagnostic.remedy);
  diagnostic.context = {};
  diagnostic.at(place->range);
}

}  // namespace loam::codegen
