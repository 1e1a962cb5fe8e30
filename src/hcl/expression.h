#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hcl/scope.h"

namespace loam::hcl {

/// A node of either syntax, owned by its `File`. Immutable, so thread-safe.
struct Expression;

[[nodiscard]] Range range_of(const Expression& expression);

/// After an error the result is unknown. Errors list the values involved.
[[nodiscard]] Value evaluate(const Expression& expression, const Scope& scope,
                             Diagnostics& diagnostics);
/// With no names and no functions. A string in JSON syntax is then plain text, not a template.
[[nodiscard]] Value evaluate_constant(const Expression& expression, Diagnostics& diagnostics);

/// What the expression's references stand for, to go with an error about its result.
[[nodiscard]] std::vector<InvolvedValue> involved_values(const Expression& expression,
                                                         const Scope& scope);

struct FunctionUse {
  std::string name;
  Range range;
};

/// What an expression needs from its scope, in source order. Pointers live as long as the file.
struct Uses {
  std::vector<const Traversal*> traversals;  // Without the names that a `for` binds.
  std::vector<FunctionUse> functions;
};
void collect_uses(const Expression& expression, Uses& uses);

// The rest reads an expression's shape without evaluating it, in both syntaxes.

/// Also takes `true`, `false` and `null` as names. Null if it is anything else.
[[nodiscard]] const Traversal* as_traversal(const Expression& expression);
/// A lone name, or empty.
[[nodiscard]] std::string_view as_keyword(const Expression& expression);
[[nodiscard]] std::optional<std::vector<const Expression*>> as_list(const Expression& expression);

struct Pair {
  const Expression* key;
  const Expression* value;
};
[[nodiscard]] std::optional<std::vector<Pair>> as_map(const Expression& expression);

struct StaticCall {
  std::string name;
  Range name_range;
  std::vector<const Expression*> arguments;
};
[[nodiscard]] std::optional<StaticCall> as_call(const Expression& expression);

/// A traversal whose indexes may be computed: `module.a[each.key].thing.b[count.index]`.
struct AccessStep {
  Step step;                        // Its key is null if `key` is set.
  const Expression* key = nullptr;  // A computed index.
};
[[nodiscard]] std::optional<std::vector<AccessStep>> as_access(const Expression& expression);

/// The content of a quoted string without interpolation, in native syntax only.
[[nodiscard]] std::optional<std::string> as_quoted(const Expression& expression);
[[nodiscard]] bool is_json(const Expression& expression);

}  // namespace loam::hcl
