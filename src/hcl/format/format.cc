#include "hcl/format.h"

#include "hcl/format/word.h"
#include "hcl/native/parser.h"

namespace loam::hcl {

std::optional<std::string> format_source(const SourceFile& source, Diagnostics& diagnostics) {
  const std::vector<Token> tokens = scan(source.text());
  const std::size_t errors = diagnostics.error_count();
  {
    Arena arena;
    parse_tokens(source, tokens, arena, diagnostics);
  }
  if (diagnostics.error_count() != errors) return std::nullopt;

  Words words = modernise(source.text(), tokens);
  lay_out(words.all);
  std::string text;
  text.reserve(source.text().size() + source.text().size() / 4);
  for (const Word& word : words.all) text.append(word.spaces, ' ').append(word.text);
  return text;
}

}  // namespace loam::hcl
