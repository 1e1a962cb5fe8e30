#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace loam {

enum class Severity : std::uint8_t { error, warning };

/// The stable name of a kind of diagnostic, written where it is raised as a `_code` literal.
/// tools/check-codes demands a test for each.
struct Code {
  std::string_view name;
};
consteval Code operator""_code(const char* name, std::size_t size) { return {{name, size}}; }

/// A value that took part in a failed expression: `var.size` "is -1". Never a sensitive one.
struct InvolvedValue {
  std::string traversal;
  std::string statement;
  friend bool operator==(const InvolvedValue&, const InvolvedValue&) = default;
};

/// A problem as data. Only `render` turns it into text.
struct Diagnostic {
  Severity severity = Severity::error;
  std::string code;
  std::string summary;  // Interface: the same words as OpenTofu's.
  std::string detail;   // The cause, in our own words.
  std::string remedy;   // What to do about it.
  Range range;          // The narrowest wrong part.
  Range context;        // A wider part to show, if the line alone is not enough.
  std::string address;  // The instance being evaluated, such as `module.a[0].null_resource.b`.
  std::vector<InvolvedValue> values;
  std::vector<std::string> trace;  // What led here, innermost first.
  bool caused_by_unknown = false;  // Would go away if more values were known.
  SourcePtr source;                // Keeps `range.file` alive.

  Diagnostic& at(const Range& subject);
  Diagnostic& within(const Range& wider);
  Diagnostic& because(std::string text);
  Diagnostic& fix(std::string text);
  Diagnostic& about(std::string instance);
  [[nodiscard]] bool is_error() const { return severity == Severity::error; }
};

/// Collects problems so that one run reports them all. Not thread-safe.
class Diagnostics {
 public:
  /// The reference is valid until the next addition.
  Diagnostic& error(Code code, std::string summary);
  Diagnostic& warning(Code code, std::string summary);
  Diagnostic& add(Diagnostic diagnostic);
  void append(Diagnostics other);

  [[nodiscard]] bool has_errors() const { return error_count() != 0; }
  [[nodiscard]] std::size_t error_count() const { return errors_; }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] std::size_t size() const { return items_.size(); }

  /// Warnings first, then by file, offset and address; drops exact repeats.
  void sort();

  /// Severities must not be changed through these.
  [[nodiscard]] auto begin() { return items_.begin(); }
  [[nodiscard]] auto end() { return items_.end(); }
  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }

 private:
  std::vector<Diagnostic> items_;
  std::size_t errors_ = 0;
};

}  // namespace loam
