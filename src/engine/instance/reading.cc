#include "engine/instance/reading.h"

#include <algorithm>

#include "engine/instance/arguments.h"
#include "engine/instance/instances.h"
#include "engine/run/masking.h"

namespace loam::engine {
namespace {

bool check_result(Subject& subject, const Value& result) {
  if (result.is_null()) {
    subject.blame_provider("null-result"_code, "Provider produced null object", "gave no object.",
                           "return an object, or an error.");
  } else if (!result.is_wholly_known()) {
    subject.blame_provider("unknown-result"_code, "Provider produced invalid object",
                           "gave an object with unknown values.",
                           "set every attribute, if only to null.");
  }
  return !subject.failed();
}

/// OpenTofu follows the errors of `terraform_remote_state` with this one, unless they concern its
/// arguments.
void sum_up_remote_state_failure(Subject& subject) {
  if (subject.type() != "terraform_remote_state") return;
  for (const Diagnostic& problem : subject.diagnostics) {
    if (problem.code.starts_with("backend-")) return;
  }
  subject.diagnostics.error("remote-state-failed"_code,
                            subject.address.text() + ": Unable to read remote state");
}

}  // namespace

std::optional<Value> read_data_source(Subject& subject, const Value& config) {
  const Value unmarked = config.deep_unmarked();
  if (!subject.accept(without_secrets(
          subject.provider->validate(address::Mode::data, subject.type(), unmarked), {config}))) {
    return std::nullopt;
  }
  subject.report(event::Kind::apply_start, plan::Action::read);
  const Value meta = subject.type() == "terraform_remote_state"
                         ? Value::string(subject.address.text())
                         : subject.meta;
  provider::ObjectReply reply = subject.provider->read_data(subject.type(), unmarked, meta);
  if (!subject.accept(without_secrets(std::move(reply.problems), {config})) ||
      !check_result(subject, reply.value)) {
    sum_up_remote_state_failure(subject);
    subject.report(event::Kind::apply_errored, plan::Action::read);
    return std::nullopt;
  }
  Value result = marked_like(subject.block(), reply.value, config);
  subject.report(event::Kind::apply_complete, plan::Action::read, result);
  return result;
}

state::ObjectPtr data_object(const Subject& subject, const Value& result, const Value& config) {
  return with_value({}, subject.schema,
                    mark_paths(unknowns_as_null(result.deep_unmarked()),
                               marked_paths(config, Marks::sensitive), Marks::sensitive));
}

std::optional<Value> read_for_check(Subject& subject, const Frame& frame, const Value& config) {
  Diagnostics problems;
  std::optional<Value> result;
  {
    Subject probe(subject.run, subject.node, subject.address, problems);
    if (probe.connect(*subject.provider_node, subject.provider_key)) {
      result = read_data_source(probe, config);
    }
  }
  if (!result) {
    const Diagnostic& cause = *std::ranges::find_if(problems, &Diagnostic::is_error);
    const Declaration& check = *frame.site.facts->find("check." + subject.config().check);
    subject.run.checks.report(subject.run.program.nodes[frame.site.node_of(check)], frame.address,
                              {}, state::CheckStatus::fail,
                              cause.summary + (cause.detail.empty() ? "" : ": " + cause.detail));
  }
  append_as_warnings(std::move(problems), subject.diagnostics);
  return result;
}

Value open_ephemeral(Subject& subject, const ModuleScope& scope, bool must_wait) {
  Value unknown = Value::unknown(subject.block().type).marked(Marks::ephemeral);
  if (!check_preconditions(subject, scope)) return unknown;
  const Value config = evaluate_arguments(*subject.node->declaration, scope, subject.diagnostics);
  if (subject.failed()) return unknown;
  if (must_wait || !config.is_wholly_known()) {
    subject.report(event::Kind::open_deferred);
    return unknown;
  }
  const Value unmarked = config.deep_unmarked();
  provider::Provider& provider = *subject.provider;
  if (!subject.accept(without_secrets(
          provider.validate(address::Mode::ephemeral, subject.type(), unmarked), {config}))) {
    return unknown;
  }
  subject.report(event::Kind::open_start);
  provider::ObjectReply reply = provider.open(subject.type(), unmarked);
  if (!subject.accept(without_secrets(std::move(reply.problems), {config}))) return unknown;
  subject.run.leases.keep({&provider, subject.address, subject.config().range,
                           std::move(reply.private_data), reply.renew_at});
  if (!check_result(subject, reply.value)) return unknown;
  subject.report(event::Kind::open_complete);
  Value result = marked_like(subject.block(), reply.value, config).marked(Marks::ephemeral);
  check_postconditions(subject, scope, result);
  return result;
}

Parts open_ephemerals(Run& run, const Node& node, Diagnostics& diagnostics) {
  std::vector<Slot> slots = expand_resource(run, node, diagnostics);
  const std::size_t count = slots.size();
  return {count, [&run, &node, slots = std::move(slots)](std::size_t part, Diagnostics& problems) {
            const Slot& slot = slots[part];
            Subject subject(run, &node, slot.address(), problems);
            if (!subject.connect(*slot.frame, slot.iteration())) return;
            slot.set(open_ephemeral(subject, slot.scope(run), false));
          }};
}

}  // namespace loam::engine
