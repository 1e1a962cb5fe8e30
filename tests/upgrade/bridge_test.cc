#include "upgrade/bridge/bridge.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/process.h"
#include "base/strings.h"
#include "real_server/real_server.h"
#include "upgrade/go_proxy.h"

namespace loam::upgrade::bridge {
namespace {

using test::Codes;

/// Spells out the short names that these tests give to modules and versions.
std::string spelled(std::string text) {
  const test::Files names{{"$protocol", "github.com/hashicorp/terraform-plugin-go"},
                          {"$sdk", "github.com/hashicorp/terraform-plugin-sdk/v2"},
                          {"$fork", "example.org/Forks/sdk/v2"},
                          {"$bridge", "github.com/pulumi/pulumi-terraform-bridge/v3"},
                          {"$pf", "github.com/pulumi/pulumi-terraform-bridge/pf"},
                          {"$upstream", "example.org/terraform-provider-kite"},
                          {"$old", "v2.0.0-20300101000000-aaaaaaaaaaaa"},
                          {"$new", "v2.0.0-20310101000000-bbbbbbbbbbbb"}};
  for (const auto& [name, whole] : names) text = replace_all(text, name, whole);
  return text;
}

std::string importing(const std::string& package, const std::vector<std::string>& paths) {
  std::string text = fmt::format("package {}\n\nimport (\n", package);
  for (const std::string& path : paths) text += fmt::format("\t_ \"{}\"\n", path);
  return spelled(text + ")\n");
}

/// Protocol library 0.N demands the first N/10 of these. The old fork has one, and the new one two.
std::string method_lines(std::size_t count, std::string_view form) {
  std::string text;
  for (const char* name : {"Lift", "Glide", "Land"}) {
    if (count == 0) break;
    --count;
    text += replace_all(form, "NAME", name);
  }
  return text;
}

class Bridge : public testing::Test {
 protected:
  Bridge() {
    for (const std::size_t minor : {10U, 11U, 20U, 21U, 30U}) {
      publish("$protocol", fmt::format("v0.{}.0", minor), "go 1.18",
              {{"tfprotov5/a.go", "package tfprotov5\ntype ProviderServer interface{ Flying }\n"},
               {"tfprotov5/b.go", "package tfprotov5\ntype Flying interface {\n" +
                                      method_lines(minor / 10, "NAME()\n") + "}\n"}});
    }
    publish_sdk("$sdk", "v2.1.0", 3);
    publish_sdk("$fork", "$old", 1);
    publish_sdk("$fork", "$new", 2);
    publish("example.org/extra", "v1.0.0", "go 1.18", {{"extra.go", "package extra\n"}});
    publish_bridge("v3.5.0", "go 1.18", "$old", {{"open/log/a.go", "package log\n"}});
    const test::Files merged{
        {"pkg/pf/tfbridge/a.go", importing("tfbridge", {"example.org/extra"})}};
    const std::string later = "go 1.23.1\nrequire example.org/extra v1.0.0\n";
    publish_bridge("v3.9.0", later, "$new", merged);
    publish_bridge("v3.10.0", later, "$new", merged);
    publish_bridge("v3.11.0", later + "retract v3.11.0", "$new", merged);
    publish_bridge("v3.12.0-rc.1", later, "$new", merged);
    publish("$pf", "v0.1.0", "go 1.18\nrequire $bridge v3.5.0",
            {{"tfbridge/a.go", importing("tfbridge", {"$bridge/open/log"})}});
    publish("$pf", "v0.2.0", "// Deprecated: moved.\ngo 1.23.1\nrequire $bridge v3.9.0");
    for (const int minor : {1, 2, 3}) {
      publish("$upstream", fmt::format("v1.{}.0", minor),
              fmt::format("go 1.18\nrequire $sdk v2.1.0\nrequire $protocol v0.{}.0",
                          minor == 3 ? 30 : minor * 10 + 1),
              {{"kite/a.go", importing("kite", {"$sdk/helper/schema"})}});
    }
    write_provider("provider");
  }

