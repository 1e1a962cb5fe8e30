#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hcl/body.h"

namespace loam::hcl {

struct Arena;

/// Parsed text. Owns the source and every expression in it.
struct File {
  SourcePtr source;
  std::shared_ptr<const Arena> arena;
  BodyPtr body;                            // Of a whole file; never null there, even after errors.
  const Expression* expression = nullptr;  // Of a lone expression or template; likewise.
};

/// JSON syntax if the name ends in `.json`, else native.
[[nodiscard]] File parse_file(SourcePtr source, Diagnostics& diagnostics);
[[nodiscard]] File parse_native(SourcePtr source, Diagnostics& diagnostics);
[[nodiscard]] File parse_json(SourcePtr source, Diagnostics& diagnostics);
[[nodiscard]] File parse_expression(SourcePtr source, Diagnostics& diagnostics);
/// The text of a template file, with no quotes around it.
[[nodiscard]] File parse_template(SourcePtr source, Diagnostics& diagnostics);

/// An address, as on a command line. The result's ranges point into `source`.
[[nodiscard]] std::optional<Traversal> parse_traversal(const SourcePtr& source,
                                                       Diagnostics& diagnostics);

/// Whether a bracket or heredoc is still open at the end, so that a prompt should ask for more.
[[nodiscard]] bool is_unfinished(std::string_view text);

/// The header of the top-level block around `offset`, such as `resource "a" "b"`; or empty.
/// In JSON, the way to the innermost object or array, such as `resource.a.b`.
[[nodiscard]] std::string enclosing_block(const SourceFile& source, std::uint32_t offset);

}  // namespace loam::hcl
