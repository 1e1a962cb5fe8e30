#include "testing/check/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "value/brief.h"

namespace loam::testing::check {
namespace {

std::string name_of(const Path& path) { return path.empty() ? "the object" : argument_text(path); }

/// Two lines. What is secret on one side is shown on neither.
std::string side_by_side(const Path& path, std::string_view first_label, const Value& first,
                         std::string_view second_label, const Value& second) {
  const bool secret = part_at(first, path).deep_marks() != Marks::none ||
                      part_at(second, path).deep_marks() != Marks::none;
  const auto line = [&](std::string_view label, const Value& whole) {
    const Value part = part_at(whole, path).deep_unmarked();
    return fmt::format(
        "\n  {:<15}{}", label,
        brief_text(secret && part.is_present() ? part.marked(Marks::sensitive) : part));
  };
  return line(first_label, first) + line(second_label, second);
}

bool is_blank(const Value& value) {
  return value.is_null() || (value.is_known() && value.type().is_collection() && value.size() == 0);
}

bool has_drifted(const plan::Plan& plan, const address::Instance& address) {
  return std::ranges::find(plan.drift, address, &plan::Change::address) != plan.drift.end();
}

/// Whether the attribute that a path leads to or into is one that the provider may decide.
bool is_computed(const schema::Block* block, const Path& path) {
  for (const PathStep& step : path) {
    if (block == nullptr) break;
    if (step.kind != PathStep::Kind::attribute) continue;
    if (const schema::Attribute* attribute = block->find_attribute(step.key.as_string())) {
      if (attribute->computed) return true;
      block = attribute->nested.get();
    } else if (const schema::NestedBlock* nested = block->find_block(step.key.as_string())) {
      block = nested->block.get();
    }
  }
  return false;
}

}  // namespace

bool is_breach(const Diagnostic& diagnostic) {
  constexpr std::array<std::string_view, 14> codes{
      "check-import-differs", "check-object-vanished", "check-plan-not-empty", "check-read-differs",
      "final-plan-differs",   "invalid-plan",          "invalid-refresh",      "invalid-upgrade",
      "object-after-destroy", "provider-bad-reply",    "provider-crashed",     "result-differs",
      "server-value",         "unknown-after-apply"};
  return std::ranges::find(codes, diagnostic.code) != codes.end();
}

bool changes_object(const plan::Change& change) {
  return change.address.resource.mode == address::Mode::managed &&
         change.action != plan::Action::no_op;
}

Diagnostic& Findings::place(Diagnostic& diagnostic, const address::Instance& address) const {
  if (const config::Config* module = root_.descendant(address.module.path())) {
    const auto& resources = module->module->resources;
    if (const auto found = resources.find(address.resource); found != resources.end()) {
      diagnostic.at(found->second.range);
    }
  }
  return diagnostic.about(address.text());
}

void Findings::report_changes(const plan::Plan& plan) {
  // Unknown values mostly follow from another change, so they are blamed only if there is none.
  std::vector<std::pair<const plan::Change*, Path>> known;
  std::vector<std::pair<const plan::Change*, Path>> unknown;
  bool is_explained = false;
  for (const plan::Change& change : plan.changes) {
    if (!changes_object(change)) continue;
    if (has_drifted(plan, change.address)) {
      is_explained = true;
      continue;
    }
    for (Path& path : differing_paths(change.before, change.after)) {
      (part_at(change.after, path).is_known() ? known : unknown)
          .emplace_back(&change, std::move(path));
    }
  }
  for (const auto& [change, path] : known.empty() && !is_explained ? unknown : known) {
    report_change(*change, path);
  }
}

void Findings::report_change(const plan::Change& change, const Path& path) {
  const Value after = part_at(change.after, path);
  std::string_view mend = "Plan the stored value of {0} where the configured one means the same.";
  if (after.is_null()) {
    mend = "Declare {0} both Optional and Computed, so that it keeps the server's value.";
  } else if (!after.is_known()) {
    mend = "Keep the stored value of {0} in a plan that changes nothing else.";
  }
  place(diagnostics_.error("check-plan-not-empty"_code, "Plan is not empty after apply"),
        change.address)
      .because(fmt::format(
          "Straight after it was applied, {} would be {} because of {}.\n{}", change.address.text(),
          change.action == plan::Action::update ? "updated" : "replaced", name_of(path),
          side_by_side(path, "stored:", change.before, "planned:", change.after)))
      .fix(fmt::format(fmt::runtime(mend), name_of(path)) +
           " If it comes from a function such as timestamp(), give the example a fixed value.");
}

bool Findings::report_drift(const plan::Plan& plan) {
  bool all_exist = true;
  for (const plan::Change& drift : plan.drift) {
    if (!changes_object(drift)) continue;
    if (drift.after.is_null()) {
      all_exist = false;
      place(diagnostics_.error("check-object-vanished"_code, "Provider cannot find its object"),
            drift.address)
          .because(fmt::format("A read of {} straight after the apply says that it does not exist.",
                               drift.address.text()))
          .fix("Store all that a read needs to find it, and end a create only once a read does.");
      continue;
    }
    const bool stays = std::ranges::none_of(plan.changes, [&](const plan::Change& change) {
      return change.address == drift.address && changes_object(change);
    });
    const schema::Schema schema =
        plan.schemas.find(drift.provider.provider, drift.address.resource);
    for (const Path& path : differing_paths(drift.before, drift.after)) {
      const bool is_providers = is_computed(schema.block.get(), path);
      report_difference_on_read(drift, path, is_providers && stays);
    }
  }
  return all_exist;
}

void Findings::report_difference_on_read(const plan::Change& drift, const Path& path,
                                         bool harmless) {
  const std::string name = name_of(path);
  const Value stored = part_at(drift.before, path);
  Diagnostic& diagnostic =
      harmless
          ? diagnostics_.warning("check-computed-drifts"_code, "Computed value changes on read")
          : diagnostics_.error("check-read-differs"_code, "Read disagrees with apply");
  place(diagnostic, drift.address)
      .because(fmt::format("For {}, a read straight after the apply gives another {}.\n{}",
                           drift.address.text(), name,
                           side_by_side(path, "applied:", drift.before, "read:", drift.after)));
  if (harmless) {
    diagnostic.fix(fmt::format("Unless {} does change by itself, set it as a read does.", name));
  } else if (is_blank(stored) && is_blank(part_at(drift.after, path))) {
    diagnostic.fix(fmt::format("Where {} has no elements, keep it null or empty as it was.", name));
  } else if (stored.is_null()) {
    diagnostic.fix(fmt::format(
        "Declare {} both Optional and Computed, and set it in create and update too.", name));
  } else {
    diagnostic.fix(fmt::format(
        "Make sure that {} reaches the API. If that spells it otherwise or never returns it, keep "
        "the stored value in a read.",
        name));
  }
}

void Findings::report_import(const address::Instance& address, const Value& made,
                             const Value& imported, const std::set<std::string>& ignored) {
  for (const Path& path : differing_paths(made, imported)) {
    const std::string attribute = path.empty() ? "" : std::string(path.front().key.as_string());
    // No API can tell whether nothing was written as null or as an empty collection.
    if (ignored.contains(attribute) ||
        (is_blank(part_at(made, path)) && is_blank(part_at(imported, path)))) {
      continue;
    }
    place(diagnostics_.error("check-import-differs"_code, "Import gives another object"), address)
        .because(fmt::format("Imported, {} has another {} than it was created with.\n{}",
                             address.text(), name_of(path),
                             side_by_side(path, "created:", made, "imported:", imported)))
        .fix(fmt::format("Set {} in a read. If the API never returns it, add -import-ignore={}.{}",
                         name_of(path), address.resource.type, attribute));
  }
}

void Findings::report_survivor(const address::Instance& address) {
  place(diagnostics_.warning("check-object-survives"_code, "Destroyed object is not reported gone"),
        address)
      .because(fmt::format("A read of {} after its destroy still gives an object, or fails.",
                           address.text()))
      .fix(
          "That is right for a type that exists only in the state. Otherwise see whether the "
          "object is still there, and return null from the read of one that is gone.");
}

}  // namespace loam::testing::check
