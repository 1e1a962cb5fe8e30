#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.h"
#include "hcl/native/native_body.h"
#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

/// The items of one body as they are read, with a check for repeated arguments in linear time.
class ItemCollector {
 public:
  /// Gives the earlier attribute of this name, if there is one, and then adds nothing.
  const Attribute* add(Attribute attribute) {
    std::vector<Attribute>& all = items.attributes;
    if (all.size() < few) {
      const auto found = std::ranges::find(all, attribute.name, &Attribute::name);
      if (found != all.end()) return &*found;
    } else {
      for (std::size_t i = places_.size(); i < all.size(); ++i) places_.emplace(all[i].name, i);
      const auto found = places_.find(attribute.name);
      if (found != places_.end()) return &all[found->second];
    }
    all.push_back(std::move(attribute));
    return nullptr;
  }

  NativeItems items;

 private:
  static constexpr std::size_t few = 32;
  std::unordered_map<std::string, std::size_t> places_;
};

/// Parses bodies, arguments and blocks.
class StructureParser {
 public:
  StructureParser(Cursor& cursor, Arena& arena) : in_(cursor), expressions_(cursor, arena) {}

  BodyPtr body(const Range& opener, TokenKind closer) {
    ItemCollector collector;
    while (!in_.accept(closer)) {
      const Token token = in_.read();
      if (token.kind == name) {
        item(token, collector);
      } else if (token.kind != newline) {
        report_stray(token, opener);
        in_.recover_after(closer);
        break;
      }
    }
    return finish(std::move(collector.items), opener);
  }

 private:
  using enum TokenKind;

  static BodyPtr finish(NativeItems items, const Range& opener) {
    return make_native_body(std::move(items), {opener.file, opener.begin, opener.begin});
  }

  [[nodiscard]] bool at_block_header() const {
    return in_.at(open_quote) || in_.at(open_brace) || in_.at(name);
  }

  void item(const Token& first, ItemCollector& collector) {
    if (at_block_header()) return block(first, collector.items.blocks);
    if (!in_.accept(assign)) {
      report_no_item(first);
      return in_.recover_after_line();
    }
    const std::size_t errors = in_.error_count();
    Attribute parsed = attribute(first);
    if (in_.lost_since(errors)) {
      in_.recover_after_line();
    } else {
      end_line(in_.at(comma) ? "Unexpected comma after argument" : "Missing newline after argument",
               parsed.name_range);
    }
    if (const Attribute* earlier = collector.add(std::move(parsed))) {
      in_.error("repeated-argument"_code, "Attribute redefined", in_.range(first))
          .because(fmt::format("The argument \"{}\" is already set at {}.", earlier->name,
                               earlier->name_range.place()))
          .fix("Remove one of the two.");
    }
  }

  Attribute attribute(const Token& first) {
    const Expression* value = expressions_.expression();
    return {to_nfc(std::string(in_.text(first))), value, in_.range(first),
            in_.since(in_.range(first))};
  }

  void end_line(std::string_view summary, const Range& start) {
    if (in_.accept(newline) || in_.at(end)) return;
    in_.first_error("missing-newline"_code, std::string(summary), in_.next_range())
        .within(start.through(in_.next_range()))
        .because("Each argument and each block ends with its line.")
        .fix(in_.at(comma) ? "Remove the comma."
                           : "Start a new line here, or check the quotes and operators before it.");
    in_.recover_after_line();
  }

  void block(const Token& first, std::vector<Block>& blocks) {
    Block result{.type = std::string(in_.text(first)), .type_range = in_.range(first)};
    while (in_.at(open_quote) || in_.at(name)) {
      const Token token = in_.read();
      result.labels.push_back(token.kind == name ? std::string(in_.text(token)) : label(token));
      result.label_ranges.push_back(in_.since(in_.range(token)));
    }
    result.header = in_.since(result.type_range);
    if (!in_.at(open_brace)) return report_no_brace(result);
    Cursor::Nesting nesting(in_);
    if (!nesting.deepen()) return;
    const Range brace = in_.range(in_.read());
    const bool spans_lines = in_.at(newline) || in_.at(end) || in_.at(close_brace);
    result.body = spans_lines ? body(brace, close_brace) : one_line_body(result, brace);
    end_line("Missing newline after block definition", result.type_range);
    blocks.push_back(std::move(result));
  }

