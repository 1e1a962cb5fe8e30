#include <fmt/core.h>

#include "engine/applying/operations.h"
#include "engine/instance/arguments.h"
#include "engine/instance/difference.h"
#include "engine/instance/instances.h"
#include "engine/instance/provisioning.h"
#include "engine/instance/reading.h"
#include "schema/change_rules.h"
#include "value/compare.h"

namespace loam::engine {
namespace {

/// One managed instance, from its second plan to its provisioners.
class Write {
 public:
  Write(Subject& subject, Ledger& ledger, const Operation& operation, const Slot& slot)
      : subject_(subject),
        ledger_(ledger),
        operation_(operation),
        planned_(*operation.change),
        slot_(slot),
        creates_(planned_.action != plan::Action::update),
        action_(creates_ ? plan::Action::create : plan::Action::update) {}

  void perform(const Value& config) {
    Prior prior{nullptr, Value::null(subject_.block().type)};
    if (!creates_) prior = {ledger_.find(subject_.address, {}), planned_.before};
    const std::optional<plan::Change> final = plan_change(subject_, prior, {config});
    if (!final || !matches_plan(*final)) return;
    if (final->action == plan::Action::no_op) {  // The unknowns have turned out to be as they were.
      store(final->after, prior.object->private_data, false, nullptr);
      return;
    }

    // Where only the secrecy of a value has changed, there is nothing to ask the provider for.
    const bool is_real = creates_ || !known_equal(prior.value, final->after);
    const state::Intent intent{creates_ ? state::Intent::Kind::create : state::Intent::Kind::update,
                               subject_.address};
    if (is_real && !ledger_.intend(subject_, intent)) return;
    subject_.report(event::Kind::apply_start, action_, prior.value);
    if (is_real) {
      ask_provider(prior, config, *final, intent);
    } else {
      store(final->after, prior.object->private_data, false, nullptr);
    }
    if (creates_ && stored_) provision();
    subject_.report(subject_.failed() ? event::Kind::apply_errored : event::Kind::apply_complete,
                    action_, result_);
  }

 private:
  [[nodiscard]] bool is_secret(const Value& value) const {
    return (value.deep_marks() | planned_.after.deep_marks()) != Marks::none;
  }

  bool matches_plan(const plan::Change& final) {
    const auto refuse = [&](const std::string& what) {
      subject_.blame_provider("final-plan-differs"_code,
                              "Provider produced inconsistent final plan",
                              "departed from the plan once all values were known: " + what);
    };
    if (plan::is_replace(final.action)) refuse("the update has become a replacement.");
    for (const ValueError& fault :
         schema::broken_promises(subject_.block(), planned_.after.deep_unmarked(),
                                 final.after.deep_unmarked(), is_secret(final.after))) {
      refuse(fmt::format("{}: {}.", path_text(fault.path), fault.message));
    }
    return !subject_.failed();
  }

  void ask_provider(const Prior& prior, const Value& config, const plan::Change& final,
                    const state::Intent& intent) {
    const Value promised = final.after.deep_unmarked();
    provider::ObjectReply reply = subject_.provider->apply(
        {subject_.type(), prior.value.deep_unmarked(), config.deep_unmarked(), promised,
         final.private_data, subject_.meta});
    const bool succeeded = subject_.accept(std::move(reply.problems));
    if (!reply.value.is_present()) {
      // What was there stays as it was, the object that a replacement would have deposed too.
      ledger_.update(subject_, &intent, [](state::Instance&) {});
      if (succeeded) blame_result("it gave no object.");
      return;
    }
    const bool provisions =
        has_provisioners(subject_.node->declaration->provisioning, Occasion::create);
    const bool is_whole = reply.value.is_wholly_known();
    // Until its provisioners have run, a crash must leave a new object tainted.
    store(marked_like(subject_.block(), unknowns_as_null(reply.value), final.after),
          std::move(reply.private_data), creates_ && (!succeeded || provisions), &intent);
    if (succeeded && !is_whole) {
      subject_.blame_provider("unknown-after-apply"_code,
                              "Provider returned invalid result object after apply",
                              "left values unknown. They are stored as null.");
    } else if (succeeded && !reply.legacy_type_system) {
      for (const ValueError& fault : schema::broken_promises(
               subject_.block(), promised, result_.deep_unmarked(), is_secret(final.after))) {
        blame_result(fmt::format("{}: {}.", path_text(fault.path), fault.message));
      }
    }
  }

