#include "engine/applying/operations.h"
#include "engine/instance/provisioning.h"
#include "engine/planning/removals.h"
#include "engine/run/masking.h"

namespace loam::engine {
namespace {

/// They come from the resource's block, or else from the `removed` block that took its place.
void run_destroy_provisioners(Subject& subject, const Value& self) {
  Run& run = subject.run;
  const Site* site = subject.node ? subject.node->site : nullptr;
  const Provisioning* provisioning = site ? &subject.node->declaration->provisioning : nullptr;
  if (!site) {
    const Removal removal = find_removal(run.program, subject.address.config());
    if (!removal.block) return;
    site = removal.site;
    provisioning = &site->facts->removed.at(removal.block);
  }
  const Iteration iteration{subject.address.key, Value::unknown()};
  run_provisioners(subject, *provisioning, Occasion::destroy,
                   ModuleScope(run, *site, iteration).with_self(self));
}

void destroy(Subject& subject, Ledger& ledger, const plan::Change& change,
             const state::Object& object) {
  const state::Intent intent{state::Intent::Kind::destroy, subject.address, subject.deposed};
  if (!ledger.intend(subject, intent)) return;
  const Value nothing = Value::null(subject.block().type);
  // In a replacement, the plan's private data belongs to the new object.
  const std::string& private_data =
      change.action == plan::Action::destroy ? change.private_data : object.private_data;
  provider::ObjectReply reply =
      subject.provider->apply({subject.type(), change.before.deep_unmarked(), nothing, nothing,
                               private_data, subject.meta});
  const state::Intent* settled = settled_by(reply, intent);
  const bool succeeded =
      subject.accept(without_secrets(std::move(reply.problems), {change.before}));
  ledger.update(subject, settled, [&](state::Instance& instance) {
    if (reply.value.is_present()) {
      state::Object remains = object;
      remains.private_data = std::move(reply.private_data);
      const Value value =
          marked_like(subject.block(), unknowns_as_null(reply.value), change.before);
      instance =
          with_object(&instance, subject.deposed, with_value(remains, subject.schema, value));
    } else if (succeeded) {
      instance = with_object(&instance, subject.deposed, nullptr);
    }
  });
  if (succeeded && reply.value.is_present()) {
    subject.blame_provider("object-after-destroy"_code,
                           "Provider returned invalid result object after apply",
                           "still gave an object after destroying it, so it stays in the state.",
                           "return null from a delete, or an error.");
  }
}

}  // namespace

void perform_removal(Run& run, Ledger& ledger, const Operation& operation,
                     Diagnostics& diagnostics) {
  const plan::Change& change = *operation.change;
  Subject subject(run, operation.node, change.address, diagnostics);
  subject.deposed = operation.deposed;
  if (!subject.connect(run.program.nodes[operation.provider], change.provider_key)) return;
  const state::ObjectPtr object = ledger.find(subject.address, subject.deposed);
  if (!object) return;
  if (change.import_id) report_import(subject, *change.import_id);

  const bool forgets = change.action == plan::Action::forget;
  if (forgets || change.address.resource.mode == address::Mode::data) {
    if (forgets) subject.report(event::Kind::forget_start, change.action, change.before);
    ledger.update(subject, nullptr, [&](state::Instance& instance) {
      instance = with_object(&instance, subject.deposed, nullptr);
    });
    if (forgets) subject.report(event::Kind::forget_complete, change.action);
    return;
  }
  subject.report(event::Kind::apply_start, plan::Action::destroy, change.before);
  if (!object->tainted && subject.deposed.empty()) run_destroy_provisioners(subject, change.before);
  if (!subject.failed()) destroy(subject, ledger, change, *object);
  subject.report(subject.failed() ? event::Kind::apply_errored : event::Kind::apply_complete,
                 plan::Action::destroy);
}

}  // namespace loam::engine
