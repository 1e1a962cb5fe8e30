#include "config/read_module.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/thread.h"
#include "config/reading.h"
#include "config/shared_parse.h"

namespace loam::config {
namespace {

struct BlockReader {
  std::string_view type;
  void (*read)(const hcl::Block&, Reading&);
  std::string_view refused_override;  // The summary, if override files cannot hold this block.
};

constexpr BlockReader block_readers[] = {
    {"resource", read_resource},
    {"data", read_resource},
    {"ephemeral", read_resource},
    {"variable", read_variable},
    {"locals", read_locals},
    {"output", read_output},
    {"module", read_call},
    {"provider", read_provider},
    {"check", read_check, "Can't override check blocks"},
    {"moved", read_moved, "Cannot override 'moved' blocks"},
    {"removed", read_removed, "Cannot override 'Removed' blocks"},
    {"import", read_import, "Cannot override 'import' blocks"},
};

void read_top_block(const hcl::Block& block, Reading& reading) {
  for (const BlockReader& reader : block_readers) {
    if (reader.type != block.type) continue;
    if (reading.overriding && !reader.refused_override.empty()) {
      reading.diagnostics.error("cannot-override"_code, std::string(reader.refused_override))
          .at(block.header)
          .because(fmt::format("An override file cannot hold {} blocks.", block.type))
          .fix("Move this block to an ordinary file.");
    } else {
      reader.read(block, reading);
    }
    return;
  }
  reading.diagnostics.error("misplaced-requirements"_code, "Invalid required_providers block")
      .at(block.type_range)
      .because("This block does not stand by itself.")
      .fix("Put it inside a terraform block.");
}

void read_module_file(const hcl::File& file, Settings& settings, Reading& reading) {
  static const hcl::BodyRules rules{{},
                                    {{"resource", {"type", "name"}},
                                     {"data", {"type", "name"}},
                                     {"ephemeral", {"type", "name"}},
                                     {"variable", {"name"}},
                                     {"locals"},
                                     {"output", {"name"}},
                                     {"module", {"name"}},
                                     {"provider", {"name"}},
                                     {"check", {"name"}},
                                     {"moved"},
                                     {"removed"},
                                     {"import"},
                                     {"terraform"},
                                     {"required_providers"}}};
  for (const hcl::Block& block : file.body->content(rules, reading.diagnostics).blocks) {
    if (block.type == "terraform") {
      read_settings(block, settings, reading);
    } else {
      read_top_block(block, reading);
    }
  }
}

std::vector<hcl::File> parse_module_files(const Files& files, const std::string& directory,
                                          Diagnostics& diagnostics) {
  const auto listed = files.list(directory);
  if (!listed) {
    diagnostics.error("unreadable-module"_code, "Failed to read module directory")
        .because(fmt::format("The folder {} is missing or cannot be read.", directory))
        .fix("Restore it, or correct the module's source and run loam init.");
    return {};
  }
  const std::vector<std::string> names = module_file_names(*listed);
  std::vector<hcl::File> parsed(names.size());
  std::vector<Diagnostics> problems(names.size());
  parallel_for(names.size(), [&](std::size_t i) {
    if (SourcePtr source = files.read(clean_path(directory + "/" + names[i]), problems[i])) {
      parsed[i] = parse_shared(std::move(source), problems[i]);
    }
  });
  for (Diagnostics& each : problems) diagnostics.append(std::move(each));
  std::erase_if(parsed, [](const hcl::File& file) { return !file.body; });
  return parsed;
}

}  // namespace

std::shared_ptr<Module> read_module(const Files& files, const std::string& directory,
                                    Diagnostics& diagnostics) {
  auto module = std::make_shared<Module>();
  Diagnostics found;
  module->files = parse_module_files(files, directory, found);
  Settings settings;
  for (const hcl::File& file : module->files) {
    Reading reading{*module, found, is_override_file(file_name(file.source->name()))};
    Settings own;
    read_module_file(file, reading.overriding ? own : settings, reading);
    if (!own.required_versions.empty()) settings.required_versions = own.required_versions;
  }
  check_imports(*module, found);

  // A module for another release may be full of things that this one does not know.
  Diagnostics unmet;
  for (const hcl::Attribute& required : settings.required_versions) {
    check_required_version(required, unmet);
  }
  diagnostics.append(unmet.has_errors() ? std::move(unmet) : std::move(found));
  return module;
}

}  // namespace loam::config