  void blame_result(const std::string& what) {
    subject_.blame_provider("result-differs"_code,
                            "Provider produced inconsistent result after apply",
                            "did not do what it had planned: " + what);
  }

  void store(const Value& value, std::string private_data, bool tainted,
             const state::Intent* finished) {
    const Node& node = *subject_.node;
    result_ = value;
    stored_ = with_value({.tainted = tainted,
                          .private_data = std::move(private_data),
                          .dependencies = node.dependencies,
                          .create_before_destroy = node.create_before_destroy},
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
  const Operation& operation_;
  const plan::Change& planned_;
  const Slot& slot_;
  const bool creates_;
  const plan::Action action_;
  Value result_;
  state::ObjectPtr stored_;
};

void perform_read(Subject& subject, Ledger& ledger, const plan::Change& change, const Slot& slot,
                  const Value& config) {
  const std::optional<Value> result = subject.config().check.empty()
                                          ? read_data_source(subject, config)
                                          : read_for_check(subject, *slot.frame, config);
  if (subject.failed()) return;
  // The failed read of a check leaves what was planned, with nothing in place of the results.
  const Value& value = result ? *result : change.after;
  slot.set(value);
  ledger.update(subject, nullptr, [&](state::Instance& instance) {
    instance.current = data_object(subject, value, config);
  });
}

}  // namespace

void perform_write(Run& run, Ledger& ledger, const Operation& operation, Diagnostics& diagnostics) {
  const plan::Change& change = *operation.change;
  Subject subject(run, operation.node, change.address, diagnostics);
  const std::optional<Slot> slot = find_slot(run, *operation.node, change.address);
  if (!slot) {
    diagnostics.error("instances-changed"_code, "Instances changed since the plan")
        .at(subject.config().range)
        .because(fmt::format("The plan has {}, but count or for_each no longer gives it.",
                             change.address.text()))
        .fix("Plan again, and keep the files that these expressions read unchanged until apply.");
    return;
  }
  const Trail trail(*slot->frame, operation.node->declaration->name, diagnostics);
  if (!subject.connect(run.program.nodes[operation.provider], change.provider_key)) return;
  if (change.import_id && !plan::is_replace(change.action))
    report_import(subject, *change.import_id);

  const ModuleScope scope = slot->scope(run);
  if (!check_preconditions(subject, scope)) return;
  if (change.action != plan::Action::no_op) {
    const Value config = evaluate_arguments(*operation.node->declaration, scope, diagnostics);
    if (subject.failed()) return;
    if (!config.is_wholly_known()) {
      diagnostics.error("unknown-at-apply"_code, "Configuration contains unknown value")
          .at(subject.config().range)
          .because(
              "It refers to an object that this apply leaves out, and that does not exist yet.")
          .fix("Include that object, or apply without -target and -exclude.");
    } else if (change.action == plan::Action::read) {
      perform_read(subject, ledger, change, *slot, config);
    } else {
      Write(subject, ledger, operation, *slot).perform(config);
    }
  }
  if (!subject.failed())
    check_postconditions(subject, scope, slot->values().instance(slot->position));
}

void report_import(const Subject& subject, const std::string& id) {
  subject.report(event::Kind::apply_import_start, plan::Action::no_op, {}, id);
  subject.report(event::Kind::apply_import_complete, plan::Action::no_op, {}, id);
}

}  // namespace loam::engine
