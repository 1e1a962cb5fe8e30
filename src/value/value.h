#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "value/number.h"
#include "value/type.h"

namespace loam {

/// Labels that travel with a value through every operation.
enum class Marks : std::uint8_t { none = 0, sensitive = 1, ephemeral = 2, all = 3 };
constexpr Marks operator|(Marks a, Marks b) {
  return static_cast<Marks>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr Marks& operator|=(Marks& a, Marks b) { return a = a | b; }
constexpr bool has(Marks marks, Marks any_of) {
  return (static_cast<unsigned>(marks) & static_cast<unsigned>(any_of)) != 0;
}

struct NumberBound {
  Number number;
  bool inclusive = true;
  friend bool operator==(const NumberBound&, const NumberBound&) = default;
};

/// What is already known of an unknown value.
struct Refinement {
  bool not_null = false;
  std::string prefix;                     // Strings.
  std::optional<NumberBound> minimum;     // Numbers.
  std::optional<NumberBound> maximum;     // Numbers.
  std::size_t min_length = 0;             // Collections.
  std::optional<std::size_t> max_length;  // Collections.
  friend bool operator==(const Refinement&, const Refinement&) = default;
};

/// A small immutable handle with a shared payload. Thread-safe. Reading never fails: asking a
/// value for what it is not, or a null or unknown for its content, gives an empty answer.
class Value {
 public:
  struct Node;
  using Entry = std::pair<std::string, Value>;

  Value() noexcept = default;  // A null of dynamic type.
  Value(const Value& other) noexcept : bits_(other.bits_) {
    if ((bits_ & shared_bit) != 0) retain();
  }
  Value(Value&& other) noexcept : bits_(std::exchange(other.bits_, 0)) {}
  Value& operator=(Value other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Value() {
    if ((bits_ & shared_bit) != 0) release();
  }

  static Value null(Type type = {});
  static Value unknown(Type type = {});
  /// May come out known, if the refinement leaves one possibility.
  static Value unknown(Type type, Refinement refinement);
  static Value boolean(bool truth);
  static Value number(Number number);
  static Value integer(std::int64_t number);  // At 64 bits of precision.
  static Value string(std::string text);      // Normalised to NFC.
  static Value tuple(std::vector<Value> elements);
  /// `element` is used if no element has a more exact type. Elements must agree in type, apart
  /// from nulls and unknowns of dynamic type; see `share_type`. Throws otherwise.
  static Value list(Type element, std::vector<Value> elements);
  /// Sorts, drops repeats, and moves the marks of elements onto the set.
  static Value set(Type element, std::vector<Value> elements);
  /// Entries come in any order, and the last of a repeated key wins.
  static Value map(Type element, std::vector<Entry> entries);
  static Value object(std::vector<Entry> entries);
  /// The fast way: the names of the object type `shape`, with one value each in their order. The
  /// result has the type of the values, which may be more exact than `shape`.
  static Value object(Type shape, std::vector<Value> values);

  [[nodiscard]] Type type() const;
  [[nodiscard]] TypeKind kind() const;
  [[nodiscard]] bool is(TypeKind other) const { return kind() == other; }
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_known() const;  // At the top level; a null is known.
  [[nodiscard]] bool is_wholly_known() const;
  [[nodiscard]] bool is_present() const { return is_known() && !is_null(); }
  [[nodiscard]] const Refinement& refinement() const;

  [[nodiscard]] bool is_true() const;
  [[nodiscard]] Number as_number() const;
  /// Valid while any handle to this value lives.
  [[nodiscard]] std::string_view as_string() const;

  /// The members of any container; those of maps and objects are sorted by key. They lack the
  /// container's own marks, which a caller who takes it apart must carry over.
  [[nodiscard]] std::span<const Value> elements() const;
  [[nodiscard]] std::size_t size() const { return elements().size(); }
  [[nodiscard]] std::string_view key(std::size_t index) const;
  [[nodiscard]] const Value* find(std::string_view key) const;
  /// A member with the container's marks added. Unknown if the container is; null if absent.
  [[nodiscard]] Value get(std::string_view key) const;
  [[nodiscard]] Value at(std::size_t index) const;
  /// The same kind of container, with the same keys and marks, around other members.
  [[nodiscard]] Value with_elements(std::vector<Value> elements) const;

  /// At the top level.
  [[nodiscard]] Marks marks() const { return static_cast<Marks>(bits_ & mark_bits); }
  [[nodiscard]] Marks deep_marks() const;  // At any level, in constant time.
  [[nodiscard]] bool is_sensitive() const { return has(marks(), Marks::sensitive); }
  [[nodiscard]] Value marked(Marks added) const;
  [[nodiscard]] Value unmarked(Marks removed = Marks::all) const;
  [[nodiscard]] Value deep_unmarked(Marks removed = Marks::all) const;

  /// The same type, content, marks and refinements; an unknown is the same as its like.
  /// The language's `==` is `equals` in value/compare.h.
  friend bool operator==(const Value& a, const Value& b);
  /// Whether one is a copy of the other's handle: the cheap way to see that nothing changed.
  [[nodiscard]] bool is_identical(const Value& other) const { return bits_ == other.bits_; }

 private:
  static constexpr std::uintptr_t mark_bits = 3;
  static constexpr std::uintptr_t shared_bit = 4;
  void retain() const noexcept;
  void release() noexcept;

  std::uintptr_t bits_ = 0;  // See value/node.h.
};

/// Whether these may be the elements of one list, set or map.
[[nodiscard]] bool share_type(std::span<const Value> elements);

}  // namespace loam
