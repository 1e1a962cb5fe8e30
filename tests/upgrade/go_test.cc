#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "base/strings.h"
#include "http_server/http_server.h"
#include "upgrade/go/graph.h"
#include "upgrade/go/sum_file.h"
#include "upgrade/go_proxy.h"

namespace loam::upgrade::go {
namespace {

ModFile parsed(std::string text) {
  Diagnostics diagnostics;
  return ModFile::parse("go.mod", std::move(text), ModFile::Origin::own, diagnostics).value();
}

void expect_ascending(const std::vector<std::string>& all,
                      bool (*before)(std::string_view, std::string_view)) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < all.size(); ++j) {
      EXPECT_EQ(before(all[i], all[j]), i < j) << all[i] << " " << all[j];
    }
  }
}

TEST(GoVersion, OrdersReleasesAndPseudoVersions) {
  expect_ascending(
      {"", "v0.0.0-20190101000000-ffffffffffff", "v0.0.0-20200101000000-000000000000", "v0.9.0",
       "v0.10.0-rc.2", "v0.10.0-rc.2.0.20210101000000-abcdefabcdef", "v0.10.0-rc.10", "v0.10.0",
       "v0.10.1-0.20220101000000-abcdefabcdef", "v0.10.1", "v2.0.0+incompatible"},
      is_older);
  expect_ascending({"", "1.9", "1.20rc1", "1.20", "1.20.1", "1.21", "1.21beta1", "1.21rc1",
                    "1.21rc2", "1.21.0", "1.21.10", "1.22"},
                   is_older_go);
}

TEST(GoModFile, ReadsEveryForm) {
  const ModFile file = parsed(R"(// Header.
module "a.io/m" // Mine.
go 1.22
toolchain go1.23.1
godebug panicnil=1
require ()
require `a.io/x` v1.0.0
require(
	a.io/y v1.1.0// indirect

	// a.io/z v9.0.0
)
replace a.io/x v1.0.0 => b.io/x v1.0.1
replace (
	a.io/x => ../x
)
exclude a.io/y v1.2.0
retract [v1.0.0, v1.0.5]
tool a.io/x/cmd)");
  EXPECT_EQ(file.module, "a.io/m");
  EXPECT_EQ(file.requirements.size(), 2U);
  EXPECT_EQ(file.requirement("a.io/y")->module.version, "v1.1.0");
  EXPECT_EQ(file.replacement({"a.io/x", "v1.0.0"})->to.text(), "b.io/x v1.0.1");
  EXPECT_EQ(file.replacement({"a.io/x", "v1.3.0"})->to.text(), "../x");
  EXPECT_TRUE(file.exclusions.contains({"a.io/y", "v1.2.0"}));
  EXPECT_TRUE(file.retracts("v1.0.3"));
  EXPECT_FALSE(file.retracts("v1.0.6"));
  EXPECT_EQ(file.tools, std::vector<std::string>{"a.io/x/cmd"});
}

TEST(GoModFile, RefusesWhatGoDoes) {
  for (const char* text : {"require (\n", "require a.io/x", "require a.io/x main", "go one",
                           "need x", "module \"open", "/* no */", "replace a.io/x => b.io/x",
                           "replace =>", "replace a.io/x => ./x v1.0.0", ")", "module"}) {
    Diagnostics diagnostics;
    EXPECT_FALSE(ModFile::parse("go.mod", text, ModFile::Origin::own, diagnostics)) << text;
    EXPECT_EQ(test::codes(diagnostics), test::Codes{"invalid-go-mod"}) << text;
  }
  Diagnostics none;
  EXPECT_TRUE(ModFile::parse("go.mod", "future x y", ModFile::Origin::dependency, none));
}

