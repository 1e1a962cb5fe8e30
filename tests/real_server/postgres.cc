#include "real_server/postgres.h"

#include <unistd.h>

#include "backend/kinds/postgres/connection.h"

namespace loam::test {

std::unique_ptr<Postgres> Postgres::start() {
  const std::string initdb = find_program("initdb");
  if (initdb.empty()) return nullptr;
  auto postgres = std::make_unique<Postgres>();
  const std::string script =
      R"(echo p@ss >password && "$0" -D data -U admin --pwfile=password -A scram-sha-256 -E UTF8 -N &&
         exec "${0%/*}/postgres" -D data -h 127.0.0.1 -p $1 -k '' -F)";
  std::vector<std::string> command{"sh", "-c", script, initdb, postgres->port_};
  // The server refuses to run as root, and a change of user forgets the signal that ends it.
  if (::geteuid() == 0) {
    const std::string& folder = postgres->server_.folder().path();
    if (::chown(folder.c_str(), 65534, 65534) != 0) throw_io_error("give away", folder);
    command.insert(command.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                                     "--pdeathsig=KILL"});
  }
  postgres->server_.start(command, postgres->port_);
  postgres->server_.wait_until([&] { return !postgres->sql("SELECT 1").empty(); });
  return postgres;
}

std::string Postgres::url(const std::string& login) const {
  return "postgres://" + login + "@127.0.0.1:" + port_ + "/postgres?sslmode=disable";
}

std::vector<std::vector<std::string>> Postgres::sql(const std::string& statement) const {
  namespace postgres = backend::postgres;
  return postgres::Connection(*postgres::Target::read(url(), {})).run(statement);
}

}  // namespace loam::test
