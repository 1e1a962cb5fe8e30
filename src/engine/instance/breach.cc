#include "engine/instance/breach.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "schema/secrets.h"
#include "value/brief.h"

namespace loam::engine {
namespace {

struct Wording {
  Code code;
  const char* summary;
  const char* what;        // Continues "the provider…".
  const char* last_stage;  // Null if there is none after the plan.
  const char* for_user;    // `{0}` is the attribute.
  const char* for_author;
};

Wording wording_of(Breach breach) {
  switch (breach) {
    case Breach::plan:
      return {"invalid-plan"_code,
              "Provider produced invalid plan",
              "planned a wrong value",
              nullptr,
              "Set {0} to the planned value, or use another version of the provider.",
              "plan {0} as it is configured. For it to have a default, declare it both Optional "
              "and Computed."};
    case Breach::final_plan:
      return {"final-plan-differs"_code,
              "Provider produced inconsistent final plan",
              "departed from the plan once all values were known",
              "planned again",
              "The change was not made. Plan and apply again, now that the values it depends on "
              "are known; if this recurs, use another version of the provider.",
              "plan {0} as unknown unless it is sure to be the same in the apply."};
    case Breach::result:
      return {"result-differs"_code,
              "Provider produced inconsistent result after apply",
              "did not do what it had planned",
              "returned",
              "The object is stored as returned. Set {0} to the returned value, or use another "
              "version of the provider.",
              "return {0} as it was planned, also where the API spells the same value otherwise. "
              "If the API decides it, make it Computed and plan it as unknown."};
    case Breach::unknown:
      return {"unknown-after-apply"_code,
              "Provider returned invalid result object after apply",
              "left a value unknown",
              "returned",
              "The object is stored with null for {0}, which the next plan reads again.",
              "set {0}, if only to null, on every path through create and update."};
    case Breach::server_value: break;
  }
  return {"server-value"_code,
          "Provider supplied a value that it had not planned",
          "returned a value that nobody had set",
          "returned",
          "None is needed: Loam keeps the object, and remembers {0} as the server's. Setting it "
          "yourself ends this warning.",
          "declare {0} both Optional and Computed, and plan it as unknown when it is not set."};
}

Stages with_all_secrets_marked(const schema::Block& block, const Stages& stages) {
  const auto marked = [&](const Value& value) {
    const std::vector<Path> write_only = schema::write_only_paths(block, value.deep_unmarked());
    return schema::mark_sensitive(block, mark_paths(value, write_only, Marks::sensitive));
  };
  return {marked(stages.prior), marked(stages.configured), marked(stages.planned),
          marked(stages.returned)};
}

bool is_marked_in_any(const Stages& stages, const Path& path, Marks (Value::*marks)() const) {
  const std::array all{&stages.prior, &stages.configured, &stages.planned, &stages.returned};
  return std::ranges::any_of(all, [&](const Value* whole) {
    const std::optional<Value> part = value_at(*whole, path);
    return part && ((*part).*marks)() != Marks::none;
  });
}

/// Up to the first secret or set, since the keys in those are values too.
Path showable_part(const Stages& stages, const Path& path) {
  Path shown;
  for (const PathStep& step : path) {
    if (!step.key.type().is_primitive() || is_marked_in_any(stages, shown, &Value::marks)) break;
    shown.push_back(step);
  }
  return shown;
}

std::string attribute_name(const Path& path) {
  std::string name;
  for (const PathStep& step : path)
    name += step.key.type().is_primitive() ? path_text({step}) : "[*]";
  return name.empty() ? "the object" : name.substr(1);
}

std::string stages_table(const Stages& stages, const Path& path, bool secret,
                         const char* last_stage) {
  const auto line = [&](const std::string& stage, const Value& whole) {
    const Value part = part_at(whole, path).deep_unmarked();
    const bool hidden = secret && part.is_present();
    return fmt::format("\n  {:<15}{}", stage + ":",
                       brief_text(hidden ? part.marked(Marks::sensitive) : part));
  };
  return line("configured", stages.configured) + line("planned", stages.planned) +
         (last_stage ? line(last_stage, stages.returned) : "");
}

}  // namespace

void report_breach(Subject& subject, Breach breach, const std::vector<ValueError>& faults,
                   const Stages& stages, bool waived) {
  const bool audits = subject.run.context.audits_providers;
  if (faults.empty()) return;
  const bool goes_on = breach == Breach::server_value ||
                       (audits && (breach == Breach::plan || breach == Breach::result));
  const char* const note =
      waived ? "\n\nThe reply has the legacy-type-system flag, so an apply says nothing of this."
             : "";
  const Wording wording = wording_of(breach);
  const Stages marked = with_all_secrets_marked(subject.block(), stages);
  std::optional<Path> last;
  for (const ValueError& fault : faults) {
    const Path path = showable_part(marked, fault.path);
    const bool secret = is_marked_in_any(marked, path, &Value::deep_marks);
    if (std::exchange(last, path) == path && secret) continue;
    const std::string name = attribute_name(secret ? path : fault.path);
    std::string problem = path.empty() ? name : "." + name;
    if (!secret && !fault.message.empty()) problem += ": " + fault.message;
    Diagnostic& diagnostic = goes_on ? subject.diagnostics.warning(wording.code, wording.summary)
                                     : subject.diagnostics.error(wording.code, wording.summary);
    const std::string for_author = fmt::format(fmt::runtime(wording.for_author), name);
    diagnostic.at(secret ? subject.config().range : subject.locate(path))
        .because(fmt::format("{}\n{}{}",
                             subject.accusation(fmt::format("{}: {}.", wording.what, problem)),
                             stages_table(marked, path, secret, wording.last_stage), note))
        .fix(audits ? "In the provider, " + for_author
                    : two_fixes(fmt::format(fmt::runtime(wording.for_user), name), for_author));
  }
}

}  // namespace loam::engine
