#include <set>
#include <stdexcept>

#include "backend_contract/contract.h"
#include "base/hash.h"
#include "net/instant.h"
#include "stores/http_store.h"
#include "stores/site_test.h"
#include "support/failure.h"

namespace loam::backend {
namespace {

using test::BackendBlock;
using test::HttpReply;
using test::HttpRequest;

class HttpTest : public SiteTest {
 protected:
  void SetUp() override { ASSERT_TRUE(init("http", remote.settings())); }

  std::unique_ptr<Session> begin_apply() {
    auto session = open(
        {.access = Access::write,
         .lock = {.on_stuck = [&](Diagnostics stuck) { diagnostics.append(std::move(stuck)); }},
         .snapshot_interval = std::chrono::hours(1)});
    session->begin(session->state());
    return session;
  }
  Names names_in(const std::string& bytes) {
    return names_of(state::read_state(bytes, "", diagnostics).value());
  }

  test::HttpStore remote;
};

TEST_F(HttpTest, KeepsTheContract) { test::check_backend_contract({"http", remote.settings()}); }

TEST_F(HttpTest, KeepsItWhenEveryOtherChangeLosesItsReply) {
  remote.inject(
      [lost = std::set<std::string>()](const HttpRequest& request, const auto& serve) mutable {
        const HttpReply reply = serve();
        const bool first = reply.status == 200 && lost.insert(request.method + request.body).second;
        return first ? HttpReply{.body = "cut short", .cut = true} : reply;
      });
  test::check_backend_contract({"http", remote.settings()});
}

TEST(HttpSettings, HashAsInOpenTofu) {
  const BackendBlock block(
      "http", "address = \"http://127.0.0.1:1/s\"\nretry_max = 0\nheaders = { a = \"b\" }\n");
  EXPECT_EQ(block.hash(), 3936274776U);
}

TEST(HttpSettings, AreChecked) {
  EXPECT_EQ(BackendBlock("http", "").problems(), Codes{"backend-missing-setting"});
  for (const char* body : {R"(lock_address = "ftp://x/")", R"(update_method = "GET /x")",
                           "retry_max = -1", R"(headers = { "Content-MD5" = "x" })",
                           R"(headers = { a = "b\nc: d" })", R"(client_certificate_pem = "x")",
                           "username = \"u\"\nheaders = { Authorization = \"x\" }"}) {
    const BackendBlock block("http", body, {{{"TF_HTTP_ADDRESS", "http://127.0.0.1:1/"}}});
    EXPECT_EQ(block.problems(), Codes{"backend-bad-setting"}) << body;
  }
}

TEST(HttpSettings, ReachTheServer) {
  const test::HttpServer server([](const HttpRequest&) { return HttpReply{201}; },
                                test::HttpServer::Scheme::https);
  BackendBlock block("http", "update_method = \"PUT\"\nheaders = { X-Team = \"a\" }",
                     {{{"TF_HTTP_ADDRESS", server.url("/s?k=secret")},
                       {"TF_HTTP_USERNAME", "u"},
                       {"TF_HTTP_PASSWORD", "p"}}});
  EXPECT_THROW(block.storage()->write("{}"), std::runtime_error);
  block.site.environment.variables["TF_HTTP_CLIENT_CA_CERTIFICATE_PEM"] =
      test::HttpServer::certificate();
  block.storage()->write("{}");
  const HttpRequest sent = server.requests().at(0);
  EXPECT_EQ(sent.method + sent.query + sent.header("X-Team"), "PUTk=secreta");
  EXPECT_EQ(sent.header("Authorization"), "Basic dTpw");
  EXPECT_EQ(sent.header("Content-MD5"), to_base64(digest(Digest::md5, "{}")));
  EXPECT_EQ(block.storage()->name().find("secret"), std::string::npos);
}

TEST_F(HttpTest, OnlyADefiniteNotFoundIsAnEmptyState) {
  const std::string whole = test::sample_state(1);
  const net::Fields other_checksum{{"Content-MD5", to_base64(digest(Digest::md5, "other"))}};
  for (const HttpReply& reply :
       {HttpReply{401}, HttpReply{403}, HttpReply{500}, HttpReply{302}, HttpReply{200},
        HttpReply{200, whole, {}, true}, HttpReply{200, whole, other_checksum},
        HttpReply{200, whole.substr(0, 40)}, HttpReply{200, "<html>"}}) {
    remote.refuse("GET", reply);
    EXPECT_FALSE(open()) << reply.status << reply.body;
    EXPECT_EQ(take_codes().size(), 1U);
    EXPECT_EQ(remote.lock() + remote.state(), "");
  }
}

TEST(HttpSettings, AVariableLetsAnEmptyReplyMeanNoState) {
  const test::HttpServer server([](const HttpRequest&) { return HttpReply{200}; });
  BackendBlock block("http", "", {{{"TF_HTTP_ADDRESS", server.url()}}});
  EXPECT_FAILURE(block.storage()->read(), "LOAM_HTTP_EMPTY_IS_NO_STATE=1");
  block.site.environment.variables["LOAM_HTTP_EMPTY_IS_NO_STATE"] = "1";
  EXPECT_EQ(block.storage()->read(), "");
}

TEST(HttpSettings, NotFoundFromAServerThatGotNoCredentialsIsNotDefinite) {
  const test::HttpServer hiding([](const HttpRequest&) { return HttpReply{404}; });
  const test::HttpServer moved(
      [&](const HttpRequest&) { return HttpReply{301, "", {{"Location", hiding.url("/s")}}}; });
  const Environment address{{{"TF_HTTP_ADDRESS", moved.url()}}};
  EXPECT_EQ(BackendBlock("http", "", address).storage()->read(), "");
  EXPECT_FAILURE(BackendBlock("http", "username = \"u\"", address).storage()->read(),
                 "got no credentials");
  const std::string with_login = "address = \"http://u:p@" + moved.authority() + '"';
  EXPECT_FAILURE(BackendBlock("http", with_login).storage()->read(), "got no credentials");
}

TEST_F(HttpTest, AHeldLockSaysWhoWhatAndHowLong) {
  LockInfo holder = test::sample_lock();
  holder.created = net::format_instant(net::present_instant() - std::chrono::hours(50), "%FT%TZ");
  holder.info = "\x1b[2J";
  remote.set_lock(holder.json());
  EXPECT_FALSE(open());
  for (const std::string& part : Names{"user@host", "OperationTypeApply", "Held for:  2d2h",
                                       "loam force-unlock " + holder.id}) {
    EXPECT_TRUE(shows(part));
  }
  EXPECT_FALSE(shows("\x1b"));
  EXPECT_EQ(take_codes(), Codes{"state-locked"});
}

TEST_F(HttpTest, AfterACrashItNamesItsOwnLockAndThenReplays) {
  auto session = begin_apply();
  create(*session, "t.made");
  session->intend(creation(R"(t.lost["a"])"));
  const std::string lock = remote.lock();
  session.reset();
  remote.set_lock(lock);

  EXPECT_FALSE(open(Access::plan));
  EXPECT_TRUE(shows("A run in this folder took that lock"));
  EXPECT_EQ(remote.lock(), lock);
  selection.backend->storage("default")->force_unlock(LockInfo::from_json(lock).id);
  EXPECT_TRUE(open(Access::plan));
  EXPECT_TRUE(shows("import {\n    to = t.lost[\"a\"]\n"));
  EXPECT_EQ(take_codes(), (Codes{"state-locked", "operations-in-flight", "state-recovered"}));
  EXPECT_EQ(names_in(remote.state()), Names{"t.made"});
}

TEST_F(HttpTest, AJournalCutAtAnyByteIsReplayedAsFarAsItGoes) {
  store(state_of({"t.old"}));
  const std::string before = remote.state();
  const std::string path =
      JournalFile(folder.path(), selection.backend->storage("default")->name()).path();
  auto session = begin_apply();
  const state::Intent intent = creation("t.new");
  session->intend(intent);
  const std::size_t begun = read_file(path).size();
  session->record(intent.address, test::builtin_provider(), test::instance_with("x"), &intent);
  const std::string whole = read_file(path);
  session.reset();
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    remote.set_state(before);
    replace_file(path, std::string_view(whole).substr(0, size));
    ASSERT_TRUE(open({.access = Access::write, .lock = {.enabled = false}})) << size;
    const bool kept = size == whole.size();
    ASSERT_EQ(names_in(remote.state()), (kept ? Names{"t.new", "t.old"} : Names{"t.old"})) << size;
    ASSERT_EQ(static_cast<bool>(shows("create t.new")), size >= begun && !kept) << size;
    take_codes();
  }
}

TEST_F(HttpTest, AFailedFinalWriteKeepsTheStateAndGivesTheCommand) {
  folder.write("errored.tfstate", "of an earlier failure");
  auto session = begin_apply();
  create(*session, "t.a");
  remote.refuse("POST", {507});
  EXPECT_FALSE(session->commit(state_of({"t.a"}), diagnostics));
  session.reset();
  EXPECT_TRUE(shows("loam state push errored.tfstate"));
  EXPECT_TRUE(shows("If another run may have written the state"));
  EXPECT_EQ(names_of(stored("errored.tfstate")), Names{"t.a"});
  EXPECT_EQ(read_file(folder.path(list_directory(folder.path()).back().name)),
            "of an earlier failure");
  EXPECT_EQ(remote.lock(), "");

  // A remote state is never torn by us, so the journal is no licence to replace a damaged one.
  remote.inject({});
  remote.set_state("{\"version\": 4, ");
  EXPECT_FALSE(open(Access::recover));
  EXPECT_EQ(remote.state(), "{\"version\": 4, ");
  remote.set_state("");
  EXPECT_TRUE(open(Access::recover));
  EXPECT_EQ(names_in(remote.state()), Names{"t.a"});
}

TEST_F(HttpTest, AnEditThatFailedDoesNotTakeEffectLater) {
  store(state_of({"t.a"}));
  remote.refuse("POST", {403});
  EXPECT_FALSE(open()->commit({}, diagnostics));
  remote.inject({});
  EXPECT_EQ(names_of(open()->state()), Names{"t.a"});
}

TEST_F(HttpTest, ALockThatStaysIsReported) {
  remote.refuse("UNLOCK", {500});
  begin_apply().reset();
  EXPECT_TRUE(shows("loam force-unlock " + LockInfo::from_json(remote.lock()).id));
  EXPECT_EQ(take_codes(), Codes{"state-not-unlocked"});
}

TEST_F(HttpTest, ALockWhoseRepliesAreAllLostIsNamed) {
  remote.inject([](const HttpRequest&, const auto& serve) {
    serve();
    return HttpReply{502};
  });
  EXPECT_FALSE(open({.access = Access::write}));
  EXPECT_TRUE(shows("loam force-unlock " + LockInfo::from_json(remote.lock()).id));
  EXPECT_EQ(take_codes(), Codes{"state-lock-failed"});
}

TEST_F(HttpTest, SettingsThatDoNotWorkAreNotRecorded) {
  const std::string record = folder.read(".terraform/terraform.tfstate");
  remote.refuse("GET", {401});
  EXPECT_FALSE(init("http", remote.settings(), {.settings = {"username=u"}, .reconfigure = true}));
  EXPECT_EQ(take_codes(), Codes{"backend-unusable"});
  EXPECT_EQ(folder.read(".terraform/terraform.tfstate"), record);
}

TEST_F(HttpTest, NoMessageShowsASecret) {
  folder.write("broken.tfbackend", "password = \"hunter2\n");
  folder.write("one-line.json", R"({"retry_max": "x", "password": "hunter2"})");
  for (const char* body :
       {R"(pasword = "hunter2")", R"(password = ["hunter2"])", R"(address = "u:hunter2@x")"}) {
    EXPECT_FALSE(init("http", body, {.reconfigure = true}));
  }
  for (const char* argument :
       {"broken.tfbackend", "one-line.json", "headers=hunter2", "retry_max=hunter2",
        "address=http://u:hunter2@127.0.0.1:1/?t=hunter2"}) {
    EXPECT_FALSE(init("http", remote.settings(), {.settings = {argument}, .reconfigure = true}));
  }
  EXPECT_FALSE(shows("hunter2"));
  EXPECT_TRUE(shows("main.tf:1"));
}

TEST_F(HttpTest, IsReadAsRemoteState) {
  store(state_of({"t.a"}));
  const Value settings = Value::object({{"address", Value::string(remote.server.url("/state"))}});
  EXPECT_EQ(names_of(read_remote_state(site, "http", settings, "", diagnostics).value()),
            Names{"t.a"});
  EXPECT_FALSE(read_remote_state(site, "http", settings, "blue", diagnostics));
  EXPECT_EQ(take_codes(), Codes{"workspace-unsupported"});
}

TEST_F(HttpTest, MigrationTakesOnlyTheSelectedWorkspace) {
  ASSERT_TRUE(init("", "", {.migrate_state = true}));
  store(state_of({"t.a"}));
  selection.workspace = "blue";
  store(state_of({"t.b"}));
  record_workspace(site, "blue");
  EXPECT_TRUE(init("http", remote.settings(), {.force_copy = true}));
  EXPECT_EQ(take_codes(), Codes{"backend-states-left"});
  EXPECT_EQ(names_in(remote.state()), Names{"t.b"});
  EXPECT_EQ(current_workspace(site), "default");
  EXPECT_EQ(names_of(stored()), Names{"t.a"});
}

TEST_F(HttpTest, MigrationOverwritesOnlyWhatItAskedAbout) {
  ASSERT_TRUE(init("", "", {.migrate_state = true}));
  store(state_of({"t.a"}));
  const auto approve_late = [&](const std::string&, const std::string&) {
    remote.set_state(test::sample_state(1));
    return true;
  };
  EXPECT_FALSE(init("http", remote.settings(), {.confirm = approve_late}));
  EXPECT_EQ(take_codes(), Codes{"backend-target-changed"});
  EXPECT_EQ(names_of(stored()), Names{"t.a"});
}

}  // namespace
}  // namespace loam::backend
