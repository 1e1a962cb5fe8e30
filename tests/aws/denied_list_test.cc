#include <string>

#include "aws/fake_aws.h"
#include "aws/fixture.h"
#include "backend/workspaces.h"
#include "stores/site_test.h"

namespace loam::backend {
namespace {

/// A bucket whose policy lets states be read and written, and denies the list of workspaces.
class S3DeniedList : public SiteTest {
 protected:
  S3DeniedList() {
    site.environment = test::with_aws_keys(test::aws_environment(aws.server.url()));
    aws.meddler = [](const test::HttpRequest& request, const auto& serve) {
      return request.parameter("list-type").empty() ? serve(request)
                                                    : test::s3_error(403, "AccessDenied");
    };
    aws.objects["env:/blue/k"] = theirs;
    record_workspace(site, "blue");
  }

  bool init_s3(const InitOptions& options = {}) {
    return init("s3", "bucket = \"bucket\"\nkey = \"k\"", options);
  }

  const std::string theirs = state::write_state(state_of({"t.theirs"}));
  test::FakeAws aws;
};

TEST_F(S3DeniedList, InitKeepsTheSelectedWorkspace) {
  ASSERT_TRUE(init_s3());
  EXPECT_EQ(current_workspace(site), "blue");
  EXPECT_FALSE(select_workspace(site, selection, "green", diagnostics));
  EXPECT_EQ(take_codes(), Codes{"backend-workspaces-hidden"});
}

TEST_F(S3DeniedList, AMigrationAwayCopiesTheSelectedWorkspaceAndWarnsOfOthers) {
  ASSERT_TRUE(init_s3());
  EXPECT_TRUE(init("", "", {.force_copy = true}));
  EXPECT_EQ(take_codes(), Codes{"backend-workspaces-hidden"});
  EXPECT_EQ(names_of(stored("terraform.tfstate.d/blue/terraform.tfstate")), Names{"t.theirs"});
}

TEST_F(S3DeniedList, AMigrationThereNamesTheStateThatItWouldOverwrite) {
  selection.workspace = "blue";
  store(state_of({"t.ours"}));
  std::string told;
  EXPECT_TRUE(init_s3({.confirm = [&](const std::string&, const std::string& explanation) {
    told = explanation;
    return false;
  }}));
  EXPECT_NE(told.find("OVERWRITE"), std::string::npos) << told;
}

TEST_F(S3DeniedList, ANewWorkspaceReplacesNoState) {
  ASSERT_TRUE(init_s3());
  const state::State initial = state_of({"t.ours"});
  EXPECT_FALSE(create_workspace(site, selection, "blue", &initial, {}, diagnostics));
  EXPECT_EQ(take_codes(), Codes{"workspace-exists"});
  EXPECT_EQ(aws.objects.at("env:/blue/k"), theirs);
}

}  // namespace
}  // namespace loam::backend
