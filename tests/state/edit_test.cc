#include <gtest/gtest.h>

#include "state/format.h"
#include "state/move.h"
#include "state/samples.h"
#include "support/support.h"

namespace loam::state {
namespace {

using test::address_of;
using test::Codes;
using test::Names;
using test::names_of;
using test::target;

class StateEdit : public testing::Test {
 protected:
  std::vector<Moved> move(std::string_view from, std::string_view to) {
    return move_objects(state, state, target(from), target(to), diagnostics);
  }
  void add(std::string_view address, Names dependencies) {
    state.put(address_of(address), test::builtin_provider(),
              test::instance_with("x", std::move(dependencies)));
  }
  static Names dependencies_in(const State& holder, std::string_view address) {
    const Dependencies& list = holder.find(address_of(address))->current->dependencies;
    return list ? *list : Names();
  }
  Codes take_codes() { return test::codes(std::exchange(diagnostics, {})); }

  State state = test::state_of(
      {"t.a", "t.n[0]", "t.n[1]", "data.t.d", "module.m[0].t.i", "module.m[0].module.c.t.j"});
  Diagnostics diagnostics;
};

TEST_F(StateEdit, ListsByAddressAndId) {
  EXPECT_EQ(
      names_of(list_instances(state, {target("module.m"), target("t.n[1]")}, "", diagnostics)),
      (Names{"module.m[0].t.i", "module.m[0].module.c.t.j", "t.n[1]"}));
  EXPECT_EQ(names_of(list_instances(state, {}, "n", diagnostics)), (Names{"t.n[0]", "t.n[1]"}));
  EXPECT_TRUE(list_instances(state, {target("module.m.t.i")}, "", diagnostics).empty());
  EXPECT_NE(diagnostics.begin()->remedy.find("module.m[0].t.i"), std::string::npos);
  EXPECT_EQ(take_codes(), Codes{"state-unknown-address"});
}

TEST_F(StateEdit, RemovesEachInstanceOnce) {
  const auto removed = remove_instances(
      state, {target("t.n"), target("t.n[0]"), target("module.m"), target("t.zz")}, diagnostics);
  EXPECT_EQ(removed.size(), 4U);
  EXPECT_EQ(names_of(state), (Names{"data.t.d", "t.a"}));
  EXPECT_EQ(take_codes(), Codes{"state-nothing-at-address"});
}

TEST_F(StateEdit, TaintsAndUntaints) {
  EXPECT_TRUE(set_tainted(state, address_of("t.a"), true, false, diagnostics));
  EXPECT_TRUE(state.find(address_of("t.a"))->current->tainted);
  EXPECT_TRUE(set_tainted(state, address_of("t.a"), false, false, diagnostics));
  EXPECT_FALSE(set_tainted(state, address_of("t.n"), true, true, diagnostics));
  EXPECT_FALSE(diagnostics.has_errors());
  EXPECT_FALSE(set_tainted(state, address_of("t.a"), false, false, diagnostics));
  EXPECT_FALSE(set_tainted(state, address_of("data.t.d"), true, false, diagnostics));
  EXPECT_EQ(take_codes(),
            (Codes{"taint-missing-instance", "untaint-not-tainted", "taint-not-managed"}));
}

TEST_F(StateEdit, ReplacesAProvider) {
  const address::Provider fork{"example.com", "a", "b"};
  EXPECT_TRUE(replace_provider(state, fork, fork).empty());
  EXPECT_EQ(replace_provider(state, address::Provider::builtin(), fork).size(), 5U);
  EXPECT_EQ(state.resources.begin()->second.provider.provider, fork);
}

TEST_F(StateEdit, AcceptsOnlyASuccessorForPush) {
  state.lineage = "l";
  state.serial = 5;
  const auto accepts = [&](State next, std::string lineage, std::uint64_t serial) {
    next.lineage = std::move(lineage);
    next.serial = serial;
    return check_successor(state, next, diagnostics);
  };
  EXPECT_TRUE(accepts({}, "l", 6));
  EXPECT_TRUE(accepts(state, "l", 5));
  EXPECT_FALSE(accepts({}, "l", 5));
  EXPECT_FALSE(accepts(state, "l", 4));
  EXPECT_FALSE(accepts(state, "other", 9));
  EXPECT_EQ(take_codes(), Codes(3, "state-push-refused"));
}

TEST_F(StateEdit, MovesInstancesResourcesAndModules) {
  EXPECT_EQ(move("t.a", "t.a[0]").size(), 1U);
  EXPECT_EQ(move("t.n", "module.x.t.k").size(), 1U);
  EXPECT_EQ(move("module.m[0]", "module.z"),
            (std::vector<Moved>{{"module.m[0]", "module.z"},
                                {"module.m[0].module.c", "module.z.module.c"}}));
  EXPECT_EQ(names_of(state), (Names{"data.t.d", "t.a[0]", "module.x.t.k[0]", "module.x.t.k[1]",
                                    "module.z.t.i", "module.z.module.c.t.j"}));
}

TEST_F(StateEdit, AWrongMoveChangesNothing) {
  add("module.o.module.c.t.other", {});
  const State before = state;
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"t.zz", "t.b", "move-no-source"},
      {"t.n[7]", "t.b", "move-no-source"},
      {"module.m", "module.z", "move-no-source"},
      {"t.a", "module.z", "move-other-kind"},
      {"t.n", "t.b[0]", "move-other-kind"},
      {"module.m[0]", "t.b", "move-other-kind"},
      {"t.a", "u.a", "move-other-type"},
      {"t.a", "data.t.a", "move-other-type"},
      {"t.a", "t.a", "move-destination-taken"},
      {"t.n", "t.a", "move-destination-taken"},
      {"module.m[0]", "module.o", "move-destination-taken"},
  };
  for (const auto& [from, to, code] : cases) {
    EXPECT_TRUE(move(from, to).empty());
    EXPECT_EQ(take_codes(), Codes{code}) << from << " " << to;
    EXPECT_TRUE(same_content(state, before));
  }
}

TEST_F(StateEdit, DependenciesFollowAMove) {
  add("t.user", {"module.m.module.c.t.j", "t.a", "t.n"});
  move("t.a", "t.z");
  move("module.m[0]", "module.w");
  move("t.n[0]", "t.first");
  EXPECT_EQ(dependencies_in(state, "t.user"),
            (Names{"module.w.module.c.t.j", "t.first", "t.n", "t.z"}));
}

TEST_F(StateEdit, AMoveClosesNoCycle) {
  add("t.middle", {"t.a"});
  add("t.top[0]", {"t.a", "t.middle"});
  move("t.a", "t.top[1]");
  EXPECT_EQ(dependencies_in(state, "t.middle"), Names{});
  EXPECT_EQ(dependencies_in(state, "t.top[0]"), Names{"t.middle"});
}

TEST_F(StateEdit, MovesIntoAnotherState) {
  add("module.m[0].t.i", {"module.m.module.c.t.j"});
  add("t.user", {"module.m.t.i"});
  State other;
  EXPECT_EQ(
      move_objects(state, other, target("module.m[0]"), target("module.z"), diagnostics).size(),
      2U);
  EXPECT_EQ(dependencies_in(other, "module.z.t.i"), Names{"module.z.module.c.t.j"});
  EXPECT_EQ(dependencies_in(state, "t.user"), Names{});
  EXPECT_TRUE(find_instances(state, target("module.m")).empty());
}

}  // namespace
}  // namespace loam::state
