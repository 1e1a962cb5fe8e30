#include <fmt/core.h>

#include <algorithm>

#include "engine/applying/operations.h"
#include "engine/instance/arguments.h"
#include "engine/instance/breach.h"
#include "engine/instance/difference.h"
#include "engine/instance/hints.h"
#include "engine/instance/instances.h"
#include "engine/instance/provisioning.h"
#include "engine/instance/reading.h"
#include "engine/planning/generate_config.h"
#include "engine/run/masking.h"
#include "schema/change_rules.h"
#include "schema/server_values.h"
#include "value/brief.h"
#include "value/compare.h"

namespace loam::engine {
namespace {

/// One managed instance, from its second plan to its provisioners.
class Write {
 public:
  Write(Subject& subject, Ledger& ledger, Surprises& surprises, const Operation& operation,
        const Slot& slot, Value config)
      : subject_(subject),
        ledger_(ledger),
        surprises_(surprises),
        operation_(operation),
        planned_(*operation.change),
        slot_(slot),
        config_(std::move(config)),
        creates_(planned_.action != plan::Action::update),
        action_(creates_ ? plan::Action::create : plan::Action::update),
        prior_(creates_ ? Prior{nullptr, Value::null(subject.block().type)}
                        : Prior{ledger.find(subject.address, {}), planned_.before}),
        hints_(prior_.object ? prior_.object->hints : state::ObjectHints()) {}

  /// False if it is put off until the next plan.
  bool perform() {
    const std::optional<plan::Change> final = plan_change(subject_, prior_, {config_});
    if (!final) return true;
    // Providers stop only the calls in flight, so a change begun now would run to its end.
    if (subject_.run.context.cancellation.requested()) return false;
    if (const std::vector<ValueError> faults = departures_from_plan(*final); !faults.empty()) {
      if (surprises_.reach(*subject_.node)) return false;
      report_breach(subject_, Breach::final_plan, faults,
                    {prior_.value, config_, planned_.after, final->after});
    } else if (final->action ==
               plan::Action::no_op) {  // The unknowns have turned out as they were.
      dependencies_ = prior_.object->dependencies;
      store(final->after, prior_.object->private_data, false, nullptr);
    } else {
      carry_out(*final);
    }
    return true;
  }

 private:
  /// Without marks, and without the server values that the plan only expects to stay.
  [[nodiscard]] Value as_promised(const Value& object) const {
    return schema::without_server_values(object.deep_unmarked(), hints_.server_values);
  }

  [[nodiscard]] std::vector<ValueError> departures_from_plan(const plan::Change& final) const {
    std::vector<ValueError> faults = schema::broken_promises(
        subject_.block(), as_promised(planned_.after), as_promised(final.after), false);
    if (plan::is_replace(final.action)) {
      faults.push_back({final.replace_paths.empty() ? Path() : final.replace_paths.front(),
                        "the update has become a replacement"});
    }
    return faults;
  }

  void carry_out(const plan::Change& final) {
    // Where only the secrecy of a value has changed, there is nothing to ask the provider for.
    const bool is_real = creates_ || !known_equal(prior_.value, final.after);
    const state::Intent intent{creates_ ? state::Intent::Kind::create : state::Intent::Kind::update,
                               subject_.address};
    if (is_real && !ledger_.intend(subject_, intent)) return;
    subject_.report(event::Kind::apply_start, action_, prior_.value);
    if (is_real) {
      ask_provider(final, intent);
    } else {
      store(final.after, prior_.object->private_data, false, nullptr);
    }
    if (creates_ && stored_) provision();
    subject_.report(subject_.failed() ? event::Kind::apply_errored : event::Kind::apply_complete,
                    action_, result_);
  }

