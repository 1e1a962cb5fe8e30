#include "cli/plan_files.h"

#include "plan/file.h"
#include "plan/foreign.h"
#include "project/concealment.h"
#include "project/foreign_plan.h"
#include "project/saved_plan.h"
#include "project/sealed_files.h"

namespace loam::cli {

Flags plan_reading_flags() {
  return {switch_flag("install",
                      "For a plan of OpenTofu or Terraform, fetch and run the providers that it "
                      "locks, if their schemas are not stored yet.")};
}

std::optional<plan::Plan> decode_any_plan(Invocation& invocation, std::string_view bytes,
                                          const std::string& name) {
  if (!plan::looks_foreign(bytes)) return plan::decode_plan(bytes, name, invocation.diagnostics);
  const auto search = invocation.arguments.on("install") ? project::SchemaSearch::install
                                                         : project::SchemaSearch::store;
  return project::load_foreign_plan(invocation.project(), bytes, name, search,
                                    invocation.diagnostics);
}

std::optional<std::string> read_shown_file(Invocation& invocation, const std::string& name) {
  auto bytes = project::read_plan_file(invocation.path(name), name, invocation.diagnostics);
  if (!bytes || !encryption::is_sealed(*bytes)) return bytes;
  return project::decrypt_state_or_plan(invocation.project(), *std::move(bytes), name,
                                        invocation.diagnostics);
}

std::optional<plan::Plan> load_any_plan(Invocation& invocation, const std::string& name) {
  const auto bytes = read_shown_file(invocation, name);
  return bytes ? decode_any_plan(invocation, *bytes, name) : std::nullopt;
}

std::optional<plan::Plan> concealed_plan(const Invocation& invocation, const plan::Plan& plan) {
  return invocation.view_options().show_sensitive ? std::nullopt : project::concealed(plan);
}

void view_plan(Invocation& invocation, const plan::Plan& plan) {
  const std::optional<plan::Plan> shown = concealed_plan(invocation, plan);
  invocation.view().plan(shown ? *shown : plan);
}

}  // namespace loam::cli
