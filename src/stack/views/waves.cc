#include "stack/views/views.h"

#include <fmt/core.h>

#include <string>

#include "base/json.h"
#include "base/strings.h"
#include "render/text.h"

namespace loam::stack {

std::string waves_text(const Tree& tree) {
  std::string text;
  int number = 0;
  for (const auto& wave : tree.waves()) {
    text += fmt::format("Wave {}\n", ++number);
    for (const Unit* unit : wave) text += fmt::format("  {}\n", render::printable_line(unit->name));
  }
  return text;
}

std::string waves_json(const Tree& tree) {
  JsonWriter out;
  out.begin_object().key("format_version").string("1.0").key("waves").begin_array();
  for (const auto& wave : tree.waves()) {
    out.begin_array();
    for (const Unit* unit : wave) {
      out.begin_object().key("path").string(unit->name).key("dependencies").begin_array();
      for (const Unit* needed : unit->dependencies) out.string(needed->name);
      out.end_array().end_object();
    }
    out.end_array();
  }
  return out.end_array().end_object().take() + "\n";
}

std::string tree_graph(const Tree& tree) {
  std::string text = "digraph {\n";
  for (const Unit* unit : tree.order()) {
    text += fmt::format("  {}{};\n", quote(unit->name), unit->is_selected ? "" : " [style=dashed]");
    for (const Unit* needed : unit->dependencies)
      text += fmt::format("  {} -> {};\n", quote(unit->name), quote(needed->name));
  }
  return text + "}\n";
}

}  // namespace loam::stack
