#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace loam::provider {

/// A provider's schema as one block of bytes, indexed so that nothing needs decoding until it is
/// used: all of a large provider takes 100 ms to decode, and one type 0.1 ms. The bytes in memory
/// are those of the store's file. Immutable and cheap to copy.
///
/// Format 1, in 32-bit little-endian numbers: "loamsch1", the CRC-32 of all that follows it, the
/// count of parts, one row per part (section, offset, size of name, size of body) in order of
/// section and name, and then each part's name and body. Offsets count from the end of the rows.
class SchemaImage {
 public:
  enum class Section : std::uint8_t {
    capabilities,
    settings,
    meta,
    managed,
    data,
    ephemeral,
    functions,
  };
  struct Part {
    Section section;
    std::string_view name;  // Empty in the sections that have one part.
    std::string_view body;  // A message of the plugin protocol.
  };

  static SchemaImage build(std::vector<Part> parts);
  /// Maps a file into memory. Nothing if it is missing, damaged or of another format.
  static std::optional<SchemaImage> load(const std::string& path);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::optional<std::string_view> find(Section section,
                                                     std::string_view name = {}) const;
  /// Sorted by name.
  [[nodiscard]] std::vector<Part> parts(Section section) const;

 private:
  SchemaImage(std::shared_ptr<const void> owner, std::string_view bytes)
      : owner_(std::move(owner)), bytes_(bytes) {}

  [[nodiscard]] bool is_sound() const;
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] Part part(std::size_t index) const;
  [[nodiscard]] std::size_t first_from(Section section, std::string_view name) const;

  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

}  // namespace loam::provider