TEST(GoModFile, EditsKeepAllElse) {
  struct Case {
    std::string before;
    std::function<void(ModFile&)> edit;
    std::string after;
  };
  const auto require = [](bool indirect) {
    return [=](ModFile& file) { file.require({"b.io", "v2.0.0"}, indirect); };
  };
  const auto drop = [](ModFile& file) { file.drop_requirement("b.io"); };
  const auto replace = [](ModFile& file) { file.replace("b.io", {"f.io", "v1.0.0"}); };
  const auto raise = [](ModFile& file) { file.raise_go("1.23.0"); };
  const std::vector<Case> cases{
      {"require  b.io   v1.0.0 // Why.\n", require(true), "require  b.io   v2.0.0 // Why.\n"},
      {"module m", require(false), "module m\n\nrequire b.io v2.0.0\n"},
      {"require (\r\n  a.io v1.0.0\r\n  // On c.\r\n  c.io v1.0.0\r\n)\r\n", require(false),
       "require (\r\n  a.io v1.0.0\r\n  b.io v2.0.0\r\n  // On c.\r\n  c.io v1.0.0\r\n)\r\n"},
      {"require (\n\tc.io v1.0.0 // indirect\n)\nrequire (\n\ta.io v1.0.0\n)\n", require(true),
       "require (\n\tb.io v2.0.0 // indirect\n\tc.io v1.0.0 // indirect\n)\nrequire (\n\ta.io "
       "v1.0.0\n)\n"},
      {"require b.io v1.0.0\nrequire b.io v1.1.0\n", require(false), "require b.io v2.0.0\n"},
      {"go 1.22\n\nrequire (\n\tb.io v1.0.0\n)\n\n// End.\n", drop, "go 1.22\n\n// End.\n"},
      {"replace b.io v1.0.0 => ./b // Note.\nreplace b.io v1.1.0 => ./c\n", replace,
       "replace b.io => f.io v1.0.0 // Note.\n"},
      {"go 1.21\n\ntoolchain go1.22.1\n\n// End.\n", raise, "go 1.23.0\n\n// End.\n"},
      {"go 1.21\ntoolchain go1.24.1\n", raise, "go 1.23.0\ntoolchain go1.24.1\n"},
      {"go 1.24\n", raise, "go 1.24\n"},
  };
  for (const auto& [before, edit, after] : cases) {
    ModFile file = parsed(before);
    edit(file);
    EXPECT_EQ(file.text(), after);
  }
}

TEST(GoSumFile, SortsAndKeepsWhatItHas) {
  SumFile sums("b.io v1.10.0 h1:b\r\nb.io v1.9.0/go.mod h1:m\nold.io v1.0.0 h1:o\n");
  EXPECT_TRUE(sums.add({"b.io", "v1.9.0"}, SumFile::Part::source, "h1:s"));
  EXPECT_FALSE(sums.add({"b.io", "v1.10.0"}, SumFile::Part::source, "h1:other"));
  sums.remove({"old.io", "v1.0.0"});
  EXPECT_EQ(sums.text(), "b.io v1.9.0 h1:s\nb.io v1.9.0/go.mod h1:m\nb.io v1.10.0 h1:b\n");
}

TEST(GoSource, FindsImportsAndMethods) {
  const std::string text = R"go(/* import "no" */ package p // import "no"
import "one"
import (
	_ "two"; x `three` // "no"

	. "four"
)
const s = "import \"no\"" + `func (S) No() {` + string('}')
type (
	Base interface { Inherited(a, b struct{ x int }) error }
	Server interface {
		Base
		// Later()
		Own(
			ctx Context,
		) (int, error)
		other.Foreign
	}
)
type S struct { *Part `tag`; field Other; call func() }
type Other struct{}
func (Other) Hidden() {}
func (p *Part[T]) Promoted() { type Server interface{ Local() } }
func (s *S) Direct(f func()) {}
func Free() {}
)go";
  std::vector<std::string> paths;
  for (const auto& [path, offset] : read_imports(text))
    paths.push_back(text.substr(offset, path.size()));
  EXPECT_EQ(join(paths, " "), "one two three four");
  MethodSets types;
  types.read(text);
  EXPECT_EQ(types.methods("Server"), (std::set<std::string>{"Inherited", "Own"}));
  EXPECT_EQ(types.methods("S"), (std::set<std::string>{"Direct", "Promoted"}));
  for (std::size_t cut = 0; cut < text.size(); ++cut) {
    MethodSets().read(text.substr(0, cut));
    EXPECT_LE(read_imports(text.substr(0, cut)).size(), 4U);
  }
  EXPECT_TRUE(is_ignored("//go:build ignore\n\npackage main"));
  EXPECT_FALSE(is_ignored("package main\n//go:build ignore\n"));
}

