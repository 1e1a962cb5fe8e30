#include <gtest/gtest.h>

#include <array>
#include <span>

#include "evaluation.h"
#include "hcl/format.h"
#include "hcl/parse.h"
#include "support/property.h"
#include "support/support.h"
#include "value/compare.h"

namespace loam::test {
namespace {

// A grammar of mostly well-typed expressions over the inputs `n`, `t`, `b` and `l`. A capital is a
// number, text, bool, list or any value; `_` is optional white space, and `@` may break the line.
using Forms = std::vector<std::string_view>;

const Forms& forms_of(char kind, bool leaf) {
  static const std::array<std::array<Forms, 2>, 5> forms{{
      {{{"(@N@+_N)", "N_*_N", "(N -_N)", "-_N", "(B_?@N_:_N@)", "try(@L[N],_N)", "{_k_=_N_}_.k"},
        {"n", "0", "1", "2.5"}}},
      {{{"\"a-${_T_}\"", "\"e${T}${N}\"", "cat(T_,@N)", "(B ? T : T)",
         "\"%{_if B_}x%{else}${T}%{endif}\"", "\"%{for x in L ~} ${x}%{endfor}\"",
         "(<<-E\n  ${T}\n  E\n)"},
        {"t", "\"\"", "\"a-\"", "\"é\""}}},
      {{{"(N_<_N)", "(N_>=_N)", "(A_==_A)", "(T_!=_T)", "(N == N)", "(B_&&@B)", "(B_||_B)", "!_B",
         "can(L_[N])", "(A != null)"},
        {"b", "true", "false"}}},
      {{{"[@N_,@N@]", "[for x in L_:@x_+_N if B]", "(B ? L : L)", "L[*]", "N[*]"}, {"l", "[]"}}},
      {{{"N", "T", "B", "L", "{_a_=_A_\n_(T)_:_A_}", "{for i,_x in L_:_T_=>_x_...}", "\"${_A_}\""},
        {"null"}}},
  }};
  return forms.at(std::string_view("NTBLA").find(kind)).at(leaf ? 1 : 0);
}

std::string_view one_of(const Forms& forms) {
  return forms.at(static_cast<std::size_t>(pick_below(static_cast<int>(forms.size()))));
}

std::string expand(std::string_view form, int depth) {
  std::string text;
  for (const char c : form) {
    if (c == '_') {
      text += one_of({"", " ", "\t  ", " /* c */ "});
    } else if (c == '@') {
      text += one_of({"", " ", "\n", " # c\n   "});
    } else if (std::string_view("NTBLA").find(c) != std::string_view::npos) {
      text +=
          expand(one_of(forms_of(c, depth == 0 || (c != 'A' && pick_below(4) == 0))), depth - 1);
    } else {
      text += c;
    }
  }
  return text;
}

std::vector<Value::Entry> any_inputs() {
  return {{"n", Value::integer(pick_below(4) - 1)},
          {"t", Value::string(std::string(one_of({"", "a-", "\u0301", "x"})))},
          {"b", Value::boolean(pick_below(2) == 0)},
          {"l", Value::list(Type::number(), std::vector(static_cast<std::size_t>(pick_below(3)),
                                                        Value::integer(1)))}};
}

/// Of each argument in the file; nothing if one fails.
std::optional<Value> file_meaning(const std::string& text, std::span<const Value::Entry> inputs) {
  Names names;
  for (const auto& [name, value] : inputs) names.bind(name, value);
  Diagnostics diagnostics;
  const hcl::File file = hcl::parse_file(source(text), diagnostics);
  RC_ASSERT(diagnostics.empty());
  std::vector<Value> values;
  for (const hcl::Attribute& attribute : file.body->attributes(diagnostics)) {
    values.push_back(hcl::evaluate(*attribute.expression, names, diagnostics));
  }
  return diagnostics.empty() ? std::optional(Value::tuple(values)) : std::nullopt;
}

/// Whether `actual` is one of the values that `planned` allows.
bool fulfils(const Value& actual, const Value& planned) {
  if (!planned.is_known()) return could_become(planned, actual);
  if (planned.size() == 0)
    return actual.size() == 0 && (actual.type().is_sequence() || known_equal(actual, planned));
  if (actual.size() != planned.size()) return false;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual.key(i) != planned.key(i) || !fulfils(actual.elements()[i], planned.elements()[i])) {
      return false;
    }
  }
  return true;
}

TEST(Property, FormattingKeepsMeaningAndSettles) {
  check_property([] {
    const std::string text = expand("_x_=_N_\n_longer_=_\"${@B@}\"\ny_=_L_\n_z_=_{@k_=_A_\n}\n", 3);
    RC_LOG() << text;
    Diagnostics diagnostics;
    const std::string once = hcl::format_source(*source(text), diagnostics).value();
    RC_ASSERT(hcl::format_source(*source(once), diagnostics).value() == once);
    const std::vector<Value::Entry> inputs = any_inputs();
    const bool same = file_meaning(once, inputs) == file_meaning(text, inputs);
    RC_ASSERT(same);
  });
}

TEST(Property, AnUnknownInputNeverContradictsTheKnownResult) {
  check_property([] {
    const std::string text = expand("x = A\ny = B\nz = T\n", 4);
    RC_LOG() << text;
    std::vector<Value::Entry> inputs = any_inputs();
    const std::optional<Value> actual = file_meaning(text, inputs);
    RC_PRE(actual.has_value());
    for (auto& [name, value] : inputs) {
      if (pick_below(2) == 0) value = Value::unknown(value.type());
    }
    const std::optional<Value> planned = file_meaning(text, inputs);
    RC_ASSERT(planned.has_value());
    RC_LOG() << sketch(*planned) << " became " << sketch(*actual);
    RC_ASSERT(fulfils(*actual, *planned));
  });
}

}  // namespace
}  // namespace loam::test
