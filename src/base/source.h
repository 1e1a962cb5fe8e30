#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace loam {

/// Lines and columns count from 1; a column is a grapheme cluster.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

/// One text input, as UTF-8. Always owned by a `shared_ptr`. Thread-safe.
class SourceFile : public std::enable_shared_from_this<SourceFile> {
 public:
  /// `name` is how messages show the file, usually a path relative to the root module.
  SourceFile(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Position position(std::uint32_t offset) const;
  /// The offset at which a line starts, and its text without the line end.
  [[nodiscard]] std::uint32_t line_start(std::uint32_t line) const;
  [[nodiscard]] std::string_view line_text(std::uint32_t line) const;

 private:
  [[nodiscard]] const std::vector<std::uint32_t>& line_starts() const;

  std::string name_;
  std::string text_;
  mutable std::once_flag indexed_;  // Most files never need their lines counted.
  mutable std::vector<std::uint32_t> line_starts_;
};

using SourcePtr = std::shared_ptr<const SourceFile>;

/// The bytes [begin, end) of a file that someone else keeps alive. The default is "nowhere".
struct Range {
  const SourceFile* file = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  explicit operator bool() const { return file != nullptr; }
  [[nodiscard]] Range through(const Range& last) const { return {file, begin, last.end}; }
  [[nodiscard]] std::string_view text() const;
  /// "main.tf:12", for use in prose.
  [[nodiscard]] std::string place() const;
  friend bool operator==(const Range&, const Range&) = default;
};

}  // namespace loam
