#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace loam::codegen {

struct SourceLine {
  std::string file;        // Empty for nowhere.
  std::uint32_t line = 0;  // From 1.

  [[nodiscard]] std::string text() const { return file + ":" + std::to_string(line); }
};

/// The number that a text starts with, or zero.
[[nodiscard]] std::uint32_t line_number(std::string_view text);

/// The source files of a root module's program, each read when it is first needed.
class ProgramSources {
 public:
  explicit ProgramSources(std::string root) : root_(std::move(root)) {}

  /// The frame to blame, of a stack that has the innermost first: the first in the root module's
  /// folder, else the first that is in no SDK or installed package. Its file becomes relative.
  [[nodiscard]] SourceLine choose(const std::vector<SourceLine>& stack);
  /// The same for the places that a compiler's message or a stack trace names.
  [[nodiscard]] SourceLine blamed_in(std::string_view output);

  /// A line without its indentation. If `argument` is given by name in the call that starts there,
  /// in any spelling, just that name. Nowhere if there is no such line.
  [[nodiscard]] Range range_of(const SourceLine& place, std::string_view argument = {});

 private:
  [[nodiscard]] bool is_own(const std::string& path);

  std::string root_;
  std::map<std::string, bool> own_;  // By absolute path.
  std::map<std::string, SourcePtr> files_;
};

}  // namespace loam::codegen
