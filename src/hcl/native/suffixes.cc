#include <algorithm>
#include <limits>

#include "hcl/eval/splat_memo.h"
#include "hcl/native/parser.h"

namespace loam::hcl {
namespace {

/// The reach of `[*]` until the suffixes after it have been counted.
constexpr std::size_t all_following = std::numeric_limits<std::size_t>::max();

bool is_literal_key(const Expression& key) {
  return key.is_constant && (key.kind == NodeKind::literal || key.kind == NodeKind::quoted ||
                             key.kind == NodeKind::reference);
}

void settle_splats(std::span<Suffix> suffixes) {
  for (std::size_t i = 0; i < suffixes.size(); ++i) {
    Suffix& splat = suffixes[i];
    if (splat.kind != Suffix::Kind::splat) continue;
    splat.reach = std::min(splat.reach, suffixes.size() - i - 1);
    if (std::ranges::none_of(suffixes.subspan(i + 1, splat.reach), &Suffix::key)) {
      splat.memo = std::make_shared<SplatMemo>();
    }
  }
}

void report_bad_attribute_name(Cursor& cursor) {
  cursor.error("invalid-attribute-name"_code, "Invalid attribute name", cursor.next_range())
      .because("A dot must be followed by a name.")
      .fix("For any other key, use brackets: value[\"key\"].");
  cursor.start_recovery();
}

}  // namespace

Expression* Parser::term_with_suffixes() {
  Expression* source = term();
  Cursor::Nesting nesting(in_);
  std::vector<Suffix> suffixes;
  // Leading steps that are fixed become part of a reference, which is what a scope resolves.
  bool leading = source->kind == NodeKind::reference && !source->is_constant;
  while (in_.at(dot) || in_.at(open_bracket)) {
    if (in_.at(dot)) {
      dot_suffix(suffixes);
    } else {
      suffixes.push_back(bracket_suffix());
    }
    if (suffixes.empty()) continue;
    if (suffixes.back().reach == all_following) nesting.deepen();
    leading = leading && suffixes.front().kind == Suffix::Kind::step;
    if (leading) {
      source->range = in_.since(source->range);
      static_cast<ReferenceNode*>(source)->traversal.steps.push_back(std::move(suffixes[0].step));
      suffixes.clear();
    }
  }
  if (suffixes.empty()) return source;
  settle_splats(suffixes);
  auto* node = arena_.make<AccessNode>(NodeKind::access, in_.since(source->range));
  node->source = source;
  node->suffixes = std::move(suffixes);
  return node;
}

void Parser::dot_suffix(std::vector<Suffix>& suffixes) {
  const Range start = in_.range(in_.read());
  if (in_.accept(star)) return attribute_splat(in_.since(start), suffixes);
  if (std::optional<Suffix> step = step_after_dot(start)) {
    suffixes.push_back(std::move(*step));
  } else {
    report_bad_attribute_name(in_);
  }
}

// The old `.*` reaches only over the dotted steps right after it.
void Parser::attribute_splat(const Range& marker, std::vector<Suffix>& suffixes) {
  const std::size_t splat = suffixes.size();
  suffixes.push_back({Suffix::Kind::splat, {{}, marker}});
  while (in_.at(dot)) {
    if (std::optional<Suffix> step = step_after_dot(in_.range(in_.read()))) {
      suffixes.push_back(std::move(*step));
      ++suffixes[splat].reach;
    } else if (in_.at(star)) {
      in_.first_error("nested-splat"_code, "Nested splat expression not allowed", in_.next_range())
          .because("One .* cannot be inside another.")
          .fix("Write [*] for both.");
      return in_.start_recovery();
    } else {
      if (!in_.recovering()) report_bad_attribute_name(in_);
      return;
    }
  }
}

std::optional<Suffix> Parser::step_after_dot(const Range& dot_range) {
  if (!in_.at(name) && !in_.at(number)) return std::nullopt;
  const Token token = in_.read();
  PathStep step;
  if (token.kind == name) {
    step.key = name_value(token);
  } else if (in_.text(token).find('.') == std::string_view::npos) {
    step = PathStep::index(number_literal(token)->constant);
  } else {
    in_.error("chained-legacy-index"_code, "Invalid legacy index syntax", in_.range(token))
        .because("Two indexes in a row after dots read as one fraction.")
        .fix("Write the indexes in brackets: [0][1].");
    step = PathStep::index(Value::unknown());
  }
  return Suffix{Suffix::Kind::step, {std::move(step), in_.since(dot_range)}};
}

Suffix Parser::bracket_suffix() {
  const Range start = in_.range(in_.read());
  const auto close = [&](std::string_view summary) {
    if (in_.read().kind == close_bracket || in_.recovering()) return;
    in_.recover_after(close_bracket);
    in_.error("unclosed-index"_code, std::string(summary), in_.previous_range())
        .because("The bracket at " + start.place() + " must hold one key, or a lone star.")
        .fix("Add the closing bracket. For a part of a list, call slice.");
  };
  if (in_.accept(star)) {
    close("Missing close bracket on splat index");
    return {Suffix::Kind::splat, {{}, in_.since(start)}, nullptr, all_following};
  }
  const Cursor::Lines lines(in_, false);
  const std::size_t errors = in_.error_count();
  const Expression* key = expression();
  if (in_.lost_since(errors)) {
    in_.recover_after(close_bracket);
  } else {
    close("Missing close bracket on index");
  }
  if (is_literal_key(*key)) {
    return {Suffix::Kind::step, {PathStep::index(key->constant), in_.since(start)}};
  }
  return {Suffix::Kind::computed_index, {PathStep::index({}), in_.since(start)}, key};
}

}  // namespace loam::hcl
