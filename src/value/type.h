#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace loam {

enum class TypeKind : std::uint8_t {
  dynamic,  // `any` in a constraint; "not decided yet" as the type of a null or an unknown.
  boolean,
  number,
  string,
  list,
  set,
  map,
  tuple,
  object,
};

struct TypeAttribute;

/// An interned, immortal type: one pointer, free to copy and compare. Thread-safe.
/// Making one that nests deeper than `limits::nesting` allows throws `std::length_error`, which
/// bounds every recursion over types and values.
class Type {
 public:
  struct Node;

  Type();  // Dynamic.
  static Type dynamic();
  static Type boolean();
  static Type number();
  static Type string();
  static Type list(Type element);
  static Type set(Type element);
  static Type map(Type element);
  /// `kind` is list, set or map.
  static Type collection(TypeKind kind, Type element);
  static Type tuple(std::vector<Type> elements);
  /// In any order; names must differ.
  static Type object(std::vector<TypeAttribute> attributes);

  [[nodiscard]] TypeKind kind() const;
  [[nodiscard]] bool is(TypeKind other) const { return kind() == other; }
  [[nodiscard]] bool is_dynamic() const { return is(TypeKind::dynamic); }
  [[nodiscard]] bool is_primitive() const;
  [[nodiscard]] bool is_collection() const;  // List, set or map.
  [[nodiscard]] bool is_sequence() const;    // List, set or tuple.
  [[nodiscard]] bool is_keyed() const;       // Map or object.
  [[nodiscard]] bool contains_dynamic() const;

  /// Of a collection; dynamic for anything else.
  [[nodiscard]] Type element() const;
  /// Of a tuple; empty for anything else.
  [[nodiscard]] std::span<const Type> elements() const;
  /// Of an object, sorted by name; empty for anything else.
  [[nodiscard]] std::span<const TypeAttribute> attributes() const;
  [[nodiscard]] const TypeAttribute* find_attribute(std::string_view name) const;
  /// The type of member number `index` of any container; dynamic if there is none.
  [[nodiscard]] Type member(std::size_t index) const;

  /// Optional attributes exist only in constraints, never in the type of a value.
  [[nodiscard]] Type without_optionals() const;
  /// For messages: "list of string", "object".
  [[nodiscard]] std::string friendly_name() const;

  [[nodiscard]] std::size_t hash() const;
  friend bool operator==(Type, Type) = default;

 private:
  friend class Value;
  explicit Type(const Node* node) : node_(node) {}
  const Node* node_;
};

struct TypeAttribute {
  std::string name;
  Type type;
  bool optional = false;
  friend bool operator==(const TypeAttribute&, const TypeAttribute&) = default;
};

}  // namespace loam
