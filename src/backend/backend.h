#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/lock_info.h"

// What a kind of backend implements; kinds/kind.h says how one is declared.
//
// A failure throws `std::runtime_error`, worded "cannot ACTION PLACE: reason" and free of secrets.
// A remote store retries passing faults within a bound, and any attempt may have taken effect
// without its reply arriving. So a repeated attempt that meets its own lock, or finds what it
// deletes gone, has succeeded.
namespace loam::backend {

inline constexpr std::string_view default_workspace = "default";

/// Where the state of one workspace is kept, as bytes. Used by one thread at a time.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Identifies the place in messages, finds its journal, and tells a migration whether two
  /// backends are one. So it names the server too, is the same in every run, and holds no secret.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Empty only if the store says for certain that there is no state. Throws if it is denied, cut
  /// short or fails its checksum, and if the bucket or such that would hold it is missing. An
  /// object of no bytes is a cut state, unless the layout has such objects as placeholders.
  [[nodiscard]] virtual std::string read() = 0;
  /// Durable on return. Only a local file may be left torn: the journal holds a copy until then.
  /// Called many times under one lock, and also without one. Throws if the lock is known to be
  /// lost.
  virtual void write(std::string_view bytes) = 0;

  /// Does not wait. Gives nothing on success, as does a store without locks, and else what is known
  /// of the holder. Sets `info.id` if the store names locks itself, and may set `info.path`.
  [[nodiscard]] virtual std::optional<LockInfo> try_lock(LockInfo& info) = 0;
  /// Called once after a `try_lock` that succeeded, maybe with the workspace deleted since. Throws
  /// if the lock may remain, or has become someone else's; that one it leaves alone.
  virtual void unlock() = 0;
  /// Takes away another process's lock. Throws if there is none with this id.
  virtual void force_unlock(const std::string& id) = 0;

  /// Local files that go with a state; each is empty if there is none.
  struct Files {
    std::string state;   // The state itself.
    std::string input;   // To start from instead, as with `-state-out`.
    std::string backup;  // Gets the old state before the first write.
  };
  [[nodiscard]] virtual Files files() const { return {}; }
  [[nodiscard]] bool is_local() const { return !files().state.empty(); }
  /// The least time between the snapshots of an apply, where the store needs more than is usual.
  [[nodiscard]] virtual std::chrono::milliseconds snapshot_interval() const { return {}; }
};

/// Which workspaces a backend can hold.
enum class Workspaces : std::uint8_t {
  any,
  only_one,    // Usually the default one. Listing it does no I/O.
  only_named,  // All but the default one.
};

/// A set of workspaces, each with a state.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Workspaces capacity() const { return Workspaces::any; }
  /// As `workspace_list` orders them.
  [[nodiscard]] virtual std::vector<std::string> workspaces() const = 0;
  /// Whether that list may lack some, because the store denies it and still lets states be used.
  [[nodiscard]] virtual bool hides_workspaces() const { return false; }
  /// Only for a backend whose workspaces are more than their states; it may exist already. If it is
  /// not listed afterwards, the caller stores an empty state in it.
  virtual void create_workspace(const std::string& /*name*/) {}
  /// Never the default one. Called while the workspace's storage holds the lock, unless
  /// `deletes_under_lock` is false.
  virtual void delete_workspace(const std::string& name) = 0;
  [[nodiscard]] virtual bool deletes_under_lock() const { return true; }
  /// Whether plans and applies are meant to run on the server, with its variables and policies.
  [[nodiscard]] virtual bool runs_remotely(const std::string& /*workspace*/) const { return false; }
  /// Does no I/O. The storage may outlive the backend.
  [[nodiscard]] virtual std::unique_ptr<Storage> storage(const std::string& workspace) const = 0;
};

/// `-state`, `-state-out` and `-backup` as typed; a backup of "-" means none.
struct StateFlags {
  std::string state;
  std::string state_out;
  std::string backup;
};

}  // namespace loam::backend