  std::string label(const Token& opener) {
    std::string text;
    while (!in_.accept(close_quote)) {
      const Token token = in_.read();
      const Range context = in_.range(opener).through(in_.range(token));
      if (token.kind == quoted_text) {
        append_unescaped(text, token, in_);
      } else if (token.kind == open_interpolation || token.kind == open_directive) {
        in_.error("template-in-label"_code, "Invalid string literal", in_.range(token))
            .within(context)
            .because("A label is fixed text, and cannot hold a template sequence.")
            .fix("Use a fixed name, with for_each if there should be several.");
        in_.recover_after(close_sequence);
      } else {
        in_.error("unclosed-label"_code,
                  token.kind == end ? "Unterminated string literal" : "Invalid string literal",
                  in_.range(token))
            .within(context)
            .because("The label does not end before this.")
            .fix("Add the closing quote.");
        if (token.kind != end) in_.recover_after(close_quote);
        break;
      }
    }
    return text;
  }

  BodyPtr one_line_body(const Block& block, const Range& brace) {
    NativeItems items;
    const Token first = in_.read();
    const std::size_t errors = in_.error_count();
    if (first.kind == name && in_.accept(assign)) {
      items.attributes.push_back(attribute(first));
      if (in_.lost_since(errors)) in_.recover_after_line();
    } else if (first.kind == name && at_block_header()) {
      in_.error("block-in-one-line-block"_code, "Argument definition required",
                in_.range(first).through(in_.next_range()))
          .because("A block on one line can hold one argument, and no block.")
          .fix("Put the inner block on a line of its own.");
      in_.recover_after_line();
    } else {
      report_no_item(first);
      in_.recover_after_line();
    }
    if (!in_.accept(close_brace)) {
      report_overfull_line(block, brace);
      in_.recover_after(close_brace);
    }
    return finish(std::move(items), brace);
  }

  void report_overfull_line(const Block& block, const Range& brace) {
    if (in_.at(end)) return report_stray(in_.peek(), brace);
    if (in_.recovering() && !in_.at(comma) && !in_.at(newline)) return;
    in_.error("invalid-one-line-block"_code, "Invalid single-argument block definition",
              in_.next_range())
        .within(block.type_range.through(in_.next_range()))
        .because("A block that starts on the line of its brace holds one argument, and ends there.")
        .fix("Put each argument, and the closing brace, on a line of its own.");
  }

  void report_no_brace(const Block& block) {
    if (in_.at(assign) || in_.at(newline) || !in_.recovering()) {
      in_.error("invalid-block-header"_code, "Invalid block definition", in_.next_range())
          .within(block.type_range.through(in_.next_range()))
          .because("A block's type and labels are followed by an opening brace on the same line.")
          .fix(in_.at(assign)
                   ? "For a block, remove the equals sign. An argument's name is one word."
                   : "Add the brace. For an argument, write name = value.");
    }
    in_.recover_after_line();
  }

  void report_no_item(const Token& token) {
    in_.error("expected-item"_code, "Argument or block definition required", in_.range(token))
        .because("This starts neither an argument nor a block.")
        .fix("Write name = value, or name { ... }; and check that the braces before it pair up.");
  }

  void report_stray(const Token& token, const Range& opener) {
    if (in_.recovering()) return;
    if (token.kind == open_quote) {
      in_.error("quoted-argument-name"_code, "Invalid argument name", in_.range(token))
          .because("The name of an argument takes no quotes.")
          .fix("Remove them. If this is meant as a map, put an equals sign before its brace.");
    } else if (token.kind == end) {
      in_.error("unclosed-block"_code, "Unclosed configuration block", opener)
          .because("The file ends before this block does.")
          .fix("Add the closing brace, here or in a block inside this one.");
    } else {
      report_no_item(token);
    }
  }

  Cursor& in_;
  Parser expressions_;
};

}  // namespace

BodyPtr parse_file_body(Cursor& cursor, Arena& arena) {
  return StructureParser(cursor, arena).body(cursor.previous_range(), TokenKind::end);
}

}  // namespace loam::hcl
