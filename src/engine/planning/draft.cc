#include "engine/planning/draft.h"

namespace loam::engine {

bool Draft::ByAddress::operator()(const plan::Change& a, const plan::Change& b) const {
  return std::tie(a.address, a.deposed) < std::tie(b.address, b.deposed);
}

void Draft::add(plan::Change change) {
  const std::scoped_lock lock(mutex_);
  changes_.insert(std::move(change));
}

void Draft::add_drift(plan::Change change) {
  const std::scoped_lock lock(mutex_);
  drift_.insert(std::move(change));
}

void Draft::set_previous(const Subject& subject, state::ObjectPtr object) {
  const std::scoped_lock lock(mutex_);
  put_object(plan_.previous_state, subject, std::move(object));
}

void Draft::set_prior(const Subject& subject, state::ObjectPtr object) {
  const std::scoped_lock lock(mutex_);
  put_object(plan_.prior_state, subject, std::move(object));
}

void Draft::remove_prior(const address::Instance& address) {
  const std::scoped_lock lock(mutex_);
  plan_.prior_state.put(address, {}, {});
}

std::optional<plan::Change> Draft::find(const address::Instance& address) const {
  const std::scoped_lock lock(mutex_);
  const auto found = changes_.find({.address = address});
  return found == changes_.end() ? std::nullopt : std::optional(*found);
}

void Draft::finish() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [from, into] : {std::pair{&changes_, &plan_.changes}, {&drift_, &plan_.drift}}) {
    into->reserve(from->size());
    while (!from->empty()) into->push_back(std::move(from->extract(from->begin()).value()));
  }
}

}  // namespace loam::engine
