#include "server/store/key.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/strings.h"

namespace loam::server {

std::string settle_key(Connection& connection, const StoreOptions& options) {
  constexpr const char* variable = "LOAM_SERVER_KEY";
  const std::vector<Row> stored =
      connection.run("SELECT value FROM loam_settings WHERE name = 'key_check'", {});
  const std::string file =
      options.key_file.empty() ? options.data_directory + "/key" : options.key_file;
  const bool in_variable = !options.environment.get(variable).empty();
  const std::string origin = in_variable ? variable : file;
  const std::string fix = fmt::format(
      "Give every server and worker the key of the first, by -key-file or {}.", variable);

  std::optional<std::string> secret =
      in_variable ? options.environment.get(variable) : read_file_if_present(file);
  if (!secret && !stored.empty()) {
    throw std::runtime_error(
        fmt::format("The database is encrypted, and there is no key in {}. {}", file, fix));
  }
  if (!secret) {
    secret = to_hex(random_bytes(32)) + "\n";
    replace_file(file, *secret, 0600, Durability::synced);
  }
  if (trim(*secret).size() < 32) {
    throw std::runtime_error(fmt::format(
        "The key in {} has fewer than 32 characters. Make one with `openssl rand -hex 32`.",
        origin));
  }

  std::string key = digest(Digest::sha256, trim(*secret));
  const std::string check = to_hex(digest(Digest::sha256, "loam key check\n" + key));
  if (stored.empty()) {
    connection.run("INSERT INTO loam_settings VALUES ('key_check', $1)", {check});
  } else if (stored[0][0] != check) {
    throw std::runtime_error(
        fmt::format("The database is encrypted with another key than that in {}. {}", origin, fix));
  }
  return key;
}

}  // namespace loam::server
