#include "upgrade/go_proxy.h"

#include <fmt/core.h>

#include <vector>

#include "archive_writer/archive_writer.h"
#include "base/links.h"
#include "base/os/files.h"
#include "upgrade/go/version.h"

namespace loam::test {

void GoProxy::publish(const std::string& path, const std::string& version,
                      const std::string& directives, Files files, const std::string& declares) {
  const std::string versions = upgrade::go::escape_case(path) + "/@v/";
  files["go.mod"] = fmt::format("module {}\n{}\n", declares.empty() ? path : declares, directives);
  std::vector<Member> members;
  for (const auto& [name, text] : files) {
    members.push_back({fmt::format("{}@{}/{}", path, version, name), text});
  }
  folder_.write(versions + version + ".mod", files["go.mod"]);
  folder_.write(versions + version + ".zip", make_archive("zip", members));
  folder_.write(versions + version + ".info", fmt::format(R"({{"Version":"{}"}})", version));
  folder_.write(versions + "list", lists_[path] += version + "\n");
}

void GoProxy::remove_archives() const {
  for (const auto& [path, content] : snapshot(folder_.path())) {
    if (path.ends_with(".zip")) remove_tree(path);
  }
}

Environment GoProxy::environment() const {
  return {{{"GOPROXY", "file://" + folder_.path()},
           {"GOSUMDB", "off"},
           {"GOTOOLCHAIN", "local"},
           {"GOVCS", "*:off"},
           {"GOFLAGS", "-modcacherw"},
           {"CGO_ENABLED", "0"},
           {"HTTPS_PROXY", "http://127.0.0.1:9"},
           {"XDG_CONFIG_HOME", "/dev/null"},  // So that go keeps no telemetry.
           {"PATH", "/usr/local/bin:/usr/bin:/bin"},
           {"GOENV", "off"},
           {"HOME", home_.path()}}};
}

Files snapshot(const std::string& folder) {
  Files files;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const std::string path = folder + "/" + entry.name;
    std::string& content = files[path] = fmt::format("{:o} ", os::link_status(path)->permissions);
    if (entry.is_link) {
      content += link_target(path);
    } else if (entry.kind == FileKind::directory) {
      files.merge(snapshot(path));
    } else {
      content += read_file(path);
    }
  }
  return files;
}

}  // namespace loam::test
