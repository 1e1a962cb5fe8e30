#include <gtest/gtest.h>

#include <cmath>

#include "base/hash.h"
#include "support/property.h"
#include "support/values.h"
#include "value/compare.h"
#include "value/convert.h"
#include "value/msgpack_codec.h"

namespace loam {
namespace {

using test::check_property;
using test::from_json;
using test::pick_below;
using test::show;
using test::type_named;

std::string any_text() {
  constexpr std::array pieces = {
      "a", "\"", "\\", "\n", "<", "é", "e\u0301", "😀", "0123456789abcdef"};
  std::string text;
  for (int left = pick_below(5); left > 0; --left) text += pieces.at(pick_below(pieces.size()));
  return text;
}

Number any_number() {
  const std::int64_t bits = *rc::gen::resize(100, rc::gen::arbitrary<std::int64_t>());
  const std::int64_t whole = bits >> pick_below(64);
  switch (pick_below(3)) {
    case 0: return Number(whole);
    case 1: return *Number::from_double(std::ldexp(static_cast<int>(whole), -pick_below(60)));
    default:
      return *Number::parse(std::to_string(whole) + "e" + std::to_string(pick_below(60) - 30));
  }
}

Type any_type(int depth) {
  const auto kind = static_cast<TypeKind>(1 + pick_below(depth == 0 ? 3 : 8));
  if (kind == TypeKind::boolean) return Type::boolean();
  if (kind == TypeKind::number) return Type::number();
  if (kind == TypeKind::string) return Type::string();
  if (kind < TypeKind::tuple) return Type::collection(kind, any_type(depth - 1));
  std::vector<Type> elements;
  std::vector<TypeAttribute> attributes;
  for (int left = pick_below(4); left > 0; --left) {
    attributes.push_back({std::to_string(left), elements.emplace_back(any_type(depth - 1))});
  }
  return kind == TypeKind::tuple ? Type::tuple(elements) : Type::object(attributes);
}

Value any_value(Type type, bool unknowns) {
  if (pick_below(8) == 0) return Value::null(type);
  if (unknowns && pick_below(8) == 0) {
    return Value::unknown(type, {pick_below(2) == 0, std::string(pick_below(40), 'p'),
                                 NumberBound{any_number(), false}, std::nullopt, 1, 20});
  }
  if (type.is(TypeKind::boolean)) return Value::boolean(pick_below(2) == 0);
  if (type.is(TypeKind::number)) return Value::number(any_number());
  if (type.is(TypeKind::string)) return Value::string(any_text());
  std::vector<Value> members(
      type.is_collection() ? pick_below(4) : type.elements().size() + type.attributes().size());
  std::vector<Value::Entry> entries;
  entries.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    entries.emplace_back(any_text(), members[i] = any_value(type.member(i), unknowns));
  }
  switch (type.kind()) {
    case TypeKind::list: return Value::list(type.element(), members);
    case TypeKind::set: return Value::set(type.element(), members);
    case TypeKind::map: return Value::map(type.element(), entries);
    case TypeKind::tuple: return Value::tuple(members);
    default: return Value::object(type, members);
  }
}

TEST(Codecs, JsonRoundTrips) {
  check_property([] {
    const Value value = any_value(any_type(3), false);
    const Type type = pick_below(2) == 0 ? value.type() : Type::dynamic();
    const std::string json = value_to_json(value, type);
    RC_ASSERT(value_to_json(*value_from_json(json, type), type) == json);
    RC_ASSERT(value_from_json(json, type)->type().hash() == value.type().hash());
  });
}

TEST(Codecs, MsgpackRoundTrips) {
  check_property([] {
    const Value value = any_value(any_type(3), true);
    const Type type = pick_below(2) == 0 ? value.type() : Type::dynamic();
    const std::string bytes = value_to_msgpack(value, type);
    const Value back = *value_from_msgpack(bytes, type);
    RC_ASSERT(value_to_msgpack(back, type) == bytes);
    const bool same = back == value;
    RC_ASSERT(same);
  });
}

TEST(Codecs, DamagedMsgpackIsRefusedOrConforms) {
  check_property([] {
    const Value value = any_value(any_type(3), true);
    std::string bytes = value_to_msgpack(value, value.type());
    const auto at = static_cast<std::size_t>(pick_below(static_cast<int>(bytes.size())));
    RC_ASSERT(!value_from_msgpack(bytes.substr(0, at), value.type()));
    bytes[at] = static_cast<char>(pick_below(256));
    const auto damaged = value_from_msgpack(bytes, value.type());
    if (damaged) RC_ASSERT(conforms(damaged->type(), value.type()));
  });
}

TEST(Convert, ResultsConformAndUnifiedTypesAreReachable) {
  check_property([] {
    const Value value = any_value(any_type(2), true);
    const Type other = pick_below(2) == 0 ? any_type(2) : Type::list({});
    const auto converted = convert(value, other);
    if (converted) RC_ASSERT(conforms(converted->type(), other));
    const auto common = unify(std::array{value.type(), other});
    if (common) RC_ASSERT(can_convert(value.type(), *common));
  });
}

TEST(Msgpack, WritesWhatProvidersExpect) {
  const std::pair<Value, const char*> cases[] = {
      {Value::integer(-33), "d0df"},
      {Value::integer(256), "cd0100"},
      {from_json("0.5"), "cb3fe0000000000000"},
      {from_json("0.1"), "a3302e31"},
      {from_json(R"({"a":[null]})"), "81a16191c0"},
      {Value::unknown(Type::string()), "d40000"},
      {Value::unknown(Type::string(), {.not_null = true}), "c7030c8101c2"},
  };
  for (const auto& [value, hex] : cases)
    EXPECT_EQ(to_hex(value_to_msgpack(value, value.type())), hex);
  EXPECT_EQ(value_to_msgpack(Value::null(Type::boolean()), {}), "\x92\xc4\x06\"bool\"\xc0");
  EXPECT_THROW(std::ignore = value_to_msgpack(Value::integer(1), Type::string()),
               std::invalid_argument);
}

TEST(Msgpack, ReadsWhatProvidersMaySend) {
  EXPECT_EQ(show(*value_from_msgpack("\xcf" + std::string(8, '\xff'), Type::number())),
            "18446744073709551615");
  const auto refined =
      value_from_msgpack("\xc7\x08\x0c\x82\x09\x92\xa1x\xc0\x01\xc2", Type::string());
  EXPECT_TRUE(refined->refinement().not_null);
  const Type object = type_named(R"(["object",{"a":["list","bool"]}])");
  EXPECT_EQ(value_from_msgpack("\x81\xa1\x61\x91\x01", object).error().text(),
            R"(attribute "a": element 0: a bool is required)");
  EXPECT_FALSE(value_from_msgpack("\x80", object));
}

TEST(JsonCodec, ReadsOlderStatesAndRefusesStrangers) {
  const Type type = type_named(R"(["object",{"b":"bool","n":"number","s":"string","z":"string"}])");
  EXPECT_EQ(show(*value_from_json(R"({"s":1.50,"n":"2","b":"true"})", type)),
            R"({b:true,n:2,s:"1.50",z:null})");
  EXPECT_EQ(value_from_json(R"({"x":1})", type).error().text(), R"(unsupported attribute "x")");
  EXPECT_FALSE(value_from_json(R"({"b":1})", type));
  EXPECT_FALSE(value_from_json("1", Type::dynamic()));
  EXPECT_FALSE(value_from_json(R"([{"type":"bool","value":true},{"type":"number","value":1}])",
                               Type::list({})));
  EXPECT_FALSE(type_from_json(JsonDocument::parse(R"(["list"])")->root()));
  EXPECT_THROW(show(Value::number(Number::infinity(false))), std::domain_error);
}

}  // namespace
}  // namespace loam
