#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "server_forge/installation.h"
#include "server_support/database.h"

// The real `loam serve` and real runs, with a real git repository behind a mock of each forge.
namespace loam::test {
namespace {

constexpr const char* password = "hunter2-in-a-variable";
constexpr const char* credential = "hunter3-in-the-environment";

constexpr const char* root_module = R"(
variable "password" { sensitive = true }
variable "credential" {}
variable "size" { default = 1 }

module "site" {
  source = "../../modules/site"
  size   = var.size
}
resource "terraform_data" "secrets" {
  input = [var.password, var.credential, module.site.page]
}
output "page" { value = module.site.page }
)";

std::string site_module(std::string_view page) {
  return fmt::format(R"(
variable "size" {{}}
resource "terraform_data" "page" {{ input = "{} of size ${{var.size}}" }}
output "page" {{ value = terraform_data.page.input }}
)",
                     page);
}

/// On SQLite the server does its own runs. On PostgreSQL a separate worker does.
class Journey {
 public:
  Journey(const std::string& kind, const server::StoreOptions& store)
      : forge(kind), kind_(kind), store_(store) {
    forge->push("main", {{"infra/envs/dev/main.tf", root_module},
                         {"infra/envs/prod/main.tf", root_module},
                         {"infra/modules/site/main.tf", site_module("first")}});
    (void)forge.take_deliveries();
    folder_.write("token", std::string(forge_token) + "\n");
    folder_.write("secret", webhook_secret);
    start_server();
    if (store.database.empty()) return;
    worker_.emplace(ProcessOptions{
        .command = {"/bin/sh", "-c", R"(exec "$@" >worker.log 2>&1)", "sh",
                    RunningServer::program(), "worker", "-data-dir=worker",
                    "-database=" + store.database, "-key-file=" + store.data_directory + "/key"},
        .directory = folder_.path(),
        .environment = server->client_environment(),
        .own_group = true});
  }

  ~Journey() {
    for (const HttpRequest& request : forge.requests()) {
      for (const char* secret : {password, credential, forge_token, webhook_secret}) {
        EXPECT_FALSE(holds(request.body, secret)) << request.body;
      }
    }
    for (const char* secret : {password, credential, forge_token, webhook_secret}) {
      EXPECT_FALSE(holds(server->output(), secret));
    }
    EXPECT_FALSE(holds(server->output(), "chore.failed")) << server->output();
  }

  void start_server() {
    server.emplace(RunningServer::Options{
        .store = store_,
        .flags = {"-allow-repository=" + forge->address(), "-public-url=https://loam.example/",
                  fmt::format("-workers={}", store_.database.empty() ? 2 : 0),
                  fmt::format("-{}-url={}", kind_, forge.url()),
                  fmt::format("-{}-token-file={}", kind_, folder_.path("token")),
                  fmt::format("-{}-webhook-secret-file={}", kind_, folder_.path("secret"))}});
  }

  [[nodiscard]] static std::string path_of(const std::string& deployment) {
    return api_location + "/deployments/" + deployment;
  }

  void create(const std::string& deployment) {
    const std::string body = fmt::format(
        R"({{"terraformBlueprint":{{"gitSource":{{"repo":{},"directory":"infra/envs/{}"}},)"
        R"("inputValues":{{"password":{{"inputValue":"{}"}}}}}},)"
        R"("environment":{{"TF_VAR_credential":"{}"}}}})",
        json_text(forge->address()), deployment, password, credential);
    succeed(server->call("POST", api_location + "/deployments?deploymentId=" + deployment, body));
  }

  void succeed(const ApiReply& started) {
    const ApiReply operation = server->await(started);
    ASSERT_TRUE(operation.at("error").is_null()) << operation.body;
  }

  std::string merge(std::int64_t pull, Site::Merge method) { return forge->merge(pull, method); }

