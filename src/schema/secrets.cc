#include "schema/secrets.h"

#include "schema/members.h"

namespace loam::schema {
namespace {

void collect_write_only(const Block& block, const Value& object, Path& path,
                        std::vector<Path>& found) {
  if (!block.has_write_only || !object.is_present()) return;
  for (const Member& member : members_of(block)) {
    const Value value = member.in(object);
    if (value.is_null()) continue;
    path.push_back(PathStep::attribute(std::string(member.name)));
    if (member.attribute != nullptr && member.attribute->write_only) {
      found.push_back(path);
    } else if (member.nested != nullptr && member.is_single()) {
      collect_write_only(*member.nested, value, path, found);
    } else if (member.nested != nullptr) {
      for (std::size_t i = 0; i < value.size(); ++i) {
        path.push_back(step_to(value, i));
        collect_write_only(*member.nested, value.elements()[i], path, found);
        path.pop_back();
      }
    }
    path.pop_back();
  }
}

}  // namespace

Value mark_sensitive(const Block& block, const Value& value) {
  if (!block.has_sensitive) return value;
  return map_members(block, value, [](const Member& member, Value part) {
    if (member.nested != nullptr) {
      part = map_objects(member, part, [&](const Value& object) {
        return mark_sensitive(*member.nested, object);
      });
    }
    const bool sensitive = member.attribute != nullptr && member.attribute->sensitive;
    return sensitive ? part.marked(Marks::sensitive) : part;
  });
}

Value without_write_only(const Block& block, const Value& value) {
  if (!block.has_write_only) return value;
  return map_members(block, value, [](const Member& member, const Value& part) {
    if (member.attribute != nullptr && member.attribute->write_only)
      return Value::null(member.type);
    if (member.nested == nullptr) return part;
    return map_objects(member, part, [&](const Value& object) {
      return without_write_only(*member.nested, object);
    });
  });
}

std::vector<Path> write_only_paths(const Block& block, const Value& value) {
  std::vector<Path> found;
  Path path;
  collect_write_only(block, value, path, found);
  return found;
}

}  // namespace loam::schema
