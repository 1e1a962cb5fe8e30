#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "cli/invocation.h"
#include "stack/run/context.h"

namespace loam::cli {

/// Whether Terragrunt itself started this process.
[[nodiscard]] bool is_run_by_terragrunt();

/// Whether an ordinary command is to run as `loam run` would: in a unit's folder, or with a flag
/// such as `--all` that is not among its own `flags`.
[[nodiscard]] bool is_for_units(const Invocation& invocation, const std::string& name,
                                const Flags& flags, const std::vector<std::string>& words);

/// A tree, read and selected, whose units run as invocations of their own inside this process.
/// Its problems are the parent's; use it only if that has not failed.
class UnitHost final : public stack::Host {
 public:
  UnitHost(Invocation& parent, stack::Options options);
  UnitHost(const UnitHost&) = delete;
  UnitHost& operator=(const UnitHost&) = delete;
  ~UnitHost() override;

  [[nodiscard]] stack::RunContext& context() { return context_; }
  /// Whether standard output is for a program to read.
  [[nodiscard]] bool prints_data() const;

  int run(const stack::Job& job) override;
  render::Streams streams(const std::string& unit) override;
  [[nodiscard]] render::Options view_options() const override;
  bool confirm(const std::string& summary, const std::string& question) override;

 private:
  Invocation& parent_;
  stack::Session session_;
  stack::Tree tree_;
  stack::RunContext context_;

  std::mutex mutex_;  // Guards `running_`.
  std::set<Invocation*> running_;
};

}  // namespace loam::cli
