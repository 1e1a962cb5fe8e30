#include "upgrade/go/sum_file.h"

#include <fmt/core.h>

#include <tuple>

#include "base/strings.h"

namespace loam::upgrade::go {
namespace {

constexpr std::string_view mod_file_suffix = "/go.mod";

}  // namespace

bool SumFile::Key::operator<(const Key& other) const {
  if (id.path != other.id.path) return id.path < other.id.path;
  if (is_older(id.version, other.id.version)) return true;
  if (is_older(other.id.version, id.version)) return false;
  return std::tie(id.version, part) < std::tie(other.id.version, other.part);
}

SumFile::SumFile(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    auto fields = split(trim(line), ' ');
    std::erase(fields, std::string_view());
    if (fields.size() != 3) continue;
    const Part part = fields[1].ends_with(mod_file_suffix) ? Part::mod_file : Part::source;
    if (part == Part::mod_file) fields[1].remove_suffix(mod_file_suffix.size());
    checksums_.emplace(Key{{std::string(fields[0]), std::string(fields[1])}, part}, fields[2]);
  }
}

bool SumFile::add(const ModuleId& id, Part part, const std::string& checksum) {
  for (auto [at, end] = checksums_.equal_range({id, part}); at != end; ++at) {
    if (at->second.starts_with("h1:")) return at->second == checksum;
  }
  checksums_.emplace(Key{id, part}, checksum);
  return true;
}

void SumFile::remove(const ModuleId& id) {
  checksums_.erase({id, Part::source});
  checksums_.erase({id, Part::mod_file});
}

std::string SumFile::text() const {
  std::string text;
  for (const auto& [key, checksum] : checksums_) {
    text += fmt::format("{}{} {}\n", key.id.text(),
                        key.part == Part::mod_file ? mod_file_suffix : "", checksum);
  }
  return text;
}

}  // namespace loam::upgrade::go
