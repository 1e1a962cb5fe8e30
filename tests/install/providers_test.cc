#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "archive_writer/archive_writer.h"
#include "base/file.h"
#include "install/installed.h"
#include "install/installer.h"
#include "install/package.h"
#include "install/package_hash.h"
#include "support/support.h"

namespace loam::install {
namespace {

using test::Codes;

// Worked out with sha256sum, for the package of release 1.0.0.
constexpr const char* first_hash = "h1:81cEEP9rW7QcBiMZKO5ZPqvWsCzUlqBC7jtKXp9RnzA=";

void write_zip(const std::string& path, const std::string& name, const std::string& bytes) {
  create_directories(parent_path(path));
  replace_file(path, test::make_archive("zip", {{name, bytes}}));
}

class Installing : public testing::Test {
 protected:
  Installing() { requirements[cloud]; }

  void offer(const std::string& version, std::string_view platform = this_platform) const {
    folder.write(fmt::format("mirror/{0}/{1}/{2}/terraform-provider-cloud_v{1}", cloud.text(),
                             version, platform),
                 version, 0755);
  }
  [[nodiscard]] std::string zip_path() const {
    return folder.path(fmt::format("mirror/{}/terraform-provider-cloud_1.0.0_{}.zip", cloud.text(),
                                   this_platform));
  }
  void demand(const std::string& constraint) {
    requirements[cloud] = {*VersionConstraints::parse(constraint), {{constraint}}};
  }

  /// Keeps the new locks unless there is an error.
  Codes install() {
    Diagnostics diagnostics;
    const lockfile::Locks chosen = install_providers(request, diagnostics);
    if (!diagnostics.has_errors()) locks = chosen;
    return test::codes(diagnostics);
  }
  Codes find(Purpose purpose = Purpose::run) {
    Diagnostics diagnostics;
    found = find_installed_providers({layout, settings, locks, requirements, purpose}, diagnostics);
    return test::codes(diagnostics);
  }
  [[nodiscard]] std::string locked() const { return locks.at(cloud).version.text(); }

