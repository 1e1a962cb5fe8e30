#include "codegen/model/names.h"

#include <algorithm>

#include "base/strings.h"

namespace loam::codegen {
namespace {

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_word_character(char c) { return is_ascii_letter(c) || (c >= '0' && c <= '9'); }

/// Within the provider's folder, in the order of its units.
std::vector<std::string> unit_paths(const ProviderPackage& provider, const Words& keywords) {
  Words taken = words_of("provider functions data ephemeral");
  std::vector<std::string> paths;
  for (const Unit& unit : provider.units) {
    if (unit.kind == UnitKind::provider || unit.kind == UnitKind::functions) {
      paths.emplace_back(unit.kind == UnitKind::provider ? "provider" : "functions");
      continue;
    }
    const std::string folder =
        unit.kind == UnitKind::resource ? "" : std::string(unit.block_type()) + "/";
    const auto claim = [&](const std::string& stem) {
      return !keywords.contains(stem) && taken.insert(folder + stem).second;
    };
    // The first word is the provider's, which the folder says already.
    std::string stem = ascii_lower(snake_case(unit.name.substr(unit.name.find('_') + 1)));
    if (!claim(stem)) {
      for (stem = ascii_lower(snake_case(unit.name)); !claim(stem);) stem += '_';
    }
    paths.push_back(folder + stem);
  }
  return paths;
}

}  // namespace

std::string snake_case(std::string_view name) {
  std::string out;
  for (const char c : name) {
    if (is_word_character(c)) {
      out += c;
    } else if (!out.empty()) {
      out += '_';
    }
  }
  return !out.empty() && is_ascii_letter(out.front()) ? out : "n" + out;
}

std::string pascal_case(std::string_view name) {
  std::string out;
  bool starts_word = true;
  for (const char c : snake_case(name)) {
    if (c != '_') out += starts_word && c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = c == '_';
  }
  return out;
}

std::string camel_case(std::string_view name) {
  std::string out = pascal_case(name);
  return out.replace(0, 1, ascii_lower(out.substr(0, 1)));
}

std::string flat_case(std::string_view name) { return ascii_lower(pascal_case(name)); }

Words words_of(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ' ');
  Words words;
  for (const std::string_view part : parts) words.emplace(part);
  return words;
}

Names::Names(const std::vector<std::string_view>& names, const NameRule& rule) {
  // A name that needs no repair chooses first, so that `a_b` stays itself beside `a-b`.
  std::vector<std::string_view> ordered = names;
  std::ranges::stable_partition(ordered, [&](std::string_view name) {
    return snake_case(name) == name && !rule.reserved.contains(name);
  });
  Words taken;
  for (const std::string_view name : ordered) {
    if (identifiers_.contains(name)) continue;
    std::string identifier = rule.style(name);
    while (rule.reserved.contains(identifier) || !taken.insert(identifier).second)
      identifier += '_';
    identifiers_.emplace(name, std::move(identifier));
  }
}

std::vector<UnitFile> unit_files(const Package& package, const NameRule& rule,
                                 const Words& keywords, std::string_view ending) {
  std::vector<UnitFile> files{{&package.functions, "fn"}};
  const Names folders(package.providers, rule);
  for (const ProviderPackage& provider : package.providers) {
    const std::vector<std::string> paths = unit_paths(provider, keywords);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      files.push_back({&provider.units[i], folders[provider.name] + "/" + paths[i]});
    }
  }
  const Names modules(package.modules, rule);
  for (const Unit& module : package.modules) {
    files.push_back({&module, "modules/" + modules[module.name]});
  }
  for (UnitFile& file : files) file.path += ending;
  return files;
}

}  // namespace loam::codegen
