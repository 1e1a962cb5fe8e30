#include "provisioner/rig.h"

namespace loam::provisioner {
namespace {

class LocalExec : public Rig {
 protected:
  std::string shell(const std::string& command, Arguments more = {}) {
    more.emplace_back("command", text(command));
    return provision("local-exec", more);
  }
};

TEST_F(LocalExec, ShowsTheCommandAndBothStreamsLineByLine) {
  EXPECT_EQ(shell(R"(echo "a"; echo b >&2; printf 'c\r\n\nd')"), "ok");
  EXPECT_EQ(lines,
            (Lines{R"(Executing: ["/bin/sh" "-c" "echo \"a\"; echo b >&2; printf 'c\\r\\n\\nd'"])",
                   "a", "b", "c", "", "d"}));
}

TEST_F(LocalExec, TakesAnInterpreterAFolderAnEnvironmentAndQuiet) {
  folder.write("work/here", "found\n");
  environment.variables["KEPT"] = "kept";
  environment.variables["SET"] = "old";
  const Value variables =
      Value::map(Type::string(), {{"SET", text("new")}, {"KEPT", Value::null(Type::string())}});
  EXPECT_EQ(shell("cat here; echo $0 $SET $KEPT", {{"interpreter", texts({"sh", "-c"})},
                                                   {"working_dir", text("work")},
                                                   {"environment", variables},
                                                   {"quiet", Value::boolean(true)}}),
            "ok");
  EXPECT_EQ(lines,
            (Lines{"local-exec: Executing: Suppressed by quiet=true", "found", "sh new kept"}));
}

TEST_F(LocalExec, FailsWithTheStatusAndTheEndOfTheOutput) {
  EXPECT_EQ(shell("echo why; exit 3"),
            "Error running command 'echo why; exit 3': exit status 3. Output: why\n");
  const std::string failure = shell("seq 100000; false");
  EXPECT_TRUE(failure.ends_with("100000\n"));
  EXPECT_LT(failure.size(), 10000U);
}

TEST_F(LocalExec, RefusesWhatCannotBeRun) {
  EXPECT_TRUE(mentions(provision("local-exec", {}), R"("command" is null or empty)"));
  EXPECT_TRUE(mentions(shell(""), R"("command" is null or empty)"));
  EXPECT_TRUE(mentions(shell(std::string("true\0x", 6)), "NUL"));
  EXPECT_TRUE(mentions(shell("true", {{"working_dir", text("nowhere")}}), "cannot enter"));
  EXPECT_TRUE(mentions(shell("true", {{"interpreter", texts({"no-such"})}}), "cannot run no-such"));
}

TEST_F(LocalExec, IsKilledOnCancellationAndThenStartsNothing) {
  EXPECT_TRUE(mentions(shell("echo cancel; exec sleep 1000"), "signal: killed"));
  EXPECT_TRUE(mentions(shell("touch late"), "interrupted"));
  EXPECT_FALSE(folder.exists("late"));
}

TEST(ProvisionerValidation, WantsExactlyOneSourceOfWork) {
  const Value unknown = Value::unknown(Type::string());
  struct Case {
    const char* type;
    Arguments arguments;
    bool valid;
  };
  for (const auto& [type, arguments, valid] :
       std::vector<Case>{{"local-exec", {}, true},
                         {"remote-exec", {}, false},
                         {"remote-exec", {{"script", unknown}}, true},
                         {"remote-exec", {{"script", unknown}, {"inline", texts({"a"})}}, true},
                         {"remote-exec", {{"script", text("a")}, {"inline", texts({"a"})}}, false},
                         {"file", {}, false},
                         {"file", {{"content", text("")}}, true},
                         {"file", {{"content", text("a")}, {"source", text("b")}}, false}}) {
    Diagnostics diagnostics;
    validate(type, block_value(find_schema(type), arguments), {}, diagnostics);
    EXPECT_EQ(test::codes(diagnostics), valid ? test::Codes{} : test::Codes{"invalid-provisioner"});
  }
  EXPECT_EQ(find_schema("chef"), nullptr);
}

}  // namespace
}  // namespace loam::provisioner
