#pragma once

#include <optional>
#include <string>

#include "base/process.h"
#include "wire/output_drain.h"
#include "wire/protocol.h"

namespace loam::wire {

struct Launch {
  std::string executable;
  std::string directory;
  Environment environment;
  LineSplitter::Sink log;  // May be empty.
};

/// One provider's process, with a private folder for its socket. Destroying it kills the process
/// and removes the folder. Thread-safe.
class PluginProcess {
 public:
  /// Does not wait for the handshake. An empty `client_certificate` asks for plaintext.
  /// Throws `std::system_error` if the program cannot be run.
  PluginProcess(const Launch& launch, const std::string& client_certificate);
  ~PluginProcess();

  /// Waits for the provider to be ready.
  Expected<Endpoint> handshake();
  /// Connects to its socket and removes the socket's name. Empty unless it is certain that no
  /// other user could have connected too.
  [[nodiscard]] Descriptor connect_privately(const Endpoint& endpoint);

  /// Gives it a moment to end, then tells how it did and what it wrote. Nothing if it lives on.
  [[nodiscard]] std::optional<std::string> describe_end();
  /// Gives it that long to end by itself, then kills it and cleans up.
  void end(std::chrono::milliseconds patience = {});

 private:
  /// Removed with all in it when destroyed, or earlier.
  class Folder {
   public:
    explicit Folder(const Environment& environment);
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() { remove(); }

    [[nodiscard]] const std::string& path() const { return path_; }
    void remove() const;

   private:
    std::string path_;
  };

  [[nodiscard]] std::string with_last_words(std::string cause) const;

  Folder folder_;
  Process process_;
  OutputDrain drain_;
};

}  // namespace loam::wire
