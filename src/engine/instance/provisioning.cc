#include "engine/instance/provisioning.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "provisioner/provisioner.h"
#include "value/secret_texts.h"

namespace loam::engine {
namespace {

bool is_for(const ProvisionerFacts& provisioner, Occasion occasion) {
  return provisioner.config->on_destroy == (occasion == Occasion::destroy);
}

Value evaluate_connection(const ProvisionerFacts& provisioner, const hcl::Scope& scope,
                          Diagnostics& diagnostics) {
  if (!provisioner.connection) return {};
  return provisioner.connection->decoder.evaluate(scope, diagnostics);
}

void run_provisioner(Subject& subject, const ProvisionerFacts& provisioner,
                     const hcl::Scope& scope) {
  const Context& context = subject.run.context;
  const std::string& type = provisioner.config->type;
  Diagnostics& diagnostics = subject.diagnostics;
  const Value config = provisioner.body->decoder.evaluate(scope, diagnostics);
  const Value connection = evaluate_connection(provisioner, scope, diagnostics);
  if (subject.failed()) return;

  const auto report = [&](event::Kind kind, std::string_view text = {}) {
    context.events.report(
        {.kind = kind, .address = subject.address, .provisioner = type, .text = text});
  };
  const Marks marks = config.deep_marks();
  const std::string hidden = has(marks, Marks::sensitive)
                                 ? "(output suppressed due to sensitive value in config)"
                                 : "(output suppressed due to ephemeral value in config)";
  SecretTexts of_connection;
  of_connection.add(connection);
  report(event::Kind::provision_start);
  const std::optional<Failure> failure =
      provisioner::run({type, config.deep_unmarked(), connection.deep_unmarked(), context.directory,
                        context.environment, context.cancellation, [&](std::string_view line) {
                          report(event::Kind::provision_output,
                                 marks == Marks::none ? of_connection.masked(line) : hidden);
                        }});
  report(failure ? event::Kind::provision_errored : event::Kind::provision_complete);
  if (!failure || (provisioner.config->continue_on_failure && !context.cancellation.requested())) {
    return;
  }
  const bool lacks_command =
      type == "local-exec" && config.deep_unmarked().get("command").as_string().empty();
  diagnostics
      .error("provisioner-failed"_code,
             lacks_command ? "Invalid local-exec provisioner command" : type + " provisioner error")
      .at(provisioner.config->body->missing_item_range())
      .because(marks == Marks::none ? of_connection.masked(failure->message)
                                    : "It failed " + hidden + ".")
      .fix(provisioner.config->on_destroy
               ? "Mend it and apply again; the object has not been destroyed."
               : "Mend it and apply again; the object is tainted and will be replaced.");
}

}  // namespace

void validate_provisioners(const Provisioning& provisioning, const hcl::Scope& scope,
                           Diagnostics& diagnostics) {
  for (const ProvisionerFacts& provisioner : provisioning.provisioners) {
    const config::Provisioner& block = *provisioner.config;
    if (!provisioner.body) {
      const std::vector<std::string> types = {"file", "local-exec", "remote-exec"};
      diagnostics.error("unknown-provisioner"_code, "Unsupported provisioner")
          .at(block.range)
          .because(fmt::format("There is no provisioner {}.", quote(block.type)))
          .fix(did_you_mean(block.type, types, "Use one of: " + join(types, ", ") + "."));
      continue;
    }
    Diagnostics problems = provisioner.body->problems;
    if (provisioner.connection) problems.append(provisioner.connection->problems);
    const Value config = provisioner.body->decoder.evaluate(scope, problems);
    static_cast<void>(evaluate_connection(provisioner, scope, problems));
    if (!problems.has_errors()) {
      provisioner::validate(block.type, config.deep_unmarked(), block.range, problems);
    }
    diagnostics.append(std::move(problems));
  }
}

bool has_provisioners(const Provisioning& provisioning, Occasion occasion) {
  return std::any_of(provisioning.provisioners.begin(), provisioning.provisioners.end(),
                     [&](const ProvisionerFacts& each) { return is_for(each, occasion); });
}

void run_provisioners(Subject& subject, const Provisioning& provisioning, Occasion occasion,
                      const hcl::Scope& scope) {
  for (const ProvisionerFacts& provisioner : provisioning.provisioners) {
    if (subject.failed()) return;
    if (is_for(provisioner, occasion)) run_provisioner(subject, provisioner, scope);
  }
}

}  // namespace loam::engine
