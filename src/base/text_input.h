#pragma once

#include <string>

#include "base/diagnostic.h"
#include "base/expected.h"

// The one reader for every text input: configuration, variables, backend settings, lock file,
// state and CLI configuration. It takes UTF-8 with or without a byte order mark and UTF-16, and
// leaves line ends as they are.
namespace loam {

/// Null, with an error that names the cause, if the bytes are too many or in another encoding.
[[nodiscard]] SourcePtr decode_source(std::string name, std::string bytes,
                                      Diagnostics& diagnostics);

/// The same for inputs that may be larger than any source file, such as state.
Expected<std::string> decode_text(std::string bytes);

/// Reads `path` and decodes it. Null, with an error, if that fails. Messages show `name`.
[[nodiscard]] SourcePtr read_source(const std::string& path, std::string name,
                                    Diagnostics& diagnostics);

}  // namespace loam
