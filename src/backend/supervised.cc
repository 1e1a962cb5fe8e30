#include "backend/supervised.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "backend/journal_format.h"
#include "backend/kinds/kind.h"
#include "base/file.h"
#include "lockfile/lockfile.h"
#include "state/format.h"

namespace loam::backend {
namespace {

/// It needs no lock: the server runs one revision of a deployment at a time.
class KeptStorage final : public SupervisedStorage {
 public:
  KeptStorage(std::shared_ptr<const Supervisor> supervisor, std::string replaced_file)
      : SupervisedStorage(std::move(supervisor)), replaced_file_(std::move(replaced_file)) {}

  [[nodiscard]] std::string name() const override { return kept_state_name; }

  [[nodiscard]] std::string read() override {
    std::string bytes = supervisor().send("GET", run_route::state);
    if (bytes.empty() && !read_file_if_present(replaced_file_).value_or("").empty()) {
      throw_store_error("read", name(),
                        fmt::format("it is empty, but the source holds {}; import that with "
                                    "\"loam deployments import-statefile\", or remove it",
                                    file_name(replaced_file_)));
    }
    return bytes;
  }

  void write(std::string_view bytes) override { supervisor().send("PUT", run_route::state, bytes); }
  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& /*info*/) override { return {}; }
  void unlock() override {}
  void force_unlock(const std::string& id) override { demand_lock_id(nullptr, id, name()); }

 private:
  std::string replaced_file_;
};

class FencedStorage final : public SupervisedStorage {
 public:
  FencedStorage(std::shared_ptr<const Supervisor> supervisor, std::unique_ptr<Storage> own)
      : SupervisedStorage(std::move(supervisor)), own_(std::move(own)) {}

  void write(std::string_view bytes) override {
    supervisor().send("PUT", run_route::fence);
    own_->write(bytes);
  }

  [[nodiscard]] std::string name() const override { return own_->name(); }
  [[nodiscard]] std::string read() override { return own_->read(); }
  [[nodiscard]] std::optional<LockInfo> try_lock(LockInfo& info) override {
    return own_->try_lock(info);
  }
  void unlock() override { own_->unlock(); }
  void force_unlock(const std::string& id) override { own_->force_unlock(id); }
  [[nodiscard]] Files files() const override { return own_->files(); }
  [[nodiscard]] std::chrono::milliseconds snapshot_interval() const override {
    return own_->snapshot_interval();
  }

 private:
  std::unique_ptr<Storage> own_;
};

class SupervisedBackend final : public Backend {
 public:
  SupervisedBackend(std::shared_ptr<Backend> own, std::shared_ptr<const Supervisor> supervisor)
      : own_(std::move(own)), supervisor_(std::move(supervisor)) {}

  [[nodiscard]] std::unique_ptr<Storage> storage(const std::string& workspace) const override {
    std::unique_ptr<Storage> own = own_->storage(workspace);
    if (own->is_local() && supervisor_->is_temporary(own->files().state))
      return std::make_unique<KeptStorage>(supervisor_, own->files().state);
    return std::make_unique<FencedStorage>(supervisor_, std::move(own));
  }

  [[nodiscard]] Workspaces capacity() const override { return own_->capacity(); }
  [[nodiscard]] std::vector<std::string> workspaces() const override { return own_->workspaces(); }
  [[nodiscard]] bool hides_workspaces() const override { return own_->hides_workspaces(); }
  void create_workspace(const std::string& name) override { own_->create_workspace(name); }
  void delete_workspace(const std::string& name) override { own_->delete_workspace(name); }
  [[nodiscard]] bool deletes_under_lock() const override { return own_->deletes_under_lock(); }
  [[nodiscard]] bool runs_remotely(const std::string& workspace) const override {
    return own_->runs_remotely(workspace);
  }

 private:
  std::shared_ptr<Backend> own_;
  std::shared_ptr<const Supervisor> supervisor_;
};

}  // namespace

const SupervisedStorage* SupervisedStorage::of(const Storage& storage) {
  return dynamic_cast<const SupervisedStorage*>(&storage);
}

net::Fields SupervisedStorage::journal_query() const { return {{"storage", name()}}; }

std::string SupervisedStorage::read_journal() const {
  return supervisor_->send("GET", run_route::journal, {}, journal_query());
}

void SupervisedStorage::replace_journal(std::string_view bytes) const {
  supervisor_->send("PUT", run_route::journal, bytes, journal_query());
}

void SupervisedStorage::append_to_journal(std::size_t offset, std::string_view bytes) const {
  net::Fields query = journal_query();
  query.emplace_back("offset", std::to_string(offset));
  supervisor_->send("POST", run_route::journal, bytes, std::move(query));
}

void SupervisedStorage::remove_journal() const {
  try {
    supervisor_->send("DELETE", run_route::journal, {}, journal_query());
  } catch (const std::runtime_error&) {
    return;
  }
}

void SupervisedStorage::report_version(const state::State& state) const {
  // Without a lock file in the source, each `init` may choose newer providers.
  const std::string locks =
      read_file_if_present(resolve_path(supervisor_->directory(), lockfile::file_name))
          .value_or("");
  supervisor_->report(run_route::version,
                      fmt::format("{}/{}/{}", state.lineage, state.serial, content_hash(locks)));
}

void SupervisedStorage::report_result(const state::State& state) const {
  supervisor_->report(run_route::result, state::write_state(state));
}

void SupervisedStorage::report_touched(const std::set<address::Instance>& addresses) const {
  std::set<std::string> lines;
  for (const address::Instance& address : addresses) lines.insert(address.text());
  supervisor_->report_lines(run_route::touched, lines);
}

void SupervisedStorage::report_in_flight(const std::set<std::string>& intents) const {
  supervisor_->report_lines(run_route::in_flight, intents);
}

std::shared_ptr<Backend> supervised(std::shared_ptr<Backend> backend,
                                    std::shared_ptr<const Supervisor> supervisor) {
  return std::make_shared<SupervisedBackend>(std::move(backend), std::move(supervisor));
}

}  // namespace loam::backend
