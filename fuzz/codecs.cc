// The value codecs. An input is a type in JSON, a line end, and then a value in either encoding.

#include <stdexcept>

#include "harness.h"
#include "value/convert.h"
#include "value/json_codec.h"
#include "value/msgpack_codec.h"

namespace loam::fuzz {
namespace {

void require_reencodes(const Value& value, Type type) {
  require(conforms(value.type(), type), "a decoded value has the type that was asked for");
  require(static_cast<bool>(value_from_msgpack(value_to_msgpack(value, type), type)),
          "written msgpack can be read");
  try {
    (void)value_from_json(value_to_json(value, type), type);
  } catch (const std::domain_error&) {
    return;  // JSON has no infinity.
  }
}

}  // namespace

void try_input(std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  const auto first_line = JsonDocument::parse(bytes.substr(0, line_end));
  if (!first_line) return;
  (void)implied_value_from_json(first_line->root());
  const Expected<Type> written = type_from_json(first_line->root());
  if (!written) return;
  const Type type = written->without_optionals();
  const std::string_view encoded = bytes.substr(line_end + 1);
  for (const ValueResult& value :
       {value_from_msgpack(encoded, type), value_from_json(encoded, type)}) {
    if (value) require_reencodes(*value, type);
  }
}

}  // namespace loam::fuzz
