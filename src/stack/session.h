#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "base/sharing.h"
#include "functions/library.h"
#include "stack/aws/identity.h"
#include "stack/config/module_facts.h"
#include "stack/config/syntax.h"
#include "stack/options.h"
#include "value/secret_texts.h"

namespace loam::stack {

/// What the units of one command share, so that each thing is parsed, fetched or asked once. What
/// depends on credentials is kept by role. Ranges and references last as long as this. Thread-safe.
class Session {
 public:
  /// `tell` gets what programs print while files are being read, from any thread.
  Session(Options options, const Cancellation& cancellation,
          std::function<void(std::string_view)> tell);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Cancellation& cancellation() const { return cancellation_; }
  /// A path as messages show it.
  [[nodiscard]] std::string shown(std::string_view path) const;

  /// `shape` may be null.
  [[nodiscard]] const ParsedFile& parsed(const std::string& path, const Shape* shape);
  /// Of one file of a module.
  [[nodiscard]] const ModuleFacts& module_facts(const std::string& path);
  [[nodiscard]] const functions::Library& functions_in(const std::string& directory);

  /// The process's variables, with the role's credentials. Throws if it cannot be assumed.
  [[nodiscard]] Environment environment(const Role& role);
  [[nodiscard]] const Caller& caller(const Role& role);
  [[nodiscard]] std::string account_alias(const Role& role);

  struct Program {
    enum class Reuse : std::uint8_t { never, in_directory, everywhere };
    std::vector<std::string> command;
    std::string directory;
    Reuse reuse = Reuse::in_directory;
    bool quiet = false;
    SecretTexts secrets;  // Among its arguments.
  };
  /// What it prints. As with Terragrunt, it runs under no role. Throws if it fails.
  [[nodiscard]] std::string output_of(const Program& program);

  /// The folder that holds a remote package, which is not to be written to. Only one from a
  /// registry has a `version`. Throws, and tries again when it is next asked.
  [[nodiscard]] std::string fetch(const std::string& package, const std::string& version,
                                  const Role& role);

 private:
  struct Caches;

  Sharing sharing_;  // Of the modules and schemas that the engine loads.
  Options options_;
  const Cancellation& cancellation_;
  std::function<void(std::string_view)> tell_;
  std::unique_ptr<Caches> caches_;
};

}  // namespace loam::stack
