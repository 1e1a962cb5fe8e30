#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "value/value.h"

// The leaves of the plan file. The two classes mirror each other, so that file_layout.h can list
// each record's fields once for both directions.
namespace loam::plan {

class Encoder {
 public:
  static constexpr bool decodes = false;

  void number(std::uint64_t number);
  void count(std::size_t size) { number(size); }
  void leaf(bool truth) { number(truth ? 1 : 0); }
  void leaf(std::uint64_t whole) { number(whole); }
  void leaf(std::int64_t integer);
  void leaf(const std::string& bytes) { text(bytes); }
  void leaf(Type type);
  void leaf(const Value& value);

  /// Writes which of `seen` this is. True the first time, when its fields must follow.
  using Seen = std::unordered_map<const void*, std::uint64_t>;
  [[nodiscard]] bool introduce(const void* record, Seen& seen);

  [[nodiscard]] std::string take() { return std::move(out_); }

 private:
  void text(std::string_view bytes);
  void exact_number(const Number& exact);
  void refinement(const Refinement& known);

  std::string out_;
  Seen types_;
};

/// Throws `std::runtime_error` on bytes that no encoder wrote.
class Decoder {
 public:
  static constexpr bool decodes = true;
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  /// Bounds recursion while it lives.
  class Nested {
   public:
    explicit Nested(Decoder& decoder);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --decoder_.depth_; }

   private:
    Decoder& decoder_;
  };

  [[nodiscard]] std::uint64_t number();
  [[nodiscard]] std::uint64_t number_up_to(std::uint64_t last);
  /// Of items that take at least a byte each.
  [[nodiscard]] std::size_t count();
  void leaf(bool& truth) { truth = number_up_to(1) == 1; }
  void leaf(std::uint64_t& whole) { whole = number(); }
  void leaf(std::int64_t& integer);
  void leaf(std::string& bytes) { bytes = text(); }
  void leaf(Type& into) { into = type(); }
  void leaf(Value& into) { into = value(); }

  /// The reverse of `Encoder::introduce`: an index up to `known`, which means a new record.
  [[nodiscard]] std::size_t introduction(std::size_t known) { return number_up_to(known); }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  std::string_view text();
  Type type();
  Type new_type();
  Value value();
  Value present_value(TypeKind kind);
  std::vector<Value> values(std::size_t size);
  Number exact_number();
  Refinement refinement();

  std::string_view rest_;
  std::vector<Type> types_;
  std::size_t depth_ = 0;
};

}  // namespace loam::plan
