#include "e2e/case.h"

#include "base/file.h"
#include "base/strings.h"

namespace loam::e2e {

Case read_case(const std::string& path) {
  Case result{.path = path};
  std::string text = read_file(path);
  if (text.ends_with('\n')) text.pop_back();
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::string_view verb = line.substr(0, line.find(' '));
    const std::string_view rest = trim(line.substr(verb.size()));
    if (verb == "===") {
      result.files.emplace_back(rest, "");
    } else if (!result.files.empty()) {
      result.files.back().second.append(line).push_back('\n');
    } else if (verb == "needs") {
      for (const std::string_view tool : split(rest, ' ')) result.tools.emplace_back(tool);
    } else if (verb == "provider") {
      for (const std::string_view version : split(rest, ' '))
        result.protocols.emplace_back(version);
    } else if (!line.empty() && !line.starts_with('#')) {
      result.script.push_back({number, std::string(verb), std::string(rest)});
    }
  }
  return result;
}

}  // namespace loam::e2e
