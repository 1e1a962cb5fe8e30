#pragma once

#include <gtest/gtest.h>

#include <utility>

#include "backend/journal_file.h"
#include "backend/session.h"
#include "state/format.h"
#include "state/samples.h"
#include "support/support.h"

namespace loam::backend {

using test::Codes;
using test::Names;
using test::names_of;
using test::state_of;

/// A folder that uses the local backend. A session that ends without a commit is a crash.
class BackendTest : public testing::Test {
 protected:
  std::unique_ptr<Session> open(SessionOptions options) {
    return Session::open(selection, std::move(options), diagnostics);
  }
  /// Takes no snapshots.
  std::unique_ptr<Session> open(Access access = Access::write) {
    return open({.access = access, .snapshot_interval = std::chrono::hours(1)});
  }
  Selection select(const StateFlags& flags) {
    return select_backend(site, nullptr, flags, diagnostics).value();
  }
  void store(state::State state) { ASSERT_TRUE(open()->commit(std::move(state), diagnostics)); }
  state::State stored(std::string_view name = "terraform.tfstate") {
    return state::read_state(folder.read(name), name, diagnostics).value();
  }
  [[nodiscard]] std::string journal_path() const {
    return JournalFile(folder.path(), "terraform.tfstate").path();
  }
  Codes take_codes() { return test::codes(std::exchange(diagnostics, {})); }

  static state::Intent creation(std::string_view address) {
    return {state::Intent::Kind::create, test::address_of(address)};
  }
  static void create(Session& session, std::string_view address) {
    const state::Intent intent = creation(address);
    session.intend(intent);
    session.record(intent.address, test::builtin_provider(),
                   test::instance_with(intent.address.resource.name), &intent);
  }

  test::TemporaryDirectory folder;
  Site site{folder.path(), folder.path(".terraform")};
  Diagnostics diagnostics;
  Selection selection = select({});
};

}  // namespace loam::backend
