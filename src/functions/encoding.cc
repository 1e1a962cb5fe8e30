#include <fmt/core.h>

#include <utility>

#include "base/hash.h"
#include "base/limits.h"
#include "base/unicode.h"
#include "functions/charset.h"
#include "functions/families.h"
#include "functions/gzip.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

std::string base64_bytes(const Value& text) {
  auto bytes = from_base64(text.as_string());
  if (!bytes) throw CallError(not_base64);
  return *std::move(bytes);
}

Value run_base64encode(const Call& call) { return base64_value(call[0].as_string()); }

Value run_base64decode(const Call& call) {
  std::string text = base64_bytes(call[0]);
  if (!is_valid_utf8(text)) {
    throw CallError("the decoded bytes are not UTF-8 text, so they must stay in Base64");
  }
  return Value::string(std::move(text));
}

Value run_base64gzip(const Call& call) { return base64_value(gzip(call[0].as_string())); }
Value run_base64gunzip(const Call& call) {
  return Value::string(gunzip(base64_bytes(call[0]), limits::generated_string_bytes));
}

Charset charset_argument(const Call& call) {
  auto charset = Charset::find(call[1].as_string());
  if (!charset) throw CallError(1, "not the IANA name of a supported encoding, such as UTF-16LE");
  return *std::move(charset);
}

Value run_textencodebase64(const Call& call) {
  const auto bytes = charset_argument(call).encode(call[0].as_string());
  if (!bytes) throw CallError(0, "the text has a character that the encoding lacks");
  return base64_value(*bytes);
}

Value run_textdecodebase64(const Call& call) {
  const Charset charset = charset_argument(call);
  const auto bytes = from_base64(call[0].as_string());
  if (!bytes) throw CallError(0, not_base64);
  auto text = charset.decode(*bytes);
  if (!text || text->find("\ufffd") != std::string::npos) {
    throw CallError(0, "the bytes are not valid text in that encoding");
  }
  return Value::string(*std::move(text));
}

Value run_urlencode(const Call& call) {
  std::string out;
  for (const char c : call[0].as_string()) {
    if (is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.' || c == '~') {
      out += c;
    } else {
      append_bounded(out, c == ' ' ? "+" : fmt::format("%{:02X}", static_cast<unsigned char>(c)));
    }
  }
  return Value::string(std::move(out));
}

Value run_urldecode(const Call& call) {
  const std::string_view text = call[0].as_string();
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      out += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const auto byte =
        i + 2 < text.size() ? parse_unsigned(text.substr(i + 1, 2), 16) : std::nullopt;
    if (!byte) throw CallError(fmt::format("the % at offset {} lacks two hexadecimal digits", i));
    out += static_cast<char>(*byte);
    i += 2;
  }
  return Value::string(std::move(out));
}

}  // namespace

Family encoding_functions() {
  Family family{"Encodings"};
  const Type string = Type::string();
  family.add("base64decode", "Decodes Base64. The bytes must be UTF-8 text.")
      .takes_string("str")
      .gives(string, run_base64decode);
  family.add("base64encode", "The string's UTF-8 bytes in Base64.")
      .takes_string("str")
      .gives(string, run_base64encode);
  family.add("base64gunzip", "Decodes Base64, then decompresses gzip.")
      .takes_string("str")
      .gives(string, run_base64gunzip);
  family.add("base64gzip", "Compresses with gzip, then encodes in Base64.")
      .takes_string("str")
      .gives(string, run_base64gzip);
  family.add("textdecodebase64", "Decodes Base64, then reads the bytes in an IANA `encoding`.")
      .takes_string("source")
      .takes_string("encoding")
      .gives(string, run_textdecodebase64);
  family.add("textencodebase64", "The string's bytes in an IANA `encoding`, in Base64.")
      .takes_string("string")
      .takes_string("encoding")
      .gives(string, run_textencodebase64);
  family.add("urldecode", "Undoes `urlencode`.").takes_string("str").gives(string, run_urldecode);
  family.add("urlencode", "Escapes the string for a URL's query. A space becomes `+`.")
      .takes_string("str")
      .gives(string, run_urlencode);
  return family;
}

}  // namespace loam::functions
