#include "codegen/program/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/strings.h"
#include "base/unicode.h"

namespace loam::codegen {
namespace {

/// An object of the record: its kind, and what that kind takes.
struct Node {
  std::string_view kind;
  const Json* content = nullptr;

  explicit Node(const Json& value) {
    if (value.kind() != JsonKind::object || value.children().empty()) return;
    content = value.children().data();
    kind = content->key();
  }
  [[nodiscard]] std::span<const Json> parts() const { return content->children(); }
  const Json& operator[](std::size_t index) const {
    if (index >= parts().size()) throw ValueError("The SDK wrote an incomplete expression.");
    return parts()[index];
  }
  [[nodiscard]] std::string code(std::size_t index) const {
    return expression_code((*this)[index]);
  }
};

std::string joined_code(std::span<const Json> values) {
  std::vector<std::string> parts;
  for (const Json& value : values) parts.push_back(expression_code(value));
  return join(parts, ", ");
}

/// Text in a template. Signs before `${`, `%{` or an interpolation could be read as escapes, so
/// they are interpolated themselves. In JSON a template has no backslash escapes of its own.
std::string template_text(std::string_view text, bool is_quoted, bool interpolation_follows) {
  std::string out;
  const auto add_plain = [&](std::string_view plain) {
    if (is_quoted) {
      const std::string quoted = quote_hcl(plain);
      out.append(quoted, 1, quoted.size() - 2);
    } else if (plain.find('\r') != std::string_view::npos || plain.starts_with("\uFEFF")) {
      // OpenTofu takes all that follows a lone carriage return for text, and drops a leading
      // byte order mark.
      out += "${" + quote_hcl(plain) + "}";
    } else {
      out += replace_all(replace_all(plain, "${", "$${"), "%{", "%%{");
    }
  };
  std::size_t done = 0;
  for (std::size_t at = text.find_first_of("$%"); at != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of("$%", at), text.size());
    if (end == text.size() ? interpolation_follows : text[end] == '{' && end - at > 1) {
      add_plain(text.substr(done, at - done));
      out += fmt::format("${{\"{}\"}}", text.substr(at, end - at));
      done = end;
    }
    at = text.find_first_of("$%", end);
  }
  add_plain(text.substr(done));
  return out;
}

/// `pending` is text that has not been escaped, as that depends on what follows it.
void add_template_parts(const Json& value, bool is_quoted, std::string& pending, std::string& out) {
  if (value.kind() == JsonKind::string) {
    pending += value.text();
  } else if (const Node node(value); node.kind == "text") {
    for (const Json& part : node.parts()) add_template_parts(part, is_quoted, pending, out);
  } else {
    out += template_text(pending, is_quoted, true) + "${" + expression_code(value) + "}";
    pending.clear();
  }
}

std::string template_of(const Json& value, bool is_quoted) {
  std::string pending;
  std::string out;
  add_template_parts(value, is_quoted, pending, out);
  // A template that is one interpolation would keep that value's type.
  const bool may_be_lone = out.starts_with("${") && pending.empty();
  const Node node(value);
  if (may_be_lone && std::ranges::count_if(node.parts(), [](const Json& part) {
                       return part.kind() != JsonKind::string || !part.text().empty();
                     }) == 1) {
    out += "${\"\"}";
  }
  return out + template_text(pending, is_quoted, false);
}

std::string name_code(const Node& node) {
  std::vector<std::string> words;
  for (const Json& word : node.parts()) words.emplace_back(word.text());
  return join(words, ".");
}

std::string object_code(const Json& object) {
  std::vector<std::string> items;
  for (const Json* member : sorted_members(object)) {
    items.push_back(fmt::format("\"{}\" = {}", template_text(member->key(), true, false),
                                expression_code(*member)));
  }
  return "{" + join(items, ", ") + "}";
}

/// The key's name, the item's name, the collection, the result and the condition.
std::string loop_code(const Node& node) {
  const std::string head =
      fmt::format("for {}, {} in {} :", node[0].text(), node[1].text(), node.code(2));
  const std::string condition = node[4].is_true() ? "" : " if " + node.code(4);
  if (node.kind == "for") return fmt::format("[{} {}{}]", head, node.code(3), condition);
  return fmt::format("{{{} {} => {}{}}}", head, node[0].text(), node.code(3), condition);
}

std::string node_code(const Node& node) {
  if (node.kind == "name") return name_code(node);
  if (node.kind == "object") return object_code(*node.content);
  if (node.kind == "attr" && is_identifier(node[1].text())) {
    return fmt::format("{}.{}", node.code(0), node[1].text());
  }
  if (node.kind == "attr" || node.kind == "index") return node.code(0) + "[" + node.code(1) + "]";
  if (node.kind == "call") {
    const std::string_view name = node[0].text();
    return fmt::format("{}({})", name, joined_code(node.parts().subspan(1)));
  }
  if (node.kind == "unary") return fmt::format("({}{})", node[0].text(), node.code(1));
  if (node.kind == "binary")
    return fmt::format("({} {} {})", node.code(1), node[0].text(), node.code(2));
  if (node.kind == "if")
    return fmt::format("({} ? {} : {})", node.code(0), node.code(1), node.code(2));
  if (node.kind == "for" || node.kind == "for_map") return loop_code(node);
  if (node.kind == "code") return fmt::format("({})", node[0].text());
  throw ValueError(node.kind == "dynamic" ? "Dynamic blocks can stand only where blocks do."
                                          : "The SDK wrote an expression of an unknown kind.");
}

bool is_dynamic_block(const Json& value) { return Node(value).kind == "dynamic"; }

/// If one of a list of blocks is dynamic, all are written so, which keeps their order.
void write_dynamic_blocks(JsonWriter& out, const Json& blocks) {
  out.key(blocks.key()).begin_array();
  for (const Json& block : is_dynamic_block(blocks) ? std::span(&blocks, 1) : blocks.children()) {
    out.begin_object();
    if (const Node node(block); node.kind == "dynamic") {
      write_value(out.key("for_each"), node[1], Reading::templates);
      out.key("iterator").string(node[0].text());
      write_value(out.key("content"), node[2], Reading::templates);
    } else {
      out.key("for_each").begin_array().integer(0).end_array().key("iterator").string("once");
      write_value(out.key("content"), block, Reading::templates);
    }
    out.end_object();
  }
  out.end_array();
}

/// As `JsonWriter::string`, but with `<`, `>` and `&` left readable.
void write_code_string(JsonWriter& out, std::string_view text) {
  std::string token = "\"";
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("<>&"), text.size());
    std::string quoted;
    append_json_string(quoted, text.substr(0, end));
    token.append(quoted, 1, quoted.size() - 2).append(text.substr(end, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  out.token(token + "\"");
}

}  // namespace

Members sorted_members(const Json& object) {
  Members members;
  for (const Json& member : object.children()) members.push_back(&member);
  std::ranges::sort(members, {}, &Json::key);
  return members;
}

std::string expression_code(const Json& value) {
  const Node node(value);
  if (value.kind() == JsonKind::string || node.kind == "text") {
    return "\"" + template_of(value, true) + "\"";
  }
  if (value.kind() == JsonKind::array) return "[" + joined_code(value.children()) + "]";
  if (value.kind() == JsonKind::object) return node_code(node);
  return value.is_null() ? "null" : std::string(value.text());
}

void write_members(JsonWriter& out, const Members& members, Reading reading) {
  Members dynamic;
  for (const Json* member : members) {
    if (is_dynamic_block(*member) || (member->kind() == JsonKind::array &&
                                      std::ranges::any_of(member->children(), is_dynamic_block))) {
      dynamic.push_back(member);
      continue;
    }
    const std::string_view key = member->key();
    out.key(reading == Reading::templates ? template_text(key, false, false) : std::string(key));
    write_value(out, *member, reading);
  }
  if (dynamic.empty()) return;
  out.key("dynamic").begin_object();
  for (const Json* blocks : dynamic) write_dynamic_blocks(out, *blocks);
  out.end_object();
}

void write_value(JsonWriter& out, const Json& value, Reading reading) {
  const Node node(value);
  if (value.kind() == JsonKind::array) {
    out.begin_array();
    for (const Json& item : value.children()) write_value(out, item, reading);
    out.end_array();
  } else if (node.kind == "object") {
    write_members(out.begin_object(), sorted_members(*node.content), reading);
    out.end_object();
  } else if (value.kind() == JsonKind::string && reading != Reading::templates) {
    write_code_string(out, value.text());
  } else if (value.kind() != JsonKind::string && value.kind() != JsonKind::object) {
    out.copy(value);
  } else if (reading == Reading::templates) {
    write_code_string(out, template_of(value, false));
  } else if (reading == Reading::address) {
    // `ignore_changes` names parts of the resource itself.
    constexpr std::string_view self = "self.";
    const std::string code = expression_code(value);
    write_code_string(out, code.starts_with(self) ? code.substr(self.size()) : code);
  } else {
    throw ValueError(
        "A variable's default, a description and a module's source take no reference.");
  }
}

}  // namespace loam::codegen
