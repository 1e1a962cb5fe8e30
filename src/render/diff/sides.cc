#include "render/diff/sides.h"

#include <algorithm>

namespace loam::render {
namespace {

/// A sensitive container is hidden as a whole, so the marks inside it add nothing.
Side part_of(const Value& container, const Value& part) {
  return {container.is_sensitive() ? part.deep_unmarked() : part, true};
}

Side side_at(const Value& container, std::string_view key) {
  const Value* part = container.find(key);
  return part == nullptr ? Side{} : part_of(container, *part);
}

Side side_at(const Value& container, std::size_t index) {
  return index < container.size() ? part_of(container, container.elements()[index]) : Side{};
}

template <typename Key>
Sides descend(const Sides& parent, Key before, Key after, Key on_paths) {
  Sides child{side_at(parent.before.value, before), side_at(parent.after.value, after),
              parent.replacing.below(on_paths)};
  if (parent.relevant && !parent.relevant->ends_here()) {
    child.relevant = parent.relevant->below(on_paths);
    if (child.relevant->empty()) child.after = child.before;
  }
  return child;
}

}  // namespace

bool PathTails::ends_here() const {
  return std::ranges::any_of(tails_, [](const auto& tail) { return tail.empty(); });
}

PathTails PathTails::below(std::string_view key) const {
  PathTails result;
  for (const auto& tail : tails_) {
    if (!tail.empty() && tail[0].key.is(TypeKind::string) && tail[0].key.as_string() == key) {
      result.tails_.push_back(tail.subspan(1));
    }
  }
  return result;
}

PathTails PathTails::below(std::size_t index) const {
  if (empty()) return {};
  PathTails result = below(std::to_string(index));  // A reference may quote an index.
  for (const auto& tail : tails_) {
    if (!tail.empty() && tail[0].key.is(TypeKind::number) &&
        tail[0].key.as_number().to_int64() == static_cast<std::int64_t>(index)) {
      result.tails_.push_back(tail.subspan(1));
    }
  }
  return result;
}

Sides Sides::of(const Value& before, const Value& after) {
  return {{before, !before.is_null()}, {after, !after.is_null()}};
}

Sides Sides::member(std::string_view key) const { return descend(*this, key, key, key); }

Sides Sides::attribute(std::string_view name) const {
  Sides child = member(name);
  child.before.exists = !child.before.value.is_null();
  child.after.exists = !child.after.value.is_null();
  return child;
}

Sides Sides::element(Match places) const {
  return descend(*this, places.before, places.after,
                 places.before < before.value.size() ? places.before : places.after);
}

std::vector<std::string_view> Sides::keys() const {
  std::vector<std::string_view> all;
  for (const Value* side : {&before.value, &after.value}) {
    const auto first_of_side = static_cast<std::ptrdiff_t>(all.size());
    for (std::size_t i = 0; i < side->size(); ++i) all.push_back(side->key(i));
    std::inplace_merge(all.begin(), all.begin() + first_of_side, all.end());
  }
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

Sides Sides::unmarked() const {
  Sides plain = *this;
  plain.before.value = before.value.deep_unmarked();
  plain.after.value = after.value.deep_unmarked();
  return plain;
}

}  // namespace loam::render
