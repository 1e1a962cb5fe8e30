#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/json.h"
#include "codegen/program/sources.h"

// What a program declared, as its runtime wrote it down. docs/formats.md has the format.
namespace loam::codegen {

/// One block. Its values are those of `expression.h`.
struct Declaration {
  std::string type;
  std::vector<std::string> labels;
  const Json* arguments = nullptr;
  std::map<std::string_view, const Json*> meta;  // What the language itself defines.
  SourceLine line;
};

struct Record {
  std::vector<Declaration> declarations;
  std::map<std::string, std::string> secrets;  // The values of variables, by name.
  std::vector<JsonDocument> documents;         // Own what the declarations point to.
  ProgramSources* sources = nullptr;

  /// Starts an error at a declaration's line.
  Diagnostic& refuse(const SourceLine& line, std::string cause, Diagnostics& diagnostics) const;
};

/// As much as could be read. `sources` must outlive the result.
[[nodiscard]] Record read_record(std::string_view text, ProgramSources& sources,
                                 Diagnostics& diagnostics);

}  // namespace loam::codegen
