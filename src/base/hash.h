#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loam {

enum class Digest : std::uint8_t { md5, sha1, sha256, sha512 };

/// Digests are raw bytes.
[[nodiscard]] std::string digest(Digest kind, std::string_view bytes);
[[nodiscard]] std::string digest_file(Digest kind, const std::string& path);

[[nodiscard]] std::string to_hex(std::string_view bytes);
/// The standard alphabet, padded.
[[nodiscard]] std::string to_base64(std::string_view bytes);
/// Demands padding; skips line ends.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

[[nodiscard]] std::string random_bytes(std::size_t count);
/// Sixteen bytes in the 8-4-4-4-12 form.
[[nodiscard]] std::string format_uuid(std::string_view bytes);
[[nodiscard]] std::string random_uuid();

}  // namespace loam
