#pragma once

#include <memory>
#include <string>
#include <vector>

#include "real_server/real_server.h"

namespace loam::test {

/// A real PostgreSQL on loopback, with the user "admin" and the password "p@ss".
class Postgres {
 public:
  /// Null if it is not installed.
  [[nodiscard]] static std::unique_ptr<Postgres> start();

  [[nodiscard]] std::string url(const std::string& login = "admin:p@ss") const;
  std::vector<std::vector<std::string>> sql(const std::string& statement) const;

 private:
  RealServer server_;
  std::string port_ = free_port();
};

}  // namespace loam::test
