#include <gtest/gtest.h>

#include "base/file.h"
#include "e2e/player.h"

namespace loam::e2e {
namespace {

class CaseTest : public testing::Test {
 public:
  CaseTest(Case script, std::string protocol)
      : script_(std::move(script)), protocol_(std::move(protocol)) {}
  void TestBody() override { play(script_, protocol_); }

 private:
  Case script_;
  std::string protocol_;
};

void register_case(const std::string& group, const std::string& name, const Case& script,
                   const std::string& protocol) {
  const std::string full_name = protocol.empty() ? name : name + "/protocol" + protocol;
  testing::RegisterTest(group.c_str(), full_name.c_str(), nullptr, nullptr, script.path.c_str(), 1,
                        [=]() -> testing::Test* { return new CaseTest(script, protocol); });
}

void register_group(const std::string& group) {
  const std::string folder = resolve_path(E2E_CASES, group);
  for (const DirectoryEntry& file : list_directory(folder)) {
    const Case script = read_case(resolve_path(folder, file.name));
    const std::string name = file.name.substr(0, file.name.rfind('.'));
    if (script.protocols.empty()) register_case(group, name, script, "");
    for (const std::string& protocol : script.protocols)
      register_case(group, name, script, protocol);
  }
}

}  // namespace
}  // namespace loam::e2e

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (const loam::DirectoryEntry& group : loam::list_directory(E2E_CASES)) {
    loam::e2e::register_group(group.name);
  }
  return RUN_ALL_TESTS();
}