  void ask_provider(const plan::Change& final, const state::Intent& intent) {
    const schema::Block& block = subject_.block();
    const Value promised = as_promised(final.after);
    provider::ObjectReply reply = subject_.provider->apply(
        {subject_.type(), as_promised(prior_.value), config_.deep_unmarked(), promised,
         final.private_data, subject_.meta});
    const state::Intent* settled = settled_by(reply, intent);
    const bool succeeded =
        subject_.accept(without_secrets(std::move(reply.problems), {prior_.value, config_}));
    if (!reply.value.is_present()) {
      // What was there stays as it was, the object that a replacement would have deposed too.
      // A create that ends with neither object nor error may have made one, so it stays open.
      ledger_.update(subject_, creates_ && succeeded ? nullptr : settled, [](state::Instance&) {});
      if (succeeded) blame_for_absence();
      return;
    }
    const Value result = marked_like(block, unknowns_as_null(reply.value), final.after);
    const bool is_checked = succeeded && !reply.legacy_type_system;
    const bool expected_any = !hints_.server_values.empty();
    if (succeeded) {
      remember(final, promised, result, is_checked);
    } else {
      hints_ = {unchanged_server_values(hints_.server_values, prior_.value, result)};
    }
    // Until its provisioners have run, a crash must leave a new object tainted.
    const bool provisions =
        has_provisioners(subject_.node->declaration->provisioning, Occasion::create);
    store(result, std::move(reply.private_data), creates_ && (!succeeded || provisions), &intent);

    if (succeeded && !reply.value.is_wholly_known()) {
      report_unknowns(final, reply.value);
    } else if (succeeded && subject_.run.context.audits_providers) {
      audit({prior_.value, config_, final.after, result}, reply.legacy_type_system);
    } else if (is_checked) {
      report_breach(subject_, Breach::result,
                    schema::broken_promises(block, promised, as_promised(result), false),
                    {prior_.value, config_, final.after, result});
      if (!subject_.failed() && (expected_any || !hints_.server_values.empty())) report_surprises();
    }
  }

  void remember(const plan::Change& final, const Value& promised, const Value& result,
                bool is_checked) {
    hints_ = {};
    if (subject_.provider_node->provider_config.provider.is_builtin()) return;
    if (is_checked && !subject_.run.context.strict_providers) {
      hints_.server_values =
          schema::find_server_values(subject_.block(), promised, result.deep_unmarked());
    }
    if (creates_) return;
    // What the provider has undone at once is what the next plan will ask for again.
    hints_.last_update = update_digest(result, final.after);
    if (hints_.last_update.empty()) hints_.last_update = update_digest(prior_.value, final.after);
  }

  /// Tells server values from other departures, as they are mended in another way.
  void audit(const Stages& stages, bool waived) {
    const schema::Block& block = subject_.block();
    const Value planned = stages.planned.deep_unmarked();
    const Value result = stages.returned.deep_unmarked();
    const std::vector<Path> supplied = schema::find_server_values(block, planned, result);
    std::vector<ValueError> faults;
    faults.reserve(supplied.size());
    for (const Path& path : supplied) faults.push_back({path});
    report_breach(subject_, Breach::server_value, faults, stages, waived);
    faults = schema::broken_promises(block, planned,
                                     schema::without_server_values(result, supplied), false);
    report_breach(subject_, Breach::result, faults, stages, waived);
  }

  void report_surprises() {
    const Value reviewed = planned_.after.deep_unmarked();
    const Value result = result_.deep_unmarked();
    if (schema::broken_promises(subject_.block(), reviewed, result, true).empty()) return;
    surprises_.add(*subject_.node);
    std::vector<ValueError> news;
    for (const Path& path : hints_.server_values) {
      if (value_at(reviewed, path) != value_at(result, path)) news.push_back({path});
    }
    report_breach(subject_, Breach::server_value, news,
                  {prior_.value, config_, planned_.after, result_});
  }

  void report_unknowns(const plan::Change& final, const Value& returned) {
    std::vector<ValueError> faults;
    for (Path& path : differing_paths(unknowns_as_null(returned), returned))
      faults.push_back({std::move(path)});
    report_breach(subject_, Breach::unknown, faults,
                  {prior_.value, config_, final.after, returned});
  }

  void blame_for_absence() {
    subject_.diagnostics
        .error("result-differs"_code, "Provider produced inconsistent result after apply")
        .at(subject_.config().range)
        .because(subject_.accusation("did not do what it had planned: it gave no object."))
        .fix(two_fixes(
            creates_ ? "The object may exist all the same. Look for it, and import it if it does."
                     : "Plan again, to see what became of the object.",
            "return the object, and wait for it if the API does not list it at once."));
  }

  void store(const Value& value, std::string private_data, bool tainted,
             const state::Intent* finished) {
    result_ = value;
    stored_ = with_value({.tainted = tainted,
                          .private_data = std::move(private_data),
                          .dependencies = dependencies_,
                          .create_before_destroy = planned_.create_before_destroy,
                          .hints = hints_},
                         subject_.schema, value);
    ledger_.update(subject_, finished, [&](state::Instance& instance) {
      if (!operation_.deposed.empty() && instance.current) {
        instance.deposed[operation_.deposed] = instance.current;
      }
      instance.current = stored_;
    });
    slot_.set(value);
  }

