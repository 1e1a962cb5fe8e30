#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/language.h"
#include "codegen/model/names.h"

// What the writers of all languages need.
namespace loam::codegen {

/// A schema's description as one line of printable text.
[[nodiscard]] std::string paragraph(std::string_view text);
/// A paragraph in lines that each start with `prefix` and end with a line end.
[[nodiscard]] std::string comment_lines(std::string_view text, std::string_view prefix);
/// A string literal that Python, TypeScript and Go all read alike.
[[nodiscard]] std::string literal(std::string_view text);

/// Adds what `write` gives for each unit, working on all cores.
void add_files(Files& files, const std::vector<UnitFile>& units,
               const std::function<std::string(const UnitFile&)>& write);

}  // namespace loam::codegen
