#include "codegen/language.h"

#include <algorithm>
#include <array>

namespace loam::codegen {

const Language* find_language(std::string_view name) {
  static constexpr std::array<Language, 3> languages{
      {{"python", python::write}, {"typescript", typescript::write}, {"go", go::write}}};
  const auto* const found = std::ranges::find(languages, name, &Language::name);
  return found == languages.end() ? nullptr : found;
}

}  // namespace loam::codegen
