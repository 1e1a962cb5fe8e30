#pragma once

#include <string>
#include <vector>

namespace loam::test {

struct CodeBlock {
  std::string language;
  std::string file;  // Named by a line such as "`main.tf`:" before it; mostly empty.
  std::string text;
};

struct Page {
  std::string path;   // From the top of the repository.
  std::string prose;  // All that is outside the blocks.
  std::vector<CodeBlock> blocks;
};

[[nodiscard]] Page read_page(const std::string& path);
/// The README and all of docs/.
[[nodiscard]] const std::vector<Page>& manual();

}  // namespace loam::test
