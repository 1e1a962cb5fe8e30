#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/terminal.h"

namespace loam::cli {

/// Reads lines. At a terminal it prompts, with editing and history if libedit is installed.
class LineEditor {
 public:
  explicit LineEditor(Terminal& terminal);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  /// Without its line end. Nothing at the end of input, or after an interrupt.
  [[nodiscard]] std::optional<std::string> read(const std::string& prompt);

 private:
  class Libedit;
  Terminal& terminal_;
  std::unique_ptr<Libedit> libedit_;
};

}  // namespace loam::cli
