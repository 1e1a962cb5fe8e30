#include "server_api/api_fixture.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "server/api/route.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/store/blobs.h"
#include "server/store/tables.h"

namespace loam::server::api {
namespace {

std::vector<std::string> with_usual_flags(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"-workers=0", "-allow-repository=/git/*"});
  return flags;
}

StoreOptions in_folder(StoreOptions options, const std::string& data_directory) {
  options.data_directory = data_directory;
  return options;
}

void leave_plan(Transaction& tx, const std::string& run) {
  const TerraformInfo info{.address = "test_file.a", .type = "test_file", .actions = {"update"}};
  const PropertyChange change{.path = "content", .before = {"1"}, .after = {R"({"a":[2]})"}};
  const std::vector<ResourceChange> changes{
      {run + "/resourceChanges/a", info, Intent::update, {change}},
      {run + "/resourceChanges/b", {}, Intent::create}};
  const std::vector<ResourceDrift> drifts{{run + "/resourceDrifts/a", info, {change}}};
  put_blob(tx, {run, Blob::resource_changes}, to_json(changes, Form::stored));
  put_blob(tx, {run, Blob::resource_drifts}, to_json(drifts, Form::stored));
  put_blob(tx, {run, Blob::plan}, "LOAMPLAN plan-secret");
  put_blob(tx, {run, Blob::plan_json}, R"({"x":"plan-secret"})");
  put_blob(tx, {run, Blob::plan_html}, "<p>view");
  put_blob(tx, {run, Blob::plan_markdown}, "# view");
  append_to_stream(tx, run, log_stream, "Done.\n");
}

}  // namespace

std::string misfit(const Json& value, const Json& schema, const Json& document) {
  if (const Json* parts = schema.find("allOf"))
    return misfit(value, parts->children()[0], document);
  if (const Json* reference = schema.find("$ref")) {
    const Json* named = document["components"]["schemas"].find(file_name(reference->text()));
    return named != nullptr ? misfit(value, *named, document) : " has no schema";
  }
  static const std::map<std::string_view, JsonKind> kinds{{"string", JsonKind::string},
                                                          {"integer", JsonKind::number},
                                                          {"boolean", JsonKind::boolean},
                                                          {"array", JsonKind::array},
                                                          {"object", JsonKind::object}};
  const std::string_view type = schema["type"].text();
  if (type.empty()) return {};
  if (kinds.at(type) != value.kind()) return fmt::format(" is no {}", type);
  const auto choices = schema["enum"].children();
  if (!choices.empty() && std::ranges::count(choices, value.text(), &Json::text) == 0) {
    return " is none of its choices";
  }
  for (const Json& child : value.children()) {
    const Json* inner =
        type == "array" ? schema.find("items") : schema.find("additionalProperties");
    if (inner == nullptr) inner = schema["properties"].find(child.key());
    const std::string problem =
        inner != nullptr ? misfit(child, *inner, document) : " is undeclared";
    if (!problem.empty()) return fmt::format(".{}{}", child.key(), problem);
  }
  return {};
}

std::string column(const test::ApiReply& list, std::string_view member) {
  if (!list.ok()) return list.body;
  std::vector<std::string> texts;
  for (const Json& item : list.at().children()[0].children()) {
    texts.push_back(id_of(item[member].text()));
  }
  return join(texts, " ");
}

ServedApi::ServedApi(StoreOptions store_options, std::vector<std::string> flags)
    : server({.store = store_options, .flags = with_usual_flags(std::move(flags))}),
      store(in_folder(std::move(store_options), server.data_directory())),
      openapi_(server.get("/openapi.json")) {}

test::ApiReply ServedApi::call(const std::string& method, const std::string& target,
                               std::string body, const std::optional<std::string>& token,
                               net::Fields headers) {
  test::ApiReply reply = server.call(method, target, std::move(body), token, std::move(headers));
  const Route& route = *find_route(method, net::Url::parse(reply.url).value().path).route;
  const Json* operation = openapi_.at("paths")[route.path].find(ascii_lower(method));
  const bool is_own_protocol = route.id.starts_with("backend.") || route.for_browsers;
  if (operation == nullptr || (is_own_protocol && reply.status != 200)) return reply;

  const std::string status = reply.status < 400 ? std::to_string(reply.status) : "default";
  const Json& content = (*operation)["responses"][status]["content"];
  const std::string type(split(reply.header("Content-Type"), ';')[0]);
  EXPECT_TRUE(content.find(type) != nullptr || content.find("*/*") != nullptr)
      << route.id << " gave " << status << " as " << type;
  EXPECT_EQ(misfit(reply.at(), content[type]["schema"], openapi_.at()), "") << reply.body;
  return reply;
}

test::ApiReply ServedApi::create(const std::string& id, const std::string& more,
                                 const std::string& query) {
  return call("POST", here + "/deployments?deploymentId=" + id + query,
              R"({"terraformBlueprint": {"gitSource": {"repo": "/git/a"},
                   "inputValues": {"password": {"inputValue": "input-secret-)" +
                  id + R"("}}},
                  "environment": {"KEY": "environment-secret"})" +
                  more + "}");
}

Lease ServedApi::claim() {
  return store.write(
      [](Transaction& tx) { return claim_work(tx, "test", "", std::chrono::hours(1)).value(); });
}

void ServedApi::finish(const Lease& lease) {
  store.write([&](Transaction& tx) {
    leave_plan(tx, lease.run);
    if (lease.task == Lease::Task::preview) {
      auto preview = require<Preview>(tx, lease.run);
      preview.basis = PlanBasis{"a", "b", require<Deployment>(tx, lease.deployment).state_version};
      preview.counts = ChangeCounts{.add = 1, .change = 1};
      return finish_preview(tx, lease, preview);
    }
    auto revision = require<Revision>(tx, lease.run);
    ASSERT_TRUE(begin_applying(tx, lease, revision));
    store_leased_state(tx, lease, "", some_state);
    const std::vector<Resource> resources{{lease.run + "/resources/a", {.address = "test_file.a"}}};
    put_blob(tx, {lease.run, Blob::resources}, to_json(resources, Form::stored));
    revision.apply_results =
        ApplyResults{{{"url", {{R"("open")"}}}, {"key", {{R"("output-secret")"}, true}}}};
    finish_revision(tx, lease, revision);
  });
}

void ServedApi::deploy() {
  ASSERT_EQ(create("web").status, 200);
  finish(claim());
}

std::multiset<std::string> ServedApi::audit_trail() {
  const test::ApiReply reply = get("auditEntries?pageSize=1000");
  std::multiset<std::string> trail;
  for (const Json& entry : reply.at("auditEntries").children()) {
    trail.emplace(trim(fmt::format("{} {} {}", id_of(entry["actor"].text()), entry["action"].text(),
                                   id_of(entry["target"].text()))));
  }
  return trail;
}

}  // namespace loam::server::api