  /// Backwards, and each twice: once as a repeat, and once more under another id.
  void deliver() {
    std::vector<Delivery> deliveries = forge.take_deliveries();
    std::ranges::reverse(deliveries);
    for (Delivery& delivery : deliveries) {
      for (const char* id : {"first", "first", "second"}) {
        delivery.headers[2].second = id;
        const ApiReply reply =
            server->call("POST", "/webhooks/" + kind_, delivery.body, "", delivery.headers);
        EXPECT_TRUE(reply.ok()) << reply.body;
      }
    }
  }

  /// Delivers, and gives the comment once the status has the state.
  std::string comment_at(std::int64_t pull, const std::string& commit, const std::string& name,
                         const std::string& state) {
    deliver();
    wait_until(name + " to be " + state, [&] {
      const std::string now = forge.status(commit, name).state;
      if (now == "failure") throw std::runtime_error(forge.comment(pull));
      return now == state;
    });
    return forge.comment(pull);
  }
  std::string planned(std::int64_t pull) {
    return comment_at(pull, forge.head(pull), "loam/plan", "success");
  }
  std::string applied(std::int64_t pull, const std::string& landed) {
    return comment_at(pull, landed, "loam/apply", "success");
  }
  std::string comment_with(std::int64_t pull, const std::string& part) {
    deliver();
    wait_until(part, [&] { return holds(forge.comment(pull), part); });
    return forge.comment(pull);
  }

  [[nodiscard]] ApiReply latest(const std::string& deployment) const {
    return server->get(server->get(path_of(deployment)).text("latestRevision"));
  }
  [[nodiscard]] std::string log_of(const ApiReply& run) const {
    return server->get(run.text("name") + "/logs").text("text");
  }
  [[nodiscard]] std::size_t count(const std::string& parent, const std::string& kind) const {
    return server->get(parent + "/" + kind).at(kind).children().size();
  }

  ForgeMock forge;
  std::optional<RunningServer> server;

 private:
  std::string kind_;
  server::StoreOptions store_;
  TemporaryDirectory folder_;
  std::optional<Process> worker_;
};

class EndToEnd : public DatabaseTest {
 protected:
  void from_pull_request_to_revision(const std::string& kind);
  /// Each forge once, across the two databases.
  [[nodiscard]] static std::string some_forge(Engine github_on) {
    return GetParam() == github_on ? "github" : "gitlab";
  }
};
LOAM_ON_BOTH_DATABASES(EndToEnd);

void EndToEnd::from_pull_request_to_revision(const std::string& kind) {
  Journey it(kind, store_options);
  it.create("dev");
  it.create("prod");
  const std::int64_t pull =
      it.forge->open({{"infra/modules/site/main.tf", site_module("@second")}}, false, "main");
  const std::string comment = it.planned(pull);
  for (const char* part :
       {"## `dev`", "## `prod`", "module.site.terraform_data.page",
        R"("first of size 1" -> "@second of size 1")",
        "(https://loam.example/#/projects/default/locations/local/previews/pr-1-"}) {
    EXPECT_TRUE(holds(comment, part));
  }
  EXPECT_EQ(it.count(api_location, "previews"), 2U);

  const std::string landed = it.merge(pull, Site::Merge::squash);
  EXPECT_TRUE(holds(it.applied(pull, landed), "| `prod` | ✅ Applied | 0 to add, 2 to change"));
  for (const char* deployment : {"dev", "prod"}) {
    const ApiReply revision = it.latest(deployment);
    EXPECT_EQ(revision.text("state"), "APPLIED");
    EXPECT_EQ(revision.text("commit"), landed);
    EXPECT_EQ(revision.text("applyResults.outputs.page.value"), "@second of size 1");
    EXPECT_TRUE(holds(it.log_of(revision), "Applying the reviewed plan of pr-1-"));
    EXPECT_EQ(it.count(Journey::path_of(deployment), "revisions"), 2U);
  }
  EXPECT_EQ(it.count(api_location, "previews"), 2U);
}

TEST_P(EndToEnd, TakesAPullRequestOnGitHubToRevisions) { from_pull_request_to_revision("github"); }