  void publish(const std::string& path, const std::string& version, const std::string& directives,
               test::Files files = {}, const std::string& declares = {}) {
    proxy.publish(spelled(path), spelled(version), spelled(directives), std::move(files), declares);
  }

  void publish_sdk(const std::string& path, const std::string& version, std::size_t methods) {
    const std::string server = spelled(
        "package schema\nimport \"$protocol/tfprotov5\"\ntype GRPCProviderServer struct{}\n"
        "var _ tfprotov5.ProviderServer = (*GRPCProviderServer)(nil)\n");
    publish(path, version, "go 1.18\nrequire $protocol v0.10.0",
            {{"helper/schema/a.go",
              server + method_lines(methods, "func (s *GRPCProviderServer) NAME() {}\n")}},
            spelled("$sdk"));
  }

  void publish_bridge(const std::string& version, const std::string& directives,
                      const std::string& fork, test::Files files) {
    files["pkg/tfbridge/a.go"] = importing("tfbridge", {"$sdk/helper/schema"});
    publish(
        "$bridge", version,
        fmt::format("{}\nrequire $sdk v2.1.0\nrequire $protocol v0.11.0\nreplace $sdk => $fork {}",
                    directives, fork),
        std::move(files));
  }

  void write(const std::string& name, const std::string& text) const {
    tree.write(name, spelled(text));
  }

  void write_provider(const std::string& folder) const {
    write(folder + "/go.mod",
          "module example.org/kite/provider\n\ngo 1.21\n\nrequire (\n\t$upstream v1.1.0 // Ours.\n"
          "\t$bridge v3.5.0\n)\n\nrequire (\n\t$protocol v0.11.0 // indirect\n\t$sdk v2.1.0 // "
          "indirect\n)\n\nreplace $sdk => $fork $old\n");
    write(folder + "/main.go", importing("provider", {"$upstream/kite", "$bridge/pkg/tfbridge"}));
  }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    ASSERT_TRUE(holds(name, from)) << from;
    write(name, replace_all(tree.read(name), spelled(from), to));
  }

  [[nodiscard]] bool holds(const std::string& name, const std::string& text) const {
    return tree.read(name).find(spelled(text)) != std::string::npos;
  }

  void use_pf() const {
    edit("provider/go.mod", "\t$bridge v3.5.0\n", "\t$pf v0.1.0\n\t$bridge v3.5.0\n");
    write("provider/pf.go", importing("provider", {"$pf/tfbridge", "$bridge/pkg/tfbridge"}) +
                                "\nconst doc = \"$pf/tfbridge\"\n");
  }

  Codes run(Report (*command)(const Options&, const Cancellation&, Diagnostics&)) {
    Diagnostics diagnostics;
    const test::Files before = test::snapshot(tree.path());
    report = command(options, Cancellation(), diagnostics);
    said.clear();
    for (const Diagnostic& one : diagnostics) said += one.detail + "\n" + one.remedy + "\n";
    if (diagnostics.has_errors() || command == check || options.dry_run) {
      EXPECT_EQ(test::snapshot(tree.path()), before);
    }
    return test::codes(diagnostics);
  }

  void expect_said(const std::string& text) const {
    EXPECT_NE(said.find(spelled(text)), std::string::npos) << said;
  }

  /// Afterwards nothing is left to find, and Go builds each folder with no further step.
  void expect_fixed(const std::vector<std::string>& folders = {"provider"}) {
    ASSERT_EQ(run(fix), Codes{}) << said;
    options.upstream.clear();
    options.bridge.clear();
    EXPECT_EQ(run(check), Codes{}) << said;
    const std::string go = test::find_program("go");
    if (go.empty()) GTEST_SKIP() << "go is not installed, so the result was not built";
    for (const std::string& folder : folders) {
      const ProcessResult built = run_process({.command = {go, "build", "./..."},
                                               .directory = tree.path(folder),
                                               .environment = options.environment});
      EXPECT_TRUE(built.status.succeeded()) << folder << ": " << built.errors;
    }
  }

