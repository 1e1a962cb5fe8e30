#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"

// The syntax that go.mod and go.work share.
namespace loam::upgrade::go {

struct Word {
  std::string text;  // Without quotes.
  Range range;
};

/// One line, on its own or in a block.
struct Directive {
  std::string verb;
  std::vector<Word> words;  // After the verb.
  std::string comment;      // At its end, without the slashes.
  Range line;               // With its indent and its line end.
  Range block;              // The lines from `verb (` to `)`, or nowhere.
};

/// Nothing after an error.
[[nodiscard]] std::optional<std::vector<Directive>> read_directives(const SourceFile& source,
                                                                    Diagnostics& diagnostics);

void report_invalid_mod_file(const Range& range, std::string cause, Diagnostics& diagnostics);

}  // namespace loam::upgrade::go
