#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/expression.h"
#include "hcl/native/scanner.h"

// The expression tree of both syntaxes. Private to this folder.
namespace loam::hcl {

/// One file or one loop gives up after this many errors.
inline constexpr std::size_t error_limit = 100;

enum class NodeKind : std::uint8_t {
  literal,  // A number, a JSON keyword, or the stand-in for what did not parse.
  quoted,   // A string or heredoc with no template sequences.
  reference,
  access,
  parentheses,
  unary,
  chain,
  conditional,
  call,
  tuple,
  object,
  loop,
  concatenation,
  interpolation,  // A template that is a single `${…}`, and so keeps the value's type.
  repetition,     // A `%{ for }` directive.
  json_string,
};

struct Expression {
  Expression() = default;
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;
  virtual ~Expression() = default;

  template <typename Node>
  [[nodiscard]] const Node& as() const {
    return static_cast<const Node&>(*this);
  }
  void fold(Value value) {
    constant = std::move(value);
    is_constant = true;
  }

  Range range;
  Value constant;  // The result, where the parser could work it out.
  NodeKind kind = NodeKind::literal;
  bool is_constant = false;
  bool json = false;
};

/// Constant if it is `true`, `false`, `null` or a bare object key.
struct ReferenceNode : Expression {
  Traversal traversal;
  /// For a name that a `for` binds: its place on the evaluator's stack, so that it needs no lookup.
  std::optional<std::uint32_t> slot;
};

class SplatMemo;

struct Suffix {
  enum class Kind : std::uint8_t { step, computed_index, splat };
  Kind kind = Kind::step;
  Step step;                        // Its range serves every kind.
  const Expression* key = nullptr;  // Of a computed index.
  std::size_t reach = 0;  // How many of the next suffixes a splat applies to each element.
  std::shared_ptr<SplatMemo> memo;  // Of a splat that depends on nothing but its source.
};

/// Attributes, indexes and splats after any term. Flat, so that a long run needs no recursion.
struct AccessNode : Expression {
  const Expression* source = nullptr;
  std::vector<Suffix> suffixes;
};

/// Parentheses, an interpolation or a repetition.
struct WrapperNode : Expression {
  const Expression* inner = nullptr;
};

struct UnaryNode : Expression {
  TokenKind op = TokenKind::minus;  // Or `bang`.
  const Expression* operand = nullptr;
};

/// Binary operators that apply from left to right; tighter ones are inside the operands.
struct ChainNode : Expression {
  struct Link {
    TokenKind op;
    const Expression* operand;
  };
  const Expression* first = nullptr;
  std::vector<Link> links;
};

struct ConditionalNode : Expression {
  const Expression* condition = nullptr;
  const Expression* if_true = nullptr;
  const Expression* if_false = nullptr;
};

/// A tuple's elements or a concatenation's parts.
struct ListNode : Expression {
  std::vector<const Expression*> items;
};

struct CallNode : Expression {
  std::string name;
  Range name_range;
  Range opening;  // The name and the parenthesis.
  std::vector<const Expression*> arguments;
  bool expands_last = false;
};

struct ObjectNode : Expression {
  std::vector<Pair> items;
  /// If all keys are constant: an object type with these names, and each item's place in it.
  Type shape;
  std::vector<std::uint32_t> places;
};

/// Takes two slots on the evaluator's stack: the key, then the element.
struct LoopNode : Expression {
  const Expression* collection = nullptr;
  const Expression* key = nullptr;  // Null if the result is a tuple.
  const Expression* value = nullptr;
  const Expression* condition = nullptr;
  bool binds_key = false;
  bool groups = false;
};

/// Owns nodes side by side, so that freeing a deep tree is a loop.
struct Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (Expression* node : nodes_) node->~Expression();
  }

  template <typename Node = Expression>
  Node* make(NodeKind kind, const Range& range) {
    Node* node = new (memory_.allocate(sizeof(Node), alignof(Node))) Node();
    node->kind = kind;
    node->range = range;
    nodes_.push_back(node);
    return node;
  }
  /// Stands for what did not parse. Its value is unknown, so it causes no further errors.
  Expression* placeholder(const Range& range) {
    Expression* node = make(NodeKind::literal, range);
    node->fold(Value::unknown());
    return node;
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<Expression*> nodes_;
};

/// Visits a node and all below it in source order, but nothing that is constant.
void walk(const Expression& expression, const std::function<void(const Expression&)>& visit);

/// The first few characters of a node, where an error about its value points.
[[nodiscard]] Range start_of(const Expression& expression);

[[nodiscard]] inline Range first_byte(const Range& range) {
  return {range.file, range.begin, range.begin + (range.end > range.begin ? 1U : 0U)};
}
[[nodiscard]] inline Range last_byte(const Range& range) {
  return {range.file, range.end - (range.end > range.begin ? 1U : 0U), range.end};
}

void report_deep_nesting(const Range& range, Diagnostics& diagnostics);
void report_dense_file(const Range& range, Diagnostics& diagnostics);

}  // namespace loam::hcl