TEST_P(EndToEnd, TakesAMergeRequestOnGitLabToRevisions) { from_pull_request_to_revision("gitlab"); }

TEST_P(EndToEnd, GoesOnAfterAMoveOnlyIfTheChangesAreTheSame) {
  Journey it(some_forge(Engine::sqlite), store_options);
  it.create("dev");
  const auto open = [&](const std::string& file, const std::string& text) {
    return it.forge->open({{"infra/envs/dev/" + file, text}}, false, "main");
  };
  const std::int64_t resize = open("size.auto.tfvars", "size = 2");
  const std::int64_t apart = open("apart.tf", R"(resource "terraform_data" "apart" {})");
  const std::int64_t tied =
      open("tied.tf", R"(resource "terraform_data" "tied" { input = "sized ${var.size}" })");
  for (const std::int64_t pull : {resize, apart, tied}) it.planned(pull);

  it.applied(resize, it.merge(resize, Site::Merge::commit));
  it.comment_with(apart, "Planned before a later revision");
  // GitLab's rebase makes a new head, which would need a plan of its own.
  const bool on_github = GetParam() == Engine::sqlite;
  it.applied(apart, it.merge(apart, on_github ? Site::Merge::rebase : Site::Merge::squash));
  EXPECT_TRUE(holds(it.log_of(it.latest("dev")), "The changes are the same"));

  const std::string landed = it.merge(tied, Site::Merge::commit);
  const std::string comment = it.comment_with(tied, "Nothing has been applied");
  EXPECT_TRUE(holds(comment, R"(< "sized 1")"));
  EXPECT_TRUE(holds(comment, R"(> "sized 2")"));
  const ApiReply waiting = it.latest("dev");
  EXPECT_EQ(waiting.text("state"), "WAITING_FOR_APPROVAL");
  EXPECT_FALSE(holds(it.server->get(Journey::path_of("dev") + "/state").body, "sized"));

  it.succeed(it.server->call("POST", waiting.text("name") + ":approve", "{}"));
  EXPECT_TRUE(holds(it.applied(tied, landed), "✅ Applied"));
  EXPECT_TRUE(holds(it.server->get(Journey::path_of("dev") + "/state").body, "sized 2"));
  EXPECT_EQ(it.count(Journey::path_of("dev"), "revisions"), 4U);
}

TEST_P(EndToEnd, WaitsForApprovalOfAForkAndOfADirectPush) {
  Journey it(some_forge(Engine::postgres), store_options);
  it.create("dev");
  const std::int64_t pull =
      it.forge->open({{"infra/modules/site/main.tf", site_module("forked")}}, true, "main");
  it.comment_with(pull, "✋ Waits for approval");
  const std::string preview = it.server->get(api_location + "/previews").text("previews.0.name");
  EXPECT_EQ(it.server->get(preview + "/logs").text("text"), "");
  it.succeed(it.server->call("POST", preview + ":approve", "{}"));
  EXPECT_TRUE(holds(it.planned(pull), "forked of size 1"));

  // The next server carries on with the same comment.
  EXPECT_TRUE(it.server->stop().succeeded());
  it.start_server();
  const std::string head =
      it.forge->update(pull, {{"infra/modules/site/main.tf", site_module("pushed")}});
  it.comment_with(pull, "/loam approve " + head);
  it.forge->say(pull, maintainer, "/loam approve " + head);
  EXPECT_TRUE(holds(it.planned(pull), "pushed of size 1"));

  const std::string direct = it.forge->push("main", {{"infra/envs/dev/a.auto.tfvars", "size = 3"}});
  it.deliver();
  wait_until("the push", [&] { return it.latest("dev").text("state") == "WAITING_FOR_APPROVAL"; });
  it.succeed(it.server->call("POST", it.latest("dev").text("name") + ":approve", "{}"));
  it.applied(pull, direct);
  EXPECT_EQ(it.latest("dev").text("applyResults.outputs.page.value"), "first of size 3");
}

}  // namespace
}  // namespace loam::test
