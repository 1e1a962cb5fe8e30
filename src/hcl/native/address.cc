#include "hcl/native/parser.h"
#include "hcl/parse.h"

// Addresses have a grammar of their own, narrower than that of references, and their own messages.
namespace loam::hcl {
namespace {

class AddressParser {
 public:
  explicit AddressParser(Cursor& cursor) : in_(cursor) {}

  std::optional<Traversal> run() {
    if (!attribute(in_.next_range(), "Variable name required")) return std::nullopt;
    while (!in_.at(end)) {
      const Range start = in_.next_range();
      const bool fine = in_.accept(dot)            ? attribute(start, "Attribute name required")
                        : in_.accept(open_bracket) ? index(start)
                                                   : refuse("Invalid character");
      if (!fine) return std::nullopt;
    }
    return std::move(traversal_);
  }

 private:
  using enum TokenKind;

  bool attribute(const Range& start, const char* missing) {
    if (!in_.at(name)) return refuse(missing);
    PathStep step = PathStep::attribute(std::string(in_.text(in_.read())));
    traversal_.steps.push_back({std::move(step), in_.since(start)});
    return true;
  }

  bool index(const Range& start) {
    Value key;
    if (in_.accept(open_quote)) {
      std::string text;
      while (in_.at(quoted_text)) append_unescaped(text, in_.read(), in_);
      if (!in_.accept(close_quote)) {
        return refuse(in_.at(end) ? "Unterminated string literal" : "Invalid string literal");
      }
      key = Value::string(std::move(text));
    } else if (in_.at(number)) {
      std::optional<Number> parsed = Number::parse(in_.text(in_.peek()));
      if (!parsed) return refuse("Invalid number literal");
      in_.read();
      key = Value::number(std::move(*parsed));
    } else {
      return refuse("Index value required");
    }
    if (!in_.accept(close_bracket)) return refuse("Unclosed index brackets");
    traversal_.steps.push_back({PathStep::index(std::move(key)), in_.since(start)});
    return true;
  }

  bool refuse(const char* summary) {
    in_.error("invalid-traversal"_code, summary, in_.next_range())
        .because("An address is names joined by dots, with numbers or quoted keys in brackets.")
        .fix("In a shell, keep the quotes of a key with single ones: 'module.a[\"key\"].b.c[0]'.");
    return false;
  }

  Cursor& in_;
  Traversal traversal_;
};

}  // namespace

std::optional<Traversal> parse_traversal(const SourcePtr& source, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const std::vector<Token> tokens = scan(source->text());
  Cursor cursor({source->text(), source.get()}, tokens, diagnostics);
  const Cursor::Lines lines(cursor, false);
  std::optional<Traversal> traversal = AddressParser(cursor).run();
  return diagnostics.error_count() == errors ? traversal : std::nullopt;
}

}  // namespace loam::hcl
