#include <gtest/gtest.h>

#include <stdexcept>

#include "backend/kinds/compression.h"
#include "backend_contract/contract.h"
#include "base/hash.h"
#include "base/limits.h"
#include "http_server/http_server.h"
#include "real_server/real_server.h"
#include "support/failure.h"

namespace loam::backend {
namespace {

using test::BackendBlock;
using test::Codes;
using test::HttpReply;
using test::HttpRequest;
using test::HttpServer;

/// Has a secret with no state, for anyone whose token is not "revoked".
class KubernetesAccessTest : public testing::Test {
 protected:
  /// With `user` as the kubeconfig's user, in YAML.
  void configure(const std::string& user) const {
    block.folder.write("kube/ca.pem", HttpServer::certificate());
    block.folder.write("kube/clusters",
                       "current-context: here\n"
                       "contexts: [{name: here, context: {cluster: 123, user: me}}]\n"
                       "clusters: [{name: 123, cluster: {server: '" +
                           server.url() + "', certificate-authority: ca.pem}}]\n");
    block.folder.write("kube/users",
                       "current-context: ignored\nusers: [{name: me, user: " + user + "}]\n");
  }
  /// The Authorization header of a read.
  std::string login(Storage& storage) const {
    EXPECT_EQ(storage.read(), "");
    return server.requests().back().header("Authorization");
  }
  /// A plugin that gives "revoked" or "t" as told, then "tt" and so on.
  void write_plugin(const std::string& expiry) const {
    block.folder.write("kube/plugin",
                       R"(#!/bin/sh
case $KUBERNETES_EXEC_INFO in *'"cluster":{"server"'*) ;; *) exit 1 ;; esac
test -e count && token=$(cat count) || token=$FIRST
printf t >>count
printf '{"apiVersion":"v1","status":{"token":"%s","expirationTimestamp":")" +
                           expiry + R"("}}' "$1$token"
)",
                       0755);
    configure(
        "{exec: {apiVersion: v1, command: ./plugin, args: [''], provideClusterInfo: true,"
        " env: [{name: FIRST, value: revoked}]}}");
  }

  HttpServer server{[](const HttpRequest& request) {
                      return HttpReply{
                          request.header("Authorization") == "Bearer revoked" ? 401 : 200,
                          R"({"metadata":{}})"};
                    },
                    HttpServer::Scheme::https};
  BackendBlock block{
      "kubernetes",
      R"(secret_suffix = "s")",
      {{{"KUBE_CONFIG_PATHS", "kube/clusters:kube/absent:kube/users"}, {"PATH", "/usr/bin:/bin"}}}};
};

TEST_F(KubernetesAccessTest, MergesKubeconfigFilesUnderTheSettings) {
  configure("{username: u, password: p, as: other}");
  EXPECT_EQ(login(*block.storage()), "Basic dTpw");
  EXPECT_EQ(server.requests().back().header("Impersonate-User"), "other");
  EXPECT_EQ(server.requests().back().path, "/api/v1/namespaces/default/secrets/tfstate-default-s");
  block.site.environment.variables["KUBE_TOKEN"] = "given";
  EXPECT_EQ(login(*block.storage()), "Bearer given");
}

TEST_F(KubernetesAccessTest, ReadsATokenFileAnewEachTime) {
  configure("{tokenFile: token}");
  const auto storage = block.storage();
  for (const std::string token : {"old", "new"}) {
    block.folder.write("kube/token", token + '\n');
    EXPECT_EQ(login(*storage), "Bearer " + token);
  }
}

TEST_F(KubernetesAccessTest, AsksAPluginAgainOnlyWhenItsTokenFails) {
  write_plugin("2999-01-01T00:00:00Z");
  const auto storage = block.storage();
  EXPECT_EQ(login(*storage), "Bearer t");
  EXPECT_EQ(login(*storage), "Bearer t");
}

TEST_F(KubernetesAccessTest, AsksAPluginAgainWhenItsTokenExpires) {
  write_plugin("2001-01-01T00:00:00Z");
  const auto storage = block.storage();
  EXPECT_EQ(login(*storage), "Bearer t");
  EXPECT_EQ(login(*storage), "Bearer tt");
}

TEST_F(KubernetesAccessTest, RefusesWhatItCannotUse) {
  for (const char* user :
       {"{auth-provider: {name: gcp}}", "{client-key-data: '!'}", "{token: [}"}) {
    configure(user);
    EXPECT_EQ(block.problems(), Codes{"backend-not-opened"}) << user;
  }
  configure("{exec: {apiVersion: v1, command: 'false'}}");
  EXPECT_THROW(std::ignore = block.storage()->read(), std::runtime_error);
  EXPECT_TRUE(server.requests().empty());
  EXPECT_EQ(BackendBlock("kubernetes", R"(secret_suffix = "s")").problems(),
            Codes{"backend-bad-setting"});
  block.site.environment.variables["KUBE_IN_CLUSTER_CONFIG"] = "true";
  EXPECT_EQ(block.problems(), Codes{"backend-bad-setting"});
}

