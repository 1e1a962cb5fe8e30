#include "engine/instance/refresh.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "engine/instance/hints.h"
#include "engine/run/masking.h"
#include "provider/old_objects.h"
#include "schema/change_rules.h"

namespace loam::engine {
namespace {

std::optional<Prior> converted(Subject& subject, state::Object stored, const Value& value) {
  if (value.is_null() || !value.is_wholly_known()) {
    subject.blame_provider("invalid-upgrade"_code, "Invalid resource state upgrade",
                           "turned the stored object into one that is null or partly unknown.",
                           "return a whole, known object from a state upgrade or move.");
    return std::nullopt;
  }
  const Value whole = schema::normalize_legacy(subject.block(), value);
  // Stored marks go on last: a write-only attribute is null, and keeps its mark all the same.
  const Value marked =
      mark_paths(marked_like(subject.block(), whole, {}), stored.sensitive_paths, Marks::sensitive);
  return Prior{with_value(std::move(stored), subject.schema, marked), marked};
}

}  // namespace

std::optional<Prior> upgrade(Subject& subject, const state::Object& stored) {
  if (stored.schema_version > subject.schema.version) {
    subject.diagnostics
        .error("stored-by-newer-provider"_code,
               "Resource instance managed by newer provider version")
        .because(fmt::format("{} is stored in version {} of its schema, and the installed provider "
                             "knows only up to {}.",
                             subject.address.text(), stored.schema_version, subject.schema.version))
        .fix("Raise the provider's version constraint and run `loam init -upgrade`.");
    return std::nullopt;
  }
  provider::ObjectReply reply =
      provider::upgrade_object(*subject.provider, subject.type(), subject.schema, stored);
  if (!subject.accept(std::move(reply.problems))) return std::nullopt;
  return converted(subject, stored, reply.value);
}

std::optional<Prior> change_type(Subject& subject, const state::Object& stored,
                                 const address::Provider& source_provider,
                                 const std::string& source_type) {
  provider::ObjectReply reply = subject.provider->move(subject.type(), source_provider, source_type,
                                                       provider::without_flat_attributes(stored));
  if (!subject.accept(std::move(reply.problems))) return std::nullopt;
  state::Object moved = stored;
  moved.private_data = std::move(reply.private_data);
  return converted(subject, std::move(moved), reply.value);
}

std::optional<Prior> refresh(Subject& subject, const Prior& prior) {
  subject.report(event::Kind::refresh_start, plan::Action::no_op, prior.value);
  const Value unmarked = prior.value.deep_unmarked();
  provider::ObjectReply reply =
      subject.provider->read(subject.type(), unmarked, prior.object->private_data, subject.meta);
  if (!subject.accept(without_secrets(std::move(reply.problems), {prior.value})))
    return std::nullopt;
  if (!reply.value.is_wholly_known()) {
    subject.blame_provider("invalid-refresh"_code, "Provider produced invalid object",
                           "described an existing object with unknown values.",
                           "set every attribute in a read, if only to null.");
    return std::nullopt;
  }
  Prior now{nullptr, Value::null(subject.block().type)};
  if (reply.value == unmarked && reply.private_data == prior.object->private_data) {
    now = prior;
  } else if (!reply.value.is_null()) {
    now.value = marked_like(subject.block(), schema::normalize_legacy(subject.block(), reply.value),
                            prior.value);
    state::Object object = *prior.object;
    object.private_data = std::move(reply.private_data);
    object.hints.server_values =
        unchanged_server_values(std::move(object.hints.server_values), unmarked, now.value);
    now.object = with_value(std::move(object), subject.schema, now.value);
  }
  subject.report(event::Kind::refresh_complete, plan::Action::no_op, now.value);
  return now;
}

std::optional<Prior> adopt(Subject& subject, const std::string& id) {
  provider::ImportReply reply = subject.provider->import(subject.type(), id);
  for (provider::Problem& problem : reply.problems) {
    subject.diagnostics.add(std::move(problem.diagnostic));
  }
  if (subject.failed()) return std::nullopt;
  std::erase_if(reply.objects, [](const auto& object) { return object.value.is_null(); });
  if (reply.objects.size() != 1 || reply.objects.front().type != subject.type()) {
    subject.blame_provider(
        "import-count"_code,
        reply.objects.empty() ? "Import returned no resources"
                              : "Multiple import states not supported",
        fmt::format("gave {} objects for the id {}, and Loam adopts exactly one of the type {}.",
                    reply.objects.size(), quote(id), subject.type()),
        "import one object for each id.");
    return std::nullopt;
  }
  provider::ImportedObject& found = reply.objects.front();
  const Value value = marked_like(subject.block(), found.value, {});
  std::optional<Prior> prior = refresh(
      subject,
      {with_value({.private_data = std::move(found.private_data)}, subject.schema, value), value});
  if (!prior || prior->object) return prior;
  subject.diagnostics.error("import-missing"_code, "Cannot import non-existent remote object")
      .because(fmt::format("The provider finds no object with the id {} for {}.", quote(id),
                           subject.address.text()))
      .fix("Check the id, and the provider's account and region.");
  return std::nullopt;
}

}  // namespace loam::engine
