#include "engine/run/frame.h"

#include <algorithm>

namespace loam::engine {
namespace {

/// Leaves out the instances that are null. A tuple has no gaps, so those within it are unknown.
Value collect_remaining(const Expansion& expansion, const std::vector<Value>& values) {
  if (expansion.shape == Expansion::Shape::single) return Value::unknown();
  std::size_t end = values.size();
  while (end > 0 && values[end - 1].is_null()) --end;
  Expansion remaining{expansion.shape};
  std::vector<Value> kept;
  for (std::size_t position = 0; position < end; ++position) {
    const Value& value = values[position];
    if (value.is_null() && expansion.shape == Expansion::Shape::for_each) continue;
    remaining.instances.push_back(expansion.instances[position]);
    kept.push_back(value.is_null() ? Value::unknown(value.type()) : value);
  }
  return remaining.collect(std::move(kept));
}

}  // namespace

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
  const Value& value = values_[position];
  return value.is_null() ? Value::unknown(value.type()) : value;
}

Value ResourceValues::whole() const {
  const std::scoped_lock lock(mutex_);
  if (!whole_) {
    whole_ = std::ranges::any_of(values_, &Value::is_null) ? collect_remaining(expansion_, values_)
                                                           : expansion_.collect(values_);
  }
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
