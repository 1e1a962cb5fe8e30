#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "engine/substitutes.h"
#include "testing/run/provider_body.h"

namespace loam::testing {

/// The module under test as one run has it: with the test's variables, providers, mocks and
/// overrides. The clean-up uses it again.
class Stage final : public engine::Substitutes {
 public:
  /// `main` is the project's context. After an error the stage is of no use.
  /// All arguments but the last two must outlive it.
  Stage(project::Project& project, const engine::Context& main, const TestFile& file,
        const Run& run, Value earlier_runs, Diagnostics& diagnostics);

  [[nodiscard]] engine::Context context(const Cancellation& cancellation);
  [[nodiscard]] const config::Config& config() const { return *config_; }
  [[nodiscard]] const config::Inputs& inputs() const { return inputs_; }
  [[nodiscard]] Variables& variables() { return variables_; }

  [[nodiscard]] bool is_mocked(const address::ProviderConfig& config) const override;
  [[nodiscard]] provider::Provider& provider_for(const address::Instance& object,
                                                 const address::ProviderConfig& config,
                                                 const schema::Schema& schema,
                                                 provider::Provider& real) override;

 private:
  void lend_providers(const TestFile& file, const Run& run, Diagnostics& diagnostics);
  void lend(const TestProvider& provider, const config::ProviderReference& name,
            config::Module& module);
  /// What the test gives for a block's objects; nothing if they are real.
  [[nodiscard]] std::optional<Value> given_for(const address::ConfigResource& resource,
                                               const address::ProviderConfig& config) const;

  const engine::Context& main_;
  const config::Config& original_;
  Variables variables_;
  config::Inputs inputs_;
  ProviderBodies bodies_;
  Overrides overrides_;
  hcl::Literals outputs_;  // Of overridden modules.
  std::unique_ptr<config::Config> config_;
  std::map<address::ProviderConfig, const Mock*> mocks_;

  using StandInKey =
      std::tuple<provider::Provider*, address::ProviderConfig, address::ConfigResource>;
  std::mutex mutex_;  // Guards the next.
  std::map<StandInKey, std::unique_ptr<provider::Provider>> stand_ins_;
};

}  // namespace loam::testing