TEST(GoGraph, SelectsAsTheReferenceSays) {
  test::GoProxy modules;
  modules.publish("x.io/pruned", "v1.0.0", "go 1.17\nrequire x.io/mid v1.0.0");
  modules.publish("x.io/whole", "v1.0.0", "go 1.16\nrequire x.io/mid v1.0.0");
  modules.publish("x.io/raiser", "v1.0.0", "go 1.22.1\nrequire x.io/mid v1.1.0");
  modules.publish("x.io/mid", "v1.0.0",
                  "go 1.17\nrequire x.io/Leaf v1.1.0\nreplace x.io/Leaf => x.io/gone v1.0.0");
  modules.publish("x.io/mid", "v1.1.0",
                  "go 1.17\nrequire x.io/Leaf v1.2.0\nexclude x.io/Leaf v1.2.0");
  for (const char* version : {"v1.0.0", "v1.1.0", "v1.2.0", "v1.3.0"}) {
    modules.publish("x.io/Leaf", version, "go 1.17");
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {"go 1.17\nrequire x.io/pruned v1.0.0", "v1.0.0"},
      {"go 1.16\nrequire x.io/pruned v1.0.0", "v1.1.0"},
      {"go 1.17\nrequire x.io/whole v1.0.0", "v1.1.0"},
      {"go 1.17\nrequire x.io/mid v1.0.0\nrequire x.io/raiser v1.0.0", "v1.2.0"},
      {"go 1.17\nrequire x.io/mid v1.0.0\nexclude x.io/Leaf v1.1.0", "v1.0.0"},
      {"go 1.17\nrequire x.io/mid v1.0.0\nreplace x.io/mid => x.io/mid v1.1.0", "v1.2.0"},
      {"go 1.17\nrequire x.io/mid v1.0.0\nreplace x.io/mid v0.1.0 => x.io/mid v1.1.0", "v1.1.0"},
  };
  const Cancellation never;
  const Proxy proxy(modules.environment(), never);
  Library library(proxy, {});
  const Build build{{"/m/go.mod"}};
  for (const auto& [directives, leaf] : cases) {
    const ModFiles files{
        {"/m/go.mod", parsed("module m\nrequire x.io/Leaf v1.0.0\n" + directives)}};
    const Graph graph(files, build, library);
    EXPECT_EQ(graph.version("x.io/Leaf"), leaf) << directives;
    EXPECT_EQ(graph.least_go(), directives.find("raiser") == std::string::npos ? "" : "1.22.1");
  }
}

TEST(GoProxyList, FallsThroughAsGoDoes) {
  test::GoProxy modules;
  modules.publish("x.io/Big", "v1.0.0", "");
  const test::HttpServer server([](const test::HttpRequest& request) -> test::HttpReply {
    if (request.path == "/good/x.io/!big/@v/v1.0.0.mod") return {.body = "served"};
    return {.status = request.path.starts_with("/denied") ? 403 : 410};
  });
  const auto outcome = [&](const std::string& list, const std::string& private_modules = {}) {
    Environment environment = modules.environment();
    environment.variables["GOPROXY"] =
        replace_all(replace_all(list, "FILES", environment.get("GOPROXY")), "WEB",
                    "http://me:pw@" + server.authority());
    environment.variables["GOPRIVATE"] = private_modules;
    const Cancellation never;
    try {
      const auto text = Proxy(environment, never).file({"x.io/Big", "v1.0.0"}, "mod");
      return text ? *text : "missing: " + text.error().message;
    } catch (const ModuleError& error) {
      return std::string("failed: ") + error.what();
    }
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"WEB/good/,FILES", "served"},
      {"WEB/gone,FILES", "module x.io/Big"},
      {"WEB/denied,FILES", "status 403"},
      {"WEB/denied|FILES", "module x.io/Big"},
      {"FILES/none, WEB/good", "served"},
      {"off,FILES", "\"off\" in GOPROXY"},
      {"WEB/gone,direct,FILES", "\"direct\" in GOPROXY"},
      {"/no/scheme", "failed"},
  };
  for (const auto& [list, expected] : cases) {
    const std::string got = outcome(list);
    EXPECT_NE(got.find(expected), std::string::npos) << list << ": " << got;
    EXPECT_EQ(got.find("pw@"), std::string::npos) << got;
  }
  EXPECT_EQ(server.requests().front().header("Authorization"),
            net::basic_authorization("me", "pw"));
  const std::size_t asked = server.requests().size();
  EXPECT_TRUE(outcome("WEB/good", "y.io,*.io").starts_with("missing: GONOPROXY"));
  EXPECT_EQ(server.requests().size(), asked);
  EXPECT_EQ(outcome("WEB/good", "x.io/Big/more,x.i"), "served");
}

}  // namespace
}  // namespace loam::upgrade::go
