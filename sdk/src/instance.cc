#include "instance.h"

#include <fmt/core.h>

#include "access.h"
#include "fitting.h"

namespace loam::sdk::detail {
namespace {

void collect_secrets(const Model& model, const Value& object, SecretTexts& secrets) {
  if (!model.block->has_sensitive && !model.block->has_write_only) return;
  for (const Part& part : model.parts) {
    const Value value = part.in(object);
    if (part.declared->sensitive || part.declared->write_only) {
      secrets.add(value.marked(Marks::sensitive));
    } else if (part.nested && part.member.is_single()) {
      collect_secrets(*part.nested, value, secrets);
    } else if (part.nested) {
      for (const Value& inner : value.elements()) collect_secrets(*part.nested, inner, secrets);
    }
  }
}

}  // namespace

Instance::Instance(const Subject& subject, Value value, CallState& call)
    : model_(*subject.model), call_(call), object_(subject.code->make()), given_(std::move(value)) {
  collect_secrets(model_, given_, call_.secrets);
  std::vector<ValueError> errors;
  const Value readable = fit_object(*model_.declaration, given_, errors);
  require_fit(errors);
  load_object(*model_.declaration, Access::dynamic(readable), get());
  as_loaded_ = stored(call_);
}

Instance::~Instance() {
  if (!model_.block->has_sensitive) return;
  CallState unreported{call_.stop};
  collect_secrets(model_, stored(unreported), call_.secrets);
}

Value Instance::stored(CallState& call) const {
  std::vector<Value::Entry> entries;
  for (const Member& member : model_.declaration->members) {
    if (!member.store) continue;
    try {
      entries.emplace_back(member.name, Access::value(member.store(get())));
    } catch (const Error& error) {
      call.error(error.what(),
                 fmt::format("The provider's value for {} cannot be kept. {}", member.name,
                             error.detail()),
                 {PathStep::attribute(member.name)});
    }
  }
  return model_.typed(Value::object(std::move(entries)));
}

Value Instance::value() const { return with_changes(given_, as_loaded_, stored(call_)); }

Value with_changes(const Value& original, const Value& before, const Value& after) {
  if (after == before) return original;
  const bool pairs_up = original.size() != 0 && after.size() != 0 && !after.is(TypeKind::set) &&
                        original.kind() == after.kind() && before.kind() == after.kind();
  if (!pairs_up) return after;
  std::vector<Value> elements(after.elements().begin(), after.elements().end());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const Value* first = schema::counterpart(after, i, original);
    const Value* second = schema::counterpart(after, i, before);
    if (first != nullptr && second != nullptr)
      elements[i] = with_changes(*first, *second, elements[i]);
  }
  return after.with_elements(std::move(elements));
}

}  // namespace loam::sdk::detail
