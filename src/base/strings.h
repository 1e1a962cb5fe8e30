#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace loam {

/// Always gives at least one part.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);
/// Drops ASCII white space from both ends.
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string ascii_lower(std::string_view text);
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from,
                                      std::string_view to);

/// In double quotes, with backslash escapes for quotes and all that is not printable.
[[nodiscard]] std::string quote(std::string_view text);
/// As `quote`, and also with `${` and `%{` doubled, so that HCL reads it back as the same text.
[[nodiscard]] std::string quote_hcl(std::string_view text);
/// As one word for a POSIX shell.
[[nodiscard]] std::string shell_quote(std::string_view word);
/// "1 file", "2 files"
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// The candidate that `given` is most likely a slip for, or an empty string.
[[nodiscard]] std::string closest_name(std::string_view given,
                                       std::span<const std::string> candidates);
/// `Did you mean "name"?`, or `otherwise` if no candidate is close.
[[nodiscard]] std::string did_you_mean(std::string_view given,
                                       std::span<const std::string> candidates,
                                       std::string_view otherwise = {});

}  // namespace loam
