#include "engine/run/frame.h"

namespace loam::engine {

void ResourceValues::reset(Expansion expansion, Type type) {
  expansion_ = std::move(expansion);
  values_.assign(expansion_.instances.size(), Value::unknown(type));
}

void ResourceValues::set(std::size_t position, Value value) {
  const std::scoped_lock lock(mutex_);
  values_[position] = std::move(value);
  whole_.reset();
}

Value ResourceValues::instance(std::size_t position) const {
  const std::scoped_lock lock(mutex_);
  return values_[position];
}

Value ResourceValues::whole() const {
  const std::scoped_lock lock(mutex_);
  if (!whole_) whole_ = expansion_.collect(values_);
  return *whole_;
}

Frame::Frame(const Site& site, const Frame* parent, Iteration iteration)
    : site(site),
      parent(parent),
      iteration(std::move(iteration)),
      values(site.facts->value_count, Value::unknown()),
      resources(site.facts->resource_count),
      calls(site.facts->call_count) {
  if (parent) address = parent->address.child(site.call->call->name, this->iteration.key);
}

Frame* Frame::descendant(const address::ModuleInstance& relative) {
  Frame* frame = this;
  for (const address::ModuleStep& step : relative.steps) {
    const Declaration* call = frame->site.facts->find("module." + step.call);
    if (!call || !call->call) return nullptr;
    const CallValues& called = frame->calls[call->slot];
    const std::optional<std::size_t> position = called.expansion.find(step.key);
    if (!position) return nullptr;
    frame = called.frames[*position];
  }
  return frame;
}

Value Frame::outputs() const {
  std::vector<Value::Entry> entries;
  for (const Declaration& declaration : site.facts->declarations) {
    if (declaration.kind > NodeKind::output) break;
    if (declaration.output)
      entries.emplace_back(declaration.output->name, values[declaration.slot]);
  }
  return Value::object(std::move(entries));
}

}  // namespace loam::engine
