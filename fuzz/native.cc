// Native syntax: parsing, evaluation with the built-in functions, type constraints and formatting.

#include "base/text_input.h"
#include "functions/library.h"
#include "harness.h"
#include "hcl/format.h"
#include "hcl/parse.h"
#include "hcl/type_constraint.h"

namespace loam::fuzz {
namespace {

/// `u` has unknowns and `s` is sensitive. Functions that read files are left out.
class FuzzScope final : public hcl::ChildScope {
 public:
  explicit FuzzScope(const hcl::Scope& functions) : ChildScope(functions) {
    const Value unknowns = Value::object({{"a", Value::unknown()},
                                          {"b", Value::unknown(Type::boolean())},
                                          {"l", Value::unknown(Type::list(Type::string()))},
                                          {"n", Value::unknown(Type::number())},
                                          {"t", Value::unknown(Type::string())}});
    bind("u", unknowns);
    bind("s", Value::tuple({Value::string("x"), unknowns}).marked(Marks::sensitive));
  }

  const hcl::Function* function(std::string_view name, const Range& range,
                                Diagnostics& diagnostics) const override {
    const bool reads_files = name.find("file") != std::string_view::npos;
    return ChildScope::function(reads_files ? "" : name, range, diagnostics);
  }
};

void evaluate_natively(const SourcePtr& source, Diagnostics& diagnostics) {
  static const functions::Library library({.base_directory = "/", .pure = true});
  const functions::FunctionScope functions(library);
  const FuzzScope scope(functions);
  Value previous;
  const hcl::File file = hcl::parse_native(source, diagnostics);
  for (const hcl::Attribute& attribute : file.body->attributes(diagnostics)) {
    if (attribute.name == "type") {
      (void)hcl::read_type_constraint(*attribute.expression, diagnostics).apply(previous);
    } else {
      previous = hcl::evaluate(*attribute.expression, scope, diagnostics);
    }
  }
  (void)hcl::evaluate(*hcl::parse_template(source, diagnostics).expression, scope, diagnostics);
  (void)hcl::parse_traversal(source, diagnostics);
  (void)hcl::enclosing_block(*source, static_cast<std::uint32_t>(source->text().size() / 2));
}

}  // namespace

void try_input(std::string_view bytes) {
  Diagnostics diagnostics;
  const SourcePtr source = decode_source("main.tf", std::string(bytes), diagnostics);
  if (!source) return;
  evaluate_natively(source, diagnostics);
  if (const std::optional<std::string> text = hcl::format_source(*source, diagnostics)) {
    require(hcl::format_source(*std::make_shared<SourceFile>("", *text), diagnostics).has_value(),
            "formatted text parses");
  }
  require_sound_ranges(diagnostics);
}

}  // namespace loam::fuzz