  test::GoProxy proxy;
  test::TemporaryDirectory tree;
  Options options{tree.path(), tree.path(), proxy.environment()};
  Report report;
  std::string said;
};

TEST_F(Bridge, LeavesAloneWhatFits) {
  write("sdk/go.mod", "module example.org/kite/sdk\nrequire example.org/unheard-of v1.0.0\n");
  EXPECT_EQ(run(check), Codes{});
  EXPECT_NE(report_text(report).find("yes, until v0.20.0 demands Glide"), std::string::npos);
  EXPECT_NE(report_json(report, {}).find("\"first_misfit\": \"v0.20.0\""), std::string::npos);
  EXPECT_EQ(run(fix), Codes{});
  EXPECT_TRUE(report.files.empty());
}

TEST_F(Bridge, MovesBridgeAndForkForANewUpstream) {
  edit("provider/go.mod", "v1.1.0", "v1.2.0");
  EXPECT_EQ(run(check), (Codes{"bridge-missing-methods", "bridge-go-mod-behind"}));
  expect_said("$protocol v0.21.0, because $upstream v1.2.0 requires it");
  expect_said("missing method Glide");
  expect_said("moves to bridge v3.10.0");
  options.dry_run = true;
  EXPECT_EQ(run(fix), Codes{});
  EXPECT_EQ(report.files.size(), 2U);
  options.dry_run = false;
  expect_fixed();
  EXPECT_EQ(
      tree.read("provider/go.mod"),
      spelled("module example.org/kite/provider\n\ngo 1.23.1\n\nrequire (\n\t$upstream v1.2.0 "
              "// Ours.\n\t$bridge v3.10.0\n)\n\nrequire (\n\t$protocol v0.21.0 // indirect\n"
              "\t$sdk v2.1.0 // indirect\n)\n\nreplace $sdk => $fork $new\n"));
}

TEST_F(Bridge, RefusesWhenNoBridgeFits) {
  options.upstream = "latest";
  EXPECT_EQ(run(check), (Codes{"bridge-missing-methods", "no-bridge-fits"}));
  EXPECT_EQ(run(fix), Codes{"no-bridge-fits"});
  expect_said(
      "v3.9.0, v3.10.0: Go selects $protocol v0.30.0, because $upstream v1.3.0 requires it");
  expect_said("missing method Land.");
}

TEST_F(Bridge, KeepsTheBridgeIfItsOwnForkWillDo) {
  edit("provider/go.mod", "$old", "$new");
  EXPECT_EQ(run(check), Codes{"bridge-stale-replace"});
  edit("provider/go.mod", "replace $sdk => $fork $new", "replace $sdk v2.0.0 => $fork $old");
  EXPECT_EQ(run(check), Codes{"bridge-missing-replace"});
  expect_fixed();
  EXPECT_TRUE(holds("provider/go.mod", "$bridge v3.5.0"));
  EXPECT_TRUE(holds("provider/go.mod", "replace $sdk => $fork $old\n"));
}

TEST_F(Bridge, MovesTheImportsOfPf) {
  use_pf();
  EXPECT_EQ(run(check), Codes{"bridge-separate-pf"});
  expect_said("imports $bridge/open/log, which bridge v3.10.0 does not contain");
  edit("provider/go.mod", "v3.5.0", "v3.9.0");
  edit("provider/go.mod", "$old", "$new");
  EXPECT_EQ(run(check), (Codes{"bridge-separate-pf", "bridge-missing-package"}));
  expect_fixed();
  EXPECT_FALSE(holds("provider/go.mod", "$pf"));
  EXPECT_TRUE(holds("provider/go.mod", "example.org/extra v1.0.0 // indirect"));
  EXPECT_EQ(tree.read("provider/pf.go"),
            importing("provider", {"$bridge/pkg/pf/tfbridge", "$bridge/pkg/tfbridge"}) +
                spelled("\nconst doc = \"$pf/tfbridge\"\n"));
}

TEST_F(Bridge, MovesShimsAndExamplesAlong) {
  write("provider/shim/go.mod", "module $upstream/shim\ngo 1.18\nrequire $upstream v1.1.0\n");
  write("provider/shim/a.go", importing("shim", {"$upstream/kite"}));
  write("provider/shim.go", importing("provider", {"$upstream/shim"}));
  const std::string shim = "require $upstream/shim v0.0.0\nreplace $upstream/shim => ";
  edit("provider/go.mod", "go 1.21\n", "go 1.21\n" + shim + "./shim\n");
  write("examples/go.mod",
        "module example.org/kite/examples\ngo 1.21\nrequire example.org/kite/provider v0.0.0\n"
        "replace example.org/kite/provider => ../provider\n" +
            shim + "../provider/shim\n");
  write("examples/a.go", importing("examples", {"example.org/kite/provider"}));
  options.upstream = "1.2.0";
  expect_fixed({"provider", "provider/shim", "examples"});
  EXPECT_TRUE(holds("provider/shim/go.mod", "$upstream v1.2.0"));
  EXPECT_FALSE(holds("provider/shim/go.mod", "replace"));
  EXPECT_TRUE(holds("examples/go.mod", "replace $sdk => $fork $new"));
}

TEST_F(Bridge, SelectsAcrossAWorkspace) {
  write("go.work", "go 1.21\n\nuse (\n\t./provider\n\t./tools\n)\n\nreplace $sdk => $fork $old\n");
  write("tools/go.mod", "module example.org/kite/tools\ngo 1.21\nrequire $protocol v0.20.0\n");
  options.environment.variables["GOWORK"] = "off";
  EXPECT_EQ(run(check), Codes{});
  options.environment.variables.erase("GOWORK");
  options.folder = tree.path("provider");
  EXPECT_EQ(run(check), Codes{"bridge-missing-methods"});
  expect_said("because tools/go.mod requires it");
  expect_fixed();
  EXPECT_TRUE(holds("go.work", "go 1.23.1"));
  EXPECT_TRUE(holds("go.work", "$new"));
  options.environment.variables["GOWORK"] = "off";
  expect_fixed();
}

TEST_F(Bridge, TakesTheBridgeThatIsAskedFor) {
  options.bridge = "3.4.0";
  EXPECT_EQ(run(fix), Codes{"bridge-invalid-version"});
  options.bridge = "latest";
  publish_bridge("v3.9.5", "go 1.18", "v2.0.0-20320101000000-cccccccccccc", {});  // No such fork.
  edit("provider/go.mod", "go 1.21\n", "go 1.21\nexclude $bridge v3.10.0\n");
  expect_fixed();
  EXPECT_TRUE(holds("provider/go.mod", "\t$bridge v3.9.0"));
}

TEST_F(Bridge, GoesByGoModAloneWithoutArchives) {
  proxy.remove_archives();
  options.upstream = "v1.2.0";
  EXPECT_EQ(run(check), (Codes{"bridge-fit-unknown", "no-bridge-fits"}));
  options.upstream.clear();
  use_pf();
  write("provider/vendor/modules.txt", "");
  EXPECT_EQ(run(fix), (Codes{"bridge-vendored", "bridge-sums-incomplete"}));
  EXPECT_TRUE(holds("provider/pf.go", "$bridge/pkg/pf/tfbridge"));
}

TEST_F(Bridge, ChangesNothingOnBadInput) {
  for (const char* upstream : {"v1.0.0", "main", "example.org/other@v1.0.0"}) {
    options.upstream = upstream;
    EXPECT_EQ(run(fix), Codes{"bridge-invalid-upstream"}) << upstream;
  }
  options.upstream = "v1.9.0";
  EXPECT_EQ(run(fix), Codes{"go-module-unavailable"});
  options.upstream = "v1.2.0";
  write("provider/go.sum", "$upstream v1.2.0 h1:AAAA\n");
  EXPECT_EQ(run(fix), Codes{"go-checksum-mismatch"});
  proxy.folder().write(spelled("$protocol/@v/v0.21.0.zip"), "not an archive");
  EXPECT_EQ(run(fix), Codes{"go-module-unavailable"});
  write("other/go.mod", "require (");
  EXPECT_EQ(run(fix), Codes{"invalid-go-mod"});
  options.folder = tree.path("nowhere");
  EXPECT_EQ(run(fix), Codes{"bridge-not-found"});
}

}  // namespace
}  // namespace loam::upgrade::bridge
