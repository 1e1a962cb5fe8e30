#include "backend/init_record.h"

#include <fmt/core.h>

#include <charconv>

#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text_input.h"

namespace loam::backend {
namespace {

std::string init_record_path(const Site& site) {
  return site.data_directory + "/terraform.tfstate";
}

}  // namespace

std::optional<InitRecord> read_init_record(const Site& site, Diagnostics& diagnostics) {
  const std::string path = init_record_path(site);
  const auto text = decode_text(read_file_if_present(path).value_or(""));
  if (text && text->empty()) return InitRecord();
  const auto document = JsonDocument::parse(text ? *text : "");
  if (!document || document->root().kind() != JsonKind::object) {
    diagnostics.error("backend-record-damaged"_code, "Failed to load the backend state file")
        .because(fmt::format("{}, where init records the backend, is not a JSON object.", path))
        .fix("Run \"loam init -reconfigure\" to write it again. It holds no resources.");
    return std::nullopt;
  }
  const Json& backend = document->root()["backend"];
  InitRecord record{std::string(backend["type"].text()),
                    JsonWriter().copy(backend["config"]).take()};
  const std::string_view hash = backend["hash"].text();
  std::from_chars(hash.begin(), hash.end(), record.hash);
  return record;
}

void write_init_record(const Site& site, const InitRecord& record) {
  JsonWriter out(JsonWriter::Style::indented);
  out.begin_object().key("version").integer(3).key("serial").integer(1);
  out.key("lineage").string(random_uuid());
  if (!record.type.empty()) {
    out.key("backend").begin_object().key("type").string(record.type);
    out.key("config").raw(record.settings).key("hash").raw(std::to_string(record.hash));
    out.end_object();
  }
  out.key("modules").raw(R"([{"path":["root"],"outputs":{},"resources":{},"depends_on":[]}])");
  create_directories(site.data_directory);
  replace_file(init_record_path(site), out.end_object().take() + '\n', 0600);
}

}  // namespace loam::backend
