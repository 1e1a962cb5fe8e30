#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "server/store/store.h"
#include "support/support.h"

namespace loam::test {

/// The real `loam worker`, killed when this is destroyed. Its only source of providers is a mirror
/// with `example.com/loam/test`, and its proxy is dead.
class WorkerProcess {
 public:
  /// `environment` is added to the usual one.
  WorkerProcess(const server::StoreOptions& store, const std::vector<std::string>& flags,
                Environment environment = {});

  /// Its standard output and errors so far.
  [[nodiscard]] std::string output() const;
  [[nodiscard]] int id() const { return process_->id(); }
  void send_signal(int signal) const;
  ExitStatus wait() { return process_->wait(); }

 private:
  TemporaryDirectory folder_;
  std::optional<Process> process_;
};

/// A repository with the branch `main`. Failures throw.
class GitRepository {
 public:
  GitRepository();

  [[nodiscard]] const std::string& path() const { return folder_.path(); }
  /// Writes the files, by name, and gives the commit.
  std::string commit(const server::TextMap& files) const;
  /// Gives what it printed, trimmed.
  std::string git(std::vector<std::string> arguments) const;

 private:
  TemporaryDirectory folder_;
};

}  // namespace loam::test
