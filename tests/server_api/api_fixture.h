#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/service/queue.h"
#include "server_support/database.h"
#include "server_support/running_server.h"

namespace loam::server::api {

inline const std::string here = "projects/default/locations/local";
inline const std::string web = here + "/deployments/web";
inline const std::string some_state =
    R"({"version":4,"lineage":"a","serial":1,"x":"state-secret"})";

/// Where `value` does not fit `schema` of the OpenAPI `document`, or has an undeclared member.
[[nodiscard]] std::string misfit(const Json& value, const Json& schema, const Json& document);
/// The members of a list's items, such as their names, joined by spaces. Names are cut to their
/// ids.
[[nodiscard]] std::string column(const test::ApiReply& list, std::string_view member = "name");

/// A real server with no workers; the test plays them. Each answer is checked against OpenAPI.
class ServedApi {
 public:
  explicit ServedApi(StoreOptions store_options = {}, std::vector<std::string> flags = {});

  test::ApiReply call(const std::string& method, const std::string& target, std::string body = {},
                      const std::optional<std::string>& token = std::nullopt,
                      net::Fields headers = {});
  test::ApiReply get(const std::string& target, const std::optional<std::string>& token = {}) {
    return call("GET", target, {}, token);
  }
  /// With an input and a variable that are secrets. `more` is further members, each after a comma.
  test::ApiReply create(const std::string& id, const std::string& more = {},
                        const std::string& query = {});

  [[nodiscard]] Lease claim();
  /// Leaves all that a run can: log, plans, changes, state, resources and a secret output.
  void finish(const Lease& lease);
  void deploy();

  /// "ACTOR ACTION TARGET_ID" for each entry.
  [[nodiscard]] std::multiset<std::string> audit_trail();

  test::RunningServer server;
  Store store;

 private:
  test::ApiReply openapi_;
};

}  // namespace loam::server::api

#define EXPECT_REFUSED(call, http_status, part)                                             \
  do {                                                                                      \
    const ::loam::test::ApiReply refused = (call);                                          \
    EXPECT_EQ(refused.status, http_status) << refused.body;                                 \
    EXPECT_NE(refused.text("error.message").find(part), std::string::npos) << refused.body; \
  } while (false)