  void provision() {
    run_provisioners(subject_, subject_.node->declaration->provisioning, Occasion::create,
                     slot_.scope(subject_.run).with_self(result_));
    if (stored_->tainted == subject_.failed()) return;
    auto settled = std::make_shared<state::Object>(*stored_);
    settled->tainted = subject_.failed();
    ledger_.update(subject_, nullptr,
                   [&](state::Instance& instance) { instance.current = settled; });
  }

  Subject& subject_;
  Ledger& ledger_;
  Surprises& surprises_;
  const Operation& operation_;
  const plan::Change& planned_;
  const Slot& slot_;
  const Value config_;
  const bool creates_;
  const plan::Action action_;
  const Prior prior_;
  state::ObjectHints hints_;  // The prior object's, until there is a result.
  state::Dependencies dependencies_ = subject_.node->dependencies;
  Value result_;
  state::ObjectPtr stored_;
};

void perform_read(Subject& subject, Ledger& ledger, const Slot& slot, const Value& config) {
  const std::optional<Value> result = subject.config().check.empty()
                                          ? read_data_source(subject, config)
                                          : read_for_check(subject, *slot.frame, config);
  if (subject.failed() || !result) return;  // The failed read of a check leaves what was planned.
  slot.set(*result);
  ledger.update(subject, nullptr, [&](state::Instance& instance) {
    instance.current = data_object(subject, *result, config);
  });
}

}  // namespace

bool perform_write(Run& run, Ledger& ledger, Surprises& surprises, const Operation& operation,
                   Diagnostics& diagnostics) {
  const plan::Change& change = *operation.change;
  Subject subject(run, operation.node, change.address, diagnostics);
  const std::optional<Slot> slot = find_slot(run, *operation.node, change.address);
  if (!slot) {
    if (surprises.reach(*operation.node)) return false;
    diagnostics.error("instances-changed"_code, "Instances changed since the plan")
        .at(subject.config().range)
        .because(fmt::format("The plan has {}, but count or for_each no longer gives it.",
                             change.address.text()))
        .fix("Plan again, and keep the files that these expressions read unchanged until apply.");
    return true;
  }
  const Trail trail(*slot->frame, operation.node->declaration->name, diagnostics);
  if (!subject.connect(run.program.nodes[operation.provider], change.provider_key)) return true;
  if (change.import_id && !plan::is_replace(change.action))
    report_import(subject, *change.import_id);

  const ModuleScope scope = slot->scope(run);
  if (!check_preconditions(subject, scope)) return true;
  if (change.action != plan::Action::no_op) {
    const Declaration& block = *operation.node->declaration;
    const Value config = block.generated ? generated_arguments(subject.block(), change.before)
                                         : evaluate_arguments(block, scope, diagnostics);
    if (subject.failed()) return true;
    if (!config.is_wholly_known()) {
      if (surprises.reach(*operation.node)) return false;
      diagnostics.error("unknown-at-apply"_code, "Configuration contains unknown value")
          .at(subject.config().range)
          .because(
              "It refers to an object that this apply leaves out, and that does not exist yet.")
          .fix("Include that object, or apply without -target and -exclude.");
    } else if (change.action == plan::Action::read) {
      perform_read(subject, ledger, *slot, config);
    } else if (!Write(subject, ledger, surprises, operation, *slot, config).perform()) {
      return false;
    }
  }
  if (!subject.failed())
    check_postconditions(subject, scope, slot->values().instance(slot->position));
  return true;
}

const state::Intent* settled_by(const provider::ObjectReply& reply, const state::Intent& intent) {
  const auto is_silence = [](const provider::Problem& problem) {
    const std::string& code = problem.diagnostic.code;
    return code == "provider-crashed" || code == "provider-call-failed" ||
           code == "provider-bad-reply";
  };
  return std::ranges::any_of(reply.problems, is_silence) ? nullptr : &intent;
}

void report_import(const Subject& subject, const std::string& id) {
  subject.report(event::Kind::apply_import_start, plan::Action::no_op, {}, id);
  subject.report(event::Kind::apply_import_complete, plan::Action::no_op, {}, id);
}

}  // namespace loam::engine
