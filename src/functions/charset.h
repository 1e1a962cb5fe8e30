#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loam::functions {

/// A character encoding that OpenTofu supports.
class Charset {
 public:
  /// By its IANA name or an alias, in any case.
  static std::optional<Charset> find(std::string_view name);

  /// From and to UTF-8. Nothing if a character has no counterpart or the bytes are invalid.
  /// Throw `CallError` if the system lacks the encoding.
  [[nodiscard]] std::optional<std::string> encode(std::string_view text) const;
  [[nodiscard]] std::optional<std::string> decode(std::string_view bytes) const;

 private:
  explicit Charset(std::string_view iconv_name) : iconv_name_(iconv_name) {}
  std::string iconv_name_;
};

}  // namespace loam::functions
