#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "real_server/postgres.h"
#include "server/store/store.h"
#include "support/support.h"

namespace loam::test {

enum class Engine : std::uint8_t { sqlite, postgres };

/// The one server of this program, started on first use. Null if PostgreSQL is not installed.
[[nodiscard]] const Postgres* shared_postgres();

/// A test that runs on each engine with a new, empty database. Its suite needs
/// `LOAM_ON_BOTH_DATABASES(Suite);`.
class DatabaseTest : public testing::TestWithParam<Engine> {
 protected:
  void SetUp() override;

  TemporaryDirectory folder;
  /// `database` is empty for SQLite, and `data_directory` is inside `folder`.
  server::StoreOptions store_options;
};

[[nodiscard]] std::string engine_name(const testing::TestParamInfo<Engine>& info);

}  // namespace loam::test

#define LOAM_ON_BOTH_DATABASES(Suite)                                                           \
  INSTANTIATE_TEST_SUITE_P(                                                                     \
      On, Suite, testing::Values(::loam::test::Engine::sqlite, ::loam::test::Engine::postgres), \
      ::loam::test::engine_name)
