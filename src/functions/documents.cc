#include <algorithm>
#include <utility>

#include "base/json.h"
#include "base/strings.h"
#include "functions/csv.h"
#include "functions/families.h"
#include "functions/printf.h"
#include "functions/support.h"
#include "functions/yaml_codec.h"
#include "value/json_codec.h"

namespace loam::functions {
namespace {

Value run_csvdecode(const Call& call) { return decode_csv(call[0].as_string()); }

/// The first character of an unknown text may already decide the type.
Type jsondecode_type(Arguments arguments) {
  const std::string_view start = trim(arguments[0].refinement().prefix);
  if (start.empty()) return Type::dynamic();
  const char first = start.front();
  if (first == '{' || first == '[' || first == 'n') return Type::dynamic();
  if (first == '"') return Type::string();
  if (first == 't' || first == 'f') return Type::boolean();
  if (first == '-' || first == '.' || is_digit(first)) return Type::number();
  throw CallError(0, "no JSON text starts with this one's first character");
}

Value run_jsondecode(const Call& call) {
  const std::string_view text = call[0].as_string();
  // Counts high if strings hold commas, but the parser's memory must be bounded before it runs.
  check_element_count(static_cast<std::size_t>(std::count(text.begin(), text.end(), ',')));
  const auto document = JsonDocument::parse(text);
  if (!document) throw CallError("the text is not valid JSON: " + document.error().message);
  ValueResult value = implied_value_from_json(document->root());
  if (!value) throw CallError(value.error().message);
  return *std::move(value);
}

Value run_jsonencode(const Call& call) {
  const Value& value = call[0];
  if (value.is_wholly_known()) return Value::string(json_text(value));
  if (!value.is_known() && !value.refinement().not_null) return unknown_string();
  if (value.is(TypeKind::string)) return unknown_string("\"");
  if (value.type().is_keyed()) return unknown_string("{");
  return unknown_string(value.type().is_sequence() ? "[" : "");
}

Value run_yamldecode(const Call& call) { return decode_yaml(call[0].as_string()); }

Value run_yamlencode(const Call& call) {
  if (!call[0].is_wholly_known()) return Value::unknown(Type::string());
  return Value::string(encode_yaml(call[0]));
}

}  // namespace

Family document_functions() {
  Family family{"JSON, YAML and CSV"};
  family.add("csvdecode", "Reads CSV with a header line as a list of objects of strings.")
      .takes_string("str")
      .gives(Type::dynamic(), run_csvdecode);
  family.add("jsondecode", "Reads JSON. Arrays become tuples.")
      .takes_string("str")
      .typed_by(jsondecode_type)
      .may_give_null()
      .gives(Type::dynamic(), run_jsondecode);
  family.add("jsonencode", "Writes compact JSON with sorted keys, and `<`, `>` and `&` escaped.")
      .takes_any("val", Allow::null | Allow::unknown | Allow::untyped)
      .gives(Type::string(), run_jsonencode);
  family
      .add("yamldecode",
           "Reads one YAML document. Bare `yes`, `no`, `on`, `off`, `y` and `n` are bools, and "
           "dates become RFC 3339 strings.")
      .takes_string("src")
      .may_give_null()
      .gives(Type::dynamic(), run_yamldecode);
  family.add("yamlencode", "Writes YAML in block style, with sorted keys and quoted strings.")
      .takes_any("value", Allow::null | Allow::untyped)
      .may_give_null()
      .gives(Type::string(), run_yamlencode);
  return family;
}

}  // namespace loam::functions
