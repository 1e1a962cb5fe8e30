#include "engine/run/provider_pool.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/thread.h"

namespace loam::engine {

ProviderPool::ProviderPool(provider::Factory& factory, const Cancellation& cancellation)
    : factory_(factory) {
  on_cancel_.emplace(cancellation, [this] { stop_all(); });
}

ProviderPool::~ProviderPool() {
  on_cancel_.reset();
  std::deque<Thread> ending;
  for (std::size_t index = 1; index < processes_.size(); ++index) {
    ending.emplace_back([this, index] { processes_[index].reset(); });
  }
  if (!processes_.empty()) processes_.front().reset();
}

void ProviderPool::stop_all() {
  std::vector<provider::Provider*> running;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& process : processes_) running.push_back(process.get());
  }
  for (provider::Provider* process : running) process->stop();
}

void ProviderPool::prepare(const address::Provider& provider, std::size_t count) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t& prepared = first_[provider].prepared; prepared < count; ++prepared) {
    factory_.prestart(provider);
  }
}

provider::Provider* ProviderPool::start(const address::Provider& provider,
                                        Diagnostics& diagnostics) {
  std::unique_ptr<provider::Provider> process = factory_.start(provider, diagnostics);
  if (!process) return nullptr;
  const std::scoped_lock lock(mutex_);
  return processes_.emplace_back(std::move(process)).get();
}

provider::Provider* ProviderPool::any(const address::Provider& provider, Diagnostics& diagnostics) {
  std::unique_lock lock(mutex_);
  First& first = first_[provider];
  lock.unlock();
  std::call_once(first.started, [&] { first.process = start(provider, first.problems); });
  diagnostics.append(first.problems);
  return first.process;
}

provider::Problems ProviderPool::configure(const Node& node, const address::InstanceKey& key,
                                           const Value& settings, Diagnostics& diagnostics) {
  const address::Provider& provider = node.provider_config.provider;
  std::unique_lock lock(mutex_);
  const auto existing = configured_.find({node.id, key});
  if (existing != configured_.end() && existing->second.settings == settings) return {};
  const bool taken = std::exchange(first_[provider].taken, true);
  lock.unlock();

  provider::Provider* process = taken ? start(provider, diagnostics) : any(provider, diagnostics);
  if (!process) return {};
  provider::Problems problems = process->validate_settings(settings);
  const auto is_error = [](const provider::Problem& each) { return each.diagnostic.is_error(); };
  if (std::any_of(problems.begin(), problems.end(), is_error)) return problems;
  for (provider::Problem& problem : process->configure(settings)) {
    problems.push_back(std::move(problem));
  }
  lock.lock();
  configured_[{node.id, key}] = {process, settings};
  return problems;
}

void ProviderPool::pretend(const Node& node, const address::InstanceKey& key,
                           Diagnostics& diagnostics) {
  provider::Provider* process = any(node.provider_config.provider, diagnostics);
  const std::scoped_lock lock(mutex_);
  configured_[{node.id, key}] = {process};
}

provider::Provider* ProviderPool::configured(NodeId node, const address::InstanceKey& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = configured_.find({node, key});
  return found == configured_.end() ? nullptr : found->second.process;
}

const hcl::Function* ProviderPool::function(provider::Provider& process,
                                            const provider::ProviderSchema& declared,
                                            std::string_view name) {
  const std::pair key{&process, std::string(name)};
  std::unique_lock lock(mutex_);
  if (const auto found = functions_.find(key); found != functions_.end()) return &found->second;
  lock.unlock();

  const auto is_wanted = [&](const hcl::Function& each) { return each.name == name; };
  std::vector<provider::FunctionSignature> offered = declared.functions();
  if (std::none_of(offered.begin(), offered.end(), is_wanted)) offered = process.functions();
  const auto signature = std::find_if(offered.begin(), offered.end(), is_wanted);
  if (signature == offered.end()) return nullptr;
  hcl::Function function = *signature;
  function.run = [&process, signature = *signature](const hcl::Call& call) {
    return process.call(signature, call.arguments);
  };
  lock.lock();
  return &functions_.try_emplace(key, std::move(function)).first->second;
}

}  // namespace loam::engine
