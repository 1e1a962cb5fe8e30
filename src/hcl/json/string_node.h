#pragma once

#include <memory>
#include <mutex>

#include "hcl/native/scanner.h"
#include "hcl/tree.h"

namespace loam::hcl {

/// Native syntax that was found inside a JSON string.
struct Embedded {
  Arena arena;
  const Expression* expression = nullptr;
  Diagnostics diagnostics;
};

/// Only its use tells whether a JSON string is text, a template or code, so each reading is made
/// on first use. `constant` is always the plain text; it is the result if there is no sequence.
struct JsonStringNode : Expression {
 public:
  [[nodiscard]] const Embedded& as_template() const {
    return read(template_, ScanMode::template_text);
  }
  [[nodiscard]] const Embedded& as_code() const { return read(code_, ScanMode::code); }

 private:
  struct Reading {
    std::once_flag made;
    std::unique_ptr<Embedded> embedded;
  };
  const Embedded& read(Reading& reading, ScanMode mode) const;

  mutable Reading template_;
  mutable Reading code_;
};

}  // namespace loam::hcl