  const address::Provider cloud{"h.test", "acme", "cloud"};
  test::TemporaryDirectory folder;
  Layout layout{folder.path(), folder.path(".terraform")};
  CliConfig settings = only_from({"mirror"}, {.cache_directory = folder.path("cache")});
  Hosts hosts{settings, {}};
  config::Requirements requirements;
  lockfile::Locks locks;
  InstallRequest request{.layout = layout,
                         .cli_config = settings,
                         .hosts = hosts,
                         .requirements = requirements,
                         .locks = locks,
                         .report = [](const std::string&) {}};
  InstalledProviders found;
};

TEST_F(Installing, LinksTheNewestAllowedReleaseAndKeepsItUntilAnUpgrade) {
  for (const char* version : {"1.0.0", "2.0.0", "3.0.0-beta"}) offer(version);
  offer("4.0.0", "plan9_mips");
  demand("< 2");
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(locks[cloud], (lockfile::Entry{{{1, 0, 0}}, "< 2.0.0", {first_hash}}));
  EXPECT_EQ(find(), Codes());
  EXPECT_EQ(read_file(found[cloud].executable), "1.0.0");
  EXPECT_EQ(found[cloud].package_hash, first_hash);

  demand(">= 1");
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(locked(), "1.0.0");
  demand(">= 2");
  EXPECT_EQ(find(), Codes{"inconsistent-lock-file"});
  EXPECT_EQ(install(), Codes{"lock-conflicts"});
  request.upgrade = true;
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(locked(), "2.0.0");
  EXPECT_FALSE(locks[cloud].hashes.contains(first_hash));
}

TEST_F(Installing, PrefersTheReleaseThatWroteTheState) {
  offer("1.0.0");
  offer("2.0.0");
  request.last_used[cloud] = "1.0.0";
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(locked(), "1.0.0");
}

TEST_F(Installing, SaysWhyNothingFits) {
  EXPECT_EQ(install(), Codes{"provider-not-found"});
  offer("1.0.0");
  demand("2.0.0");
  EXPECT_EQ(install(), Codes{"no-matching-release"});
  demand("1.0.0");
  requirements[{"terraform.io", "builtin", "other"}];
  EXPECT_EQ(install(), Codes{"invalid-builtin-requirement"});
}

TEST_F(Installing, KeepsForeignChecksumsAndRefusesAPackageThatMatchesNone) {
  offer("1.0.0");
  locks[cloud] = {{{1, 0, 0}}, "", {"h1:foreign"}};
  EXPECT_EQ(install(), Codes{"provider-package"});
  EXPECT_FALSE(folder.exists(".terraform"));
  locks[cloud].hashes.insert(first_hash);
  request.upgrade = true;
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(locks[cloud].hashes.size(), 2U);
}

TEST_F(Installing, ARunNoticesWhatIsMissingOrChanged) {
  EXPECT_EQ(find(), Codes{"inconsistent-lock-file"});
  EXPECT_EQ(find(Purpose::validate), Codes{"provider-not-locked"});
  offer("1.0.0");
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(find(), Codes());
  replace_file(found[cloud].executable, "1.0.1");
  EXPECT_EQ(find(), Codes{"provider-not-installed"});
  remove_tree(layout.providers());
  EXPECT_EQ(find(), Codes{"provider-not-installed"});
}

TEST_F(Installing, AnArchiveIsVerifiedByEitherChecksumAndSharedThroughThePluginCache) {
  write_zip(zip_path(), "terraform-provider-cloud_v1.0.0", "1.0.0");
  settings.plugin_cache_directory = "shared";
  locks[cloud] = {{{1, 0, 0}}, "", {hash_archive(zip_path(), "")}};
  EXPECT_EQ(install(), Codes());
  EXPECT_TRUE(locks[cloud].hashes.contains(first_hash));

  remove_tree(folder.path("mirror"));
  remove_tree(layout.data_directory);
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(find(), Codes());
  EXPECT_EQ(::access(found[cloud].executable.c_str(), X_OK), 0);
}

TEST_F(Installing, ABadArchiveLeavesNothing) {
  write_zip(zip_path(), "../../escaped", "x");
  EXPECT_EQ(install(), Codes{"provider-package-refused"});
  write_zip(zip_path(), "README", "x");
  EXPECT_EQ(install(), Codes{"provider-package-refused"});
  replace_file(zip_path(), "no zip");
  EXPECT_EQ(install(), Codes{"provider-package-refused"});
  EXPECT_TRUE(list_directory(folder.path("cache/providers-1")).empty());
  EXPECT_FALSE(folder.exists(".terraform"));
}

TEST_F(Installing, AnOverrideNeedsNoPackage) {
  settings.dev_overrides[cloud] = "bin";
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(find(), (Codes{"dev-override-missing", "dev-overrides"}));
  folder.write("bin/terraform-provider-cloud", "", 0755);
  EXPECT_EQ(find(), Codes{"dev-overrides"});
  EXPECT_EQ(found[cloud].executable, folder.path("bin/terraform-provider-cloud"));
  EXPECT_EQ(found[cloud].package_hash, "");
}

TEST_F(Installing, LockingCoversOtherPlatforms) {
  offer("1.0.0");
  offer("1.0.0", "plan9_mips");
  folder.write("mirror/h.test/acme/cloud/1.0.0/plan9_mips/docs/LICENSE", "");
  Diagnostics diagnostics;
  const auto both =
      lock_providers(request, {std::string(this_platform), "plan9_mips"}, diagnostics);
  EXPECT_EQ(both.at(cloud).hashes.size(), 2U);
  EXPECT_FALSE(folder.exists(".terraform"));
  std::ignore = lock_providers(request, {"aix_ppc"}, diagnostics);
  EXPECT_EQ(test::codes(diagnostics), Codes{"provider-not-found"});
}

TEST_F(Installing, PluginDirectoriesAreRememberedUntilAnEmptyOne) {
  remember_plugin_directories(layout, {"a", "/b"});
  EXPECT_EQ(recall_plugin_directories(layout), (std::vector<std::string>{"a", "/b"}));
  remember_plugin_directories(layout, {""});
  EXPECT_TRUE(recall_plugin_directories(layout).empty());
}

TEST_F(Installing, AHashIsRememberedOnlyForFilesThatHaveSettled) {
  // The shell is old on any machine, and a new link to it does not change it.
  const std::string package = folder.path("package");
  create_directories(package);
  ASSERT_EQ(::symlink("/bin/sh", (package + "/sh").c_str()), 0);
  const std::string hash = hash_package(package, settings.cache_directory);
  const std::string notes = folder.path("cache/package-hashes-1");
  const std::string note = resolve_path(notes, list_directory(notes).at(0).name);
  replace_file(note, first_hash);
  EXPECT_EQ(hash_package(package, settings.cache_directory), first_hash);
  replace_file(note, "h1:cut short");
  EXPECT_EQ(hash_package(package, settings.cache_directory), hash);

  folder.write("package/new", "");
  EXPECT_NE(hash_package(package, settings.cache_directory), hash);
  EXPECT_EQ(list_directory(notes).size(), 1U);
}

TEST_F(Installing, KeepsAPackageThatIsInPlaceByWayOfALink) {
  offer("1.0.0");
  replace_with_link(layout.providers(), folder.path("mirror"));
  EXPECT_EQ(install(), Codes());
  EXPECT_EQ(find(), Codes());
  EXPECT_EQ(read_file(found[cloud].executable), "1.0.0");
}

TEST_F(Installing, SaysWhyALockedPrereleaseDoesNotFit) {
  locks[cloud] = {*Version::parse("1.0.0-beta")};
  Diagnostics diagnostics;
  std::ignore = install_providers(request, diagnostics);
  ASSERT_EQ(test::codes(diagnostics), Codes{"lock-conflicts"});
  EXPECT_TRUE(diagnostics.begin()->detail.ends_with("asks for a release that is no prerelease."));
}

}  // namespace
}  // namespace loam::install
