#include "engine/run/check_book.h"

namespace loam::engine {
namespace {

using state::CheckStatus;

CheckStatus worse(CheckStatus a, CheckStatus b) {
  for (const CheckStatus status : {CheckStatus::error, CheckStatus::fail, CheckStatus::unknown}) {
    if (a == status || b == status) return status;
  }
  return CheckStatus::pass;
}

state::CheckResult blank_result(const Node& node) {
  const Declaration& declaration = *node.declaration;
  state::CheckResult result{.module = node.site->config->path};
  if (declaration.resource) {
    result.resource = declaration.resource->address;
  } else if (declaration.output) {
    result.kind = state::CheckKind::output;
    result.resource.name = declaration.output->name;
  } else if (declaration.check) {
    result.kind = state::CheckKind::check;
    result.resource.name = declaration.check->name;
  } else {
    result.kind = state::CheckKind::variable;
    result.resource.name = declaration.variable->name;
  }
  return result;
}

}  // namespace

CheckBook::CheckBook(const Program& program) {
  for (const Node& node : program.nodes) {
    if (node.declaration->condition_count() != 0) pages_[node.id].node = &node;
  }
}

void CheckBook::open(const Node& node) {
  if (node.declaration->condition_count() == 0) return;
  const std::scoped_lock lock(mutex_);
  pages_.at(node.id).opened = true;
}

void CheckBook::expect(const Node& node, const address::ModuleInstance& module,
                       const address::InstanceKey& key) {
  if (node.declaration->condition_count() == 0) return;
  const std::scoped_lock lock(mutex_);
  pages_.at(node.id).instances.try_emplace({module, key});
}

void CheckBook::expect_all(const std::vector<state::CheckResult>& planned) {
  std::map<std::string, const state::CheckResult*> by_address;
  for (const state::CheckResult& result : planned) by_address[result.address()] = &result;
  const std::scoped_lock lock(mutex_);
  for (auto& [id, page] : pages_) {
    const auto found = by_address.find(blank_result(*page.node).address());
    if (found == by_address.end()) continue;
    const state::CheckResult& result = *found->second;
    page.opened = result.status != CheckStatus::unknown || !result.objects.empty();
    for (const state::CheckedObject& object : result.objects) {
      page.instances.try_emplace({object.module, object.key});
    }
  }
}

void CheckBook::report(const Node& node, const address::ModuleInstance& module,
                       const address::InstanceKey& key, CheckStatus status, std::string message) {
  const std::scoped_lock lock(mutex_);
  Page& page = pages_.at(node.id);
  page.opened = true;
  Tally& tally = page.instances[{module, key}];
  if (status == CheckStatus::pass) ++tally.passes;
  tally.worst = worse(tally.worst, status);
  if (!message.empty()) tally.messages.push_back(std::move(message));
}

std::vector<state::CheckResult> CheckBook::results() const {
  const std::scoped_lock lock(mutex_);
  std::vector<state::CheckResult> results;
  for (const auto& [id, page] : pages_) {
    state::CheckResult& result = results.emplace_back(blank_result(*page.node));
    if (!page.opened) continue;
    result.status = CheckStatus::pass;
    for (const auto& [instance, tally] : page.instances) {
      const bool complete = tally.passes >= page.node->declaration->condition_count();
      const CheckStatus status = complete ? tally.worst : worse(tally.worst, CheckStatus::unknown);
      result.objects.push_back({instance.first, instance.second, status, tally.messages});
      result.status = worse(result.status, status);
    }
  }
  return results;
}

}  // namespace loam::engine
