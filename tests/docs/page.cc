#include "docs/page.h"

#include <string_view>

#include "base/file.h"
#include "base/strings.h"

namespace loam::test {

Page read_page(const std::string& path) {
  Page page{.path = path};
  const std::string text = read_file(resolve_path(DOCS_SOURCE, path));
  bool in_block = false;
  std::string_view named_file;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).starts_with("```")) {
      in_block = !in_block;
      if (in_block)
        page.blocks.push_back({std::string(trim(line).substr(3)), std::string(named_file)});
      named_file = {};
      continue;
    }
    (in_block ? page.blocks.back().text : page.prose).append(line) += '\n';
    if (in_block || line.empty()) continue;
    const bool names_file =
        line.starts_with('`') && line.find('`', 1) + 2 == line.size() && line.ends_with(':');
    named_file = names_file ? line.substr(1, line.size() - 3) : "";
  }
  return page;
}

const std::vector<Page>& manual() {
  static const std::vector<Page> pages = [] {
    std::vector<Page> found{read_page("README.md")};
    for (const DirectoryEntry& entry : list_directory(DOCS_SOURCE "/docs")) {
      if (entry.name.ends_with(".md")) found.push_back(read_page("docs/" + entry.name));
    }
    return found;
  }();
  return pages;
}

}  // namespace loam::test
