#include "testing/check/import_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "base/strings.h"
#include "base/unicode.h"
#include "testing/check/findings.h"
#include "value/convert.h"

namespace loam::testing::check {
namespace {

/// The most specific comes first.
std::array<std::string, 4> targets_naming(const address::Instance& address) {
  return {address.text(), address.whole().text(), address.config().text(), address.resource.type};
}

/// The first equals sign that is not in the key of an address.
std::size_t find_separator(std::string_view rule) {
  bool quoted = false;
  for (std::size_t i = 0; i < rule.size(); ++i) {
    if (quoted && rule[i] == '\\') {
      ++i;
    } else if (rule[i] == '"') {
      quoted = !quoted;
    } else if (rule[i] == '=' && !quoted) {
      return i;
    }
  }
  return std::string_view::npos;
}

/// `text` with each `{NAME}` replaced by what `fill` gives, which is not searched again. Braces
/// around anything but a name are text, as in an id that is JSON.
std::string with_placeholders_filled(std::string_view text,
                                     const std::function<std::string(std::string_view)>& fill) {
  const std::vector<std::string_view> pieces = split(text, '{');
  std::string filled(pieces.front());
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    const std::size_t end = piece.find('}');
    if (end != std::string_view::npos && is_identifier(piece.substr(0, end))) {
      filled.append(fill(piece.substr(0, end))).append(piece.substr(end + 1));
    } else {
      filled.append("{").append(piece);
    }
  }
  return filled;
}

std::set<std::string> placeholders_in(std::string_view text) {
  std::set<std::string> names;
  with_placeholders_filled(text, [&](std::string_view name) { return *names.emplace(name).first; });
  return names;
}

Diagnostic& bad_import_rule(Diagnostics& diagnostics) {
  return diagnostics.error("check-import-rule"_code, "Invalid import option");
}

void check_import_rule(const plan::Plan& plan, const std::string& target,
                       const std::set<std::string>& attributes, Diagnostics& diagnostics) {
  const auto named = std::ranges::find_if(plan.changes, [&](const plan::Change& change) {
    return changes_object(change) && std::ranges::count(targets_naming(change.address), target) > 0;
  });
  if (named == plan.changes.end()) {
    bad_import_rule(diagnostics)
        .because(fmt::format("The example creates nothing that {} names.", quote(target)))
        .fix("Give a resource type, or the address of a resource or an instance.");
    return;
  }
  for (const std::string& attribute : attributes) {
    if (named->after.find(attribute) != nullptr) continue;
    bad_import_rule(diagnostics)
        .because(fmt::format("{} has no attribute {}.", target, quote(attribute)))
        .fix("Name an attribute or block at the top of its schema.");
  }
}

}  // namespace

ImportRules::ImportRules(const std::vector<std::string>& ids,
                         const std::vector<std::string>& ignored, Diagnostics& diagnostics) {
  for (const std::string& rule : ids) {
    if (const std::size_t at = find_separator(rule); at != std::string::npos) {
      templates_[rule.substr(0, at)] = rule.substr(at + 1);
    } else {
      bad_import_rule(diagnostics)
          .because("An -import-id option does not say which objects it is for.")
          .fix("Write it as -import-id='TYPE={zone}/{name}' or -import-id=ADDRESS=ID.");
    }
  }
  for (const std::string& rule : ignored) {
    if (const std::size_t at = rule.rfind('.'); at != std::string::npos) {
      ignored_[rule.substr(0, at)].insert(rule.substr(at + 1));
    } else {
      bad_import_rule(diagnostics)
          .because("An -import-ignore option does not say which objects it is for.")
          .fix("Write it as -import-ignore=TYPE.ATTRIBUTE or -import-ignore=ADDRESS.ATTRIBUTE.");
    }
  }
}

void ImportRules::check_against(const plan::Plan& plan, Diagnostics& diagnostics) const {
  for (const auto& [target, text] : templates_) {
    check_import_rule(plan, target, placeholders_in(text), diagnostics);
  }
  for (const auto& [target, names] : ignored_) check_import_rule(plan, target, names, diagnostics);
}

ImportId ImportRules::id_of(const address::Instance& address, const Value& object) const {
  const auto targets = targets_naming(address);
  const auto* const given = std::ranges::find_if(
      targets, [&](const std::string& target) { return templates_.contains(target); });
  const std::string form = given == targets.end() ? "{id}" : templates_.at(*given);
  if (form.empty()) return {.why_none = "-import-id is empty"};
  ImportId id;
  id.text = with_placeholders_filled(form, [&](std::string_view name) {
    const Value part = object.get(name);
    id.secret = id.secret || part.deep_marks() != Marks::none;
    const ValueResult text = convert(part.deep_unmarked(), Type::string());
    if (text && text->is_present()) return std::string(text->as_string());
    id.why_none = fmt::format("its {} is no text; give -import-id", name);
    return std::string();
  });
  return id;
}

std::set<std::string> ImportRules::ignored_of(const address::Instance& address) const {
  std::set<std::string> names{"timeouts"};  // By convention it only steers the provider.
  for (const std::string& target : targets_naming(address)) {
    if (const auto found = ignored_.find(target); found != ignored_.end()) {
      names.insert(found->second.begin(), found->second.end());
    }
  }
  return names;
}

}  // namespace loam::testing::check
