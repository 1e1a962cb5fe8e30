#pragma once

#include <optional>
#include <string_view>

#include "engine/analysis/module_facts.h"

namespace loam::engine {

/// The names that mean something only in some places.
struct LocalNames {
  bool count = false;
  bool each = false;
  const Declaration* self = nullptr;  // The resource that `self` stands for.
  bool self_without_block = false;    // In a `removed` block.
  std::string_view check;             // The `check` block, whose data source is private to it.
};

/// Finds what a traversal names. Nothing after adding an error.
[[nodiscard]] std::optional<Link> link_reference(const ModuleFacts& facts,
                                                 const hcl::Traversal& traversal,
                                                 const LocalNames& names, Diagnostics& diagnostics);

/// Checks the steps after a resource or `self` against its schema. False if they do not fit.
bool check_attributes(const Link& link, const LocalNames& names, Diagnostics& diagnostics);

}  // namespace loam::engine
