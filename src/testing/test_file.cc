#include "testing/test_file.h"

#include <algorithm>

#include "base/strings.h"

namespace loam::testing {
namespace {

/// Empty if the name is not that of a test file.
std::string_view test_extension(std::string_view name) {
  for (const std::string_view extension :
       {".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"}) {
    if (name.ends_with(extension)) return extension;
  }
  return {};
}

std::string test_stem(const std::string& name) {
  return name.substr(0, name.size() - test_extension(name).size());
}

}  // namespace

std::string TestFile::key() const { return "test." + replace_all(test_stem(name), "/", "."); }

std::vector<std::string> test_file_names(const std::vector<std::string>& names) {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const std::string_view extension = test_extension(name);
    if (extension.empty() || name.starts_with('.')) continue;
    const std::string twin = test_stem(name) + replace_all(extension, "tftest", "tofutest");
    if (twin == name || std::ranges::find(names, twin) == names.end()) found.push_back(name);
  }
  return found;
}

config::Requirements own_requirements(const TestFile& file, const config::Config& root) {
  config::Requirements requirements;
  for (const auto& [key, provider] : file.providers) {
    // A name that only a run's module declares is among the requirements of that module.
    const std::string& name = provider.block.name;
    const auto declares = [&](const Run& run) {
      return run.config && run.config->module->required_providers.contains(name);
    };
    if (provider.mock || std::ranges::any_of(file.runs, declares)) continue;
    requirements.try_emplace(root.provider_named(name));
  }
  return requirements;
}

}  // namespace loam::testing