TEST_F(KubernetesAccessTest, FindsTheApiFromInsideAPod) {
  const net::Url url = net::Url::parse(server.url()).value();
  block.site.environment.variables = {{"KUBE_IN_CLUSTER_CONFIG", "1"},
                                      {"KUBERNETES_SERVICE_HOST", url.host},
                                      {"KUBERNETES_SERVICE_PORT", url.port},
                                      {"KUBE_CLUSTER_CA_CERT_DATA", HttpServer::certificate()},
                                      {"KUBE_TOKEN", "given"}};
  EXPECT_EQ(login(*block.storage()), "Bearer given");
}

TEST(KubernetesSettings, HashAsInOpenTofu) {
  EXPECT_EQ(
      BackendBlock("kubernetes", "config_path = \"../kubeconfig\"\nsecret_suffix = \"io\"").hash(),
      2493516709U);
}

TEST(KubernetesFaults, OnlyTheApisOwnNotFoundIsAnEmptyState) {
  const auto secret = [](const char* data) {
    return HttpReply{200, R"({"metadata":{},"data":{"tfstate":")" + to_base64(data) + R"("}})"};
  };
  for (const HttpReply& reply : {HttpReply{403}, HttpReply{404, "no route"}, HttpReply{200, "{}"},
                                 secret(""), secret("\x1f\x8b\x08")}) {
    const HttpServer server([&](const HttpRequest&) { return reply; });
    const BackendBlock block("kubernetes", R"(secret_suffix = "s")",
                             {{{"KUBE_HOST", server.url()}}});
    EXPECT_THROW(std::ignore = block.storage()->read(), std::runtime_error) << reply.body;
  }
}

TEST(KubernetesFaults, AStateSplitOverSecretsIsRefusedByName) {
  const std::string first_part = compress_state(random_bytes(1'100'000), "s").substr(0, 1 << 20);
  const HttpServer server([&](const HttpRequest&) {
    return HttpReply{200,
                     R"({"metadata":{},"data":{"tfstate":")" + to_base64(first_part) + R"("}})"};
  });
  const BackendBlock block("kubernetes", R"(secret_suffix = "s")", {{{"KUBE_HOST", server.url()}}});
  EXPECT_FAILURE(block.storage()->read(), "split one over several Secrets");
}

TEST(CompressedState, MayBeLargerThanAnyStringThatAFunctionBuilds) {
  constexpr std::size_t part = 64 << 10;
  const std::string member = compress_state(std::string(part, ' '), "s");
  std::string stored = member;
  for (std::size_t size = 0; size < limits::generated_string_bytes; size += part) stored += member;
  EXPECT_EQ(expand_state(stored, "s").size(), limits::generated_string_bytes + part);
}

TEST(Kubernetes, KeepsTheContractOnARealServer) {
  const std::string etcd_program = test::find_program("etcd");
  const std::string api_program = test::find_program("kube-apiserver");
  if (etcd_program.empty() || api_program.empty()) {
    GTEST_SKIP() << "etcd or kube-apiserver is not installed; see tools/install-test-servers";
  }
  const std::string etcd_port = test::free_port();
  const std::string clients = "http://127.0.0.1:" + etcd_port;
  test::RealServer etcd;
  etcd.start({etcd_program, "--listen-client-urls=" + clients, "--advertise-client-urls=" + clients,
              "--listen-peer-urls=http://127.0.0.1:" + test::free_port()},
             etcd_port);
  test::RealServer api;
  api.folder().write("tokens.csv", "t,admin,admin,system:masters\n");
  api.folder().write("cert.pem", HttpServer::certificate());
  api.folder().write("key.pem", HttpServer::private_key());
  const std::string port = test::free_port();
  api.start(
      {api_program, "--etcd-servers=" + clients, "--bind-address=127.0.0.1",
       "--secure-port=" + port, "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
       "--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/24",
       "--tls-cert-file=cert.pem", "--tls-private-key-file=key.pem", "--token-auth-file=tokens.csv",
       "--service-account-issuer=test", "--service-account-key-file=cert.pem",
       "--service-account-signing-key-file=key.pem"},
      port);
  BackendBlock block("kubernetes", "secret_suffix = \"s\"\nlabels = { team = \"a\" }",
                     {{{"KUBE_HOST", "127.0.0.1:" + port},
                       {"KUBE_TOKEN", "t"},
                       {"KUBE_CLUSTER_CA_CERT_DATA", HttpServer::certificate()}}});
  api.wait_until([&] { return block.storage()->read().empty(); });
  test::check_backend_contract(block);

  const auto storage = block.storage();
  LockInfo info = test::sample_lock();
  ASSERT_FALSE(storage->try_lock(info));
  EXPECT_THROW(storage->write(test::sample_state(7, 1'100'000)), std::runtime_error);
  block.storage()->force_unlock(info.id);
  EXPECT_THROW(storage->write(test::sample_state(7)), std::runtime_error);
  block.site.environment.variables["KUBE_NAMESPACE"] = "absent";
  EXPECT_THROW(std::ignore = block.storage()->read(), std::runtime_error);
}

}  // namespace
}  // namespace loam::backend
