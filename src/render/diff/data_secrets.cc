#include "render/diff/data_secrets.h"

#include "render/diff/erased.h"
#include "value/path.h"

namespace loam::render {
namespace {

std::vector<Path> secret_inputs(const Value& object) {
  return marked_paths(object.get("input"), Marks::sensitive);
}

Value with_secret_outputs(const Value& object, std::vector<Path> paths) {
  for (Path& path : paths) path.insert(path.begin(), PathStep::attribute("output"));
  return mark_paths(object, paths, Marks::sensitive);
}

}  // namespace

void hide_copied_secrets(const address::Provider& provider, const address::Resource& resource,
                         Value& before, Value& after) {
  if (!provider.is_builtin() || resource.type != "terraform_data") return;
  if (!has(before.deep_marks() | after.deep_marks(), Marks::sensitive)) return;

  // Both sides get the same marks where they can, so that no change of sensitivity is announced.
  std::vector<Path> paths = secret_inputs(before);
  const std::vector<Path> coming = secret_inputs(after);
  for (const Path& path : coming) {
    const auto old_copy = value_at(before.get("output"), path);
    const auto secret = value_at(after.get("input"), path);
    if (old_copy && secret && look_alike(*old_copy, *secret)) paths.push_back(path);
  }
  before = with_secret_outputs(before, paths);
  if (after.get("output").is_known()) paths.insert(paths.end(), coming.begin(), coming.end());
  after = with_secret_outputs(after, std::move(paths));
}

}  // namespace loam::render
