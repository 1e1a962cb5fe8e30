#include "upgrade/providers/constraints.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/strings.h"
#include "hcl/parse.h"

namespace loam::upgrade {
namespace {

/// What stands between two commas.
struct ConstraintTerm {
  std::string_view lead;  // The operator, with the white space around it.
  std::string_view number;
  std::string_view tail;

  explicit ConstraintTerm(std::string_view text) {
    lead = text.substr(0, text.find_first_of("0123456789"));
    number = trim(text.substr(lead.size()));
    tail = text.substr(lead.size() + number.size());
  }

  [[nodiscard]] std::string_view op() const { return trim(lead); }
  [[nodiscard]] bool is_pin() const { return op().empty() || op() == "=" || op() == "~>"; }
  [[nodiscard]] std::size_t precision() const { return split(split(number, '-')[0], '.').size(); }
};

std::string version_prefix(const Version& version, std::size_t precision) {
  std::string text = std::to_string(version.numbers[0]);
  for (std::size_t i = 1; i < precision; ++i) text += fmt::format(".{}", version.numbers.at(i));
  return text;
}

Version next_release(const Version& version, bool major) {
  return major ? Version{{version.numbers[0] + 1, 0, 0}}
               : Version{{version.numbers[0], version.numbers[1] + 1, 0}};
}

std::string rewritten_term(const ConstraintTerm& term, const Version& target, Rewrite how) {
  const bool is_range = term.op() == "~>";
  if (term.is_pin() && how == Rewrite::widen) {
    const std::string end =
        is_range ? "< " + next_release(target, term.precision() < 3).text() : "<= " + target.text();
    return fmt::format("{}>= {}, {}{}", term.lead.starts_with(' ') ? " " : "", term.number, end,
                       term.tail);
  }
  std::string number = is_range ? version_prefix(target, term.precision()) : target.text();
  if (term.op() == "<") {
    const Version old = *Version::parse(term.number);
    const bool ends_a_major = old.numbers[1] == 0 && old.numbers[2] == 0;
    number = version_prefix(next_release(target, ends_a_major), term.precision());
  }
  return fmt::format("{}{}{}", term.lead, number, term.tail);
}

}  // namespace

VersionConstraints firm_part(std::string_view constraint, bool lift_upper_bounds) {
  VersionConstraints firm;
  for (const std::string_view text : split(constraint, ',')) {
    const ConstraintTerm term(text);
    if (term.number.empty() || (lift_upper_bounds && term.op().starts_with('<'))) continue;
    firm.add(*VersionConstraints::parse(term.is_pin() ? fmt::format(">= {}", term.number)
                                                      : std::string(text)));
  }
  return firm;
}

std::string admitting(std::string_view constraint, const Version& target, Rewrite how) {
  std::vector<std::string> terms;
  for (const std::string_view text : split(constraint, ',')) {
    terms.push_back(VersionConstraints::parse(text)->allows(target)
                        ? std::string(text)
                        : rewritten_term(ConstraintTerm(text), target, how));
  }
  return join(terms, ",");
}

Range constraint_range(const Range& demand) {
  Diagnostics ignored;  // It has been read before.
  const bool is_json = demand.file->name().ends_with(".json");
  const std::string_view opening = is_json ? "{\"entry\":" : "entry = ";
  const hcl::File file = hcl::parse_file(
      std::make_shared<const SourceFile>(
          demand.file->name(), fmt::format("{}{}\n{}", opening, demand.text(), is_json ? "}" : "")),
      ignored);
  for (const hcl::Attribute& entry : file.body->attributes(ignored)) {
    for (const hcl::Pair& pair :
         hcl::as_map(*entry.expression).value_or(std::vector<hcl::Pair>())) {
      if (hcl::evaluate_constant(*pair.key, ignored) != Value::string("version")) continue;
      const Range inner = hcl::range_of(*pair.value);
      const auto skipped = static_cast<std::uint32_t>(opening.size());
      return {demand.file, demand.begin + inner.begin - skipped,
              demand.begin + inner.end - skipped};
    }
  }
  return demand;
}

}  // namespace loam::upgrade
