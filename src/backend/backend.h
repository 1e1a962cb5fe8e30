#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a kind of backend implements. Failed I/O throws.
namespace loam::backend {

inline constexpr std::string_view default_workspace = "default";

/// Who holds a lock. Other engines read and write the same fields.
struct LockInfo {
  std::string id;
  std::string operation;
  std::string who;
  std::string version;
  std::string created;  // RFC 3339.
  std::string path;
};

/// Where the state of one workspace is kept, as bytes. Used by one thread at a time.
class Storage {
 public:
  /// Releases the lock, if it is held.
  virtual ~Storage() = default;

  /// Identifies the place, in messages and to find its journal.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Empty if there is no state.
  [[nodiscard]] virtual std::string read() = 0;
  /// Durable on return. Need not be atomic: the journal holds a copy until then.
  virtual void write(std::string_view bytes) = 0;

  /// Does not wait. Gives nothing on success, else what is known of the holder.
  [[nodiscard]] virtual std::optional<LockInfo> try_lock(const LockInfo& info) = 0;
  /// Takes away another process's lock.
  virtual void force_unlock(const std::string& id) = 0;

  /// Local files that go with a state; each is empty if there is none.
  struct Files {
    std::string state;   // The state itself.
    std::string input;   // To start from instead, as with `-state-out`.
    std::string backup;  // Gets the old state before the first write.
  };
  [[nodiscard]] virtual Files files() const { return {}; }
};

/// A set of workspaces, each with a state.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The default workspace first, then by name.
  [[nodiscard]] virtual std::vector<std::string> workspaces() const = 0;
  virtual void create_workspace(const std::string& name) = 0;
  virtual void delete_workspace(const std::string& name) = 0;
  /// Changes nothing until the storage is locked or written.
  [[nodiscard]] virtual std::unique_ptr<Storage> storage(const std::string& workspace) const = 0;
};

/// `-state`, `-state-out` and `-backup` as typed; a backup of "-" means none.
struct StateFlags {
  std::string state;
  std::string state_out;
  std::string backup;
};

}  // namespace loam::backend
