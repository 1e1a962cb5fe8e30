#include "provisioner/ssh/upload.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/os/files.h"
#include "base/strings.h"

namespace loam::provisioner::ssh {
namespace {

constexpr std::size_t upload_chunk_bytes = std::size_t{1} << 20;

/// The sending side of the scp protocol.
class ScpSender {
 public:
  ScpSender(Session& session, std::string_view flags, const std::string& target)
      : channel_(session.start(fmt::format("scp {} -- {}", flags, shell_quote(target)))) {
    await_consent();
  }

  void send_text(std::string_view name, std::string_view text) {
    announce("C0644", text.size(), name);
    write(text);
    end_file();
  }

  void send_file(std::string_view name, const std::string& path) {
    const Descriptor file = os::open_file(path, os::Opening::read);
    const auto status = file ? os::file_status(file.get()) : std::nullopt;
    if (!status) throw_io_error("read", path);
    std::size_t left = status->size;
    announce("C0644", left, name);
    while (left > 0) {
      const std::string chunk = read_all(file.get(), path, std::min(left, upload_chunk_bytes));
      if (chunk.empty()) throw std::runtime_error(path + " shrank while it was being copied");
      write(chunk);
      left -= chunk.size();
    }
    end_file();
  }

  void send_folder(std::string_view name, const std::string& path) {
    announce("D0755", 0, name);
    send_contents(path);
    write("E\n");
    await_consent();
  }

  void send_contents(const std::string& folder) {
    for (const DirectoryEntry& entry : list_directory(folder)) {
      const std::string path = fmt::format("{}/{}", folder, entry.name);
      if (entry.kind == FileKind::directory) {
        send_folder(entry.name, path);
      } else if (entry.kind == FileKind::regular) {
        send_file(entry.name, path);
      } else {
        throw std::runtime_error(path + " is neither a file nor a folder");
      }
    }
  }

 private:
  void announce(std::string_view kind, std::size_t size, std::string_view name) {
    if (name.find('\n') != std::string_view::npos) {
      throw std::runtime_error(fmt::format("scp cannot copy a file named {}", quote(name)));
    }
    write(fmt::format("{} {} {}\n", kind, size, name));
    await_consent();
  }

  void end_file() {
    write(std::string(1, '\0'));
    await_consent();
  }

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto size = static_cast<std::uint32_t>(std::min(bytes.size(), upload_chunk_bytes));
      const int written = lib().ssh_channel_write(channel_.get(), bytes.data(), size);
      if (written <= 0) throw std::runtime_error("the connection was lost");
      bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  }

  bool read_byte(char& byte, int from_errors) {
    return lib().ssh_channel_read(channel_.get(), &byte, 1, from_errors) == 1;
  }

  std::string read_line(int from_errors) {
    constexpr std::size_t longest = 1000;
    std::string line;
    for (char byte = 0; line.size() < longest && read_byte(byte, from_errors) && byte != '\n';) {
      line += byte;
    }
    return line;
  }

  /// The receiver answers each step with a zero byte, or with another byte and a line.
  void await_consent() {
    char answer = 0;
    if (!read_byte(answer, 0)) {
      throw std::runtime_error("scp did not run on the other machine: " + read_line(1));
    }
    if (answer == 1 || answer == 2) throw std::runtime_error(read_line(0));
    if (answer != 0) {
      throw std::runtime_error(fmt::format("the other machine's shell printed {} and disturbed scp",
                                           quote(answer + read_line(0))));
    }
  }

  Channel channel_;
};

/// A destination that ends in a slash is both the folder and the file's name, as in OpenTofu.
std::string folder_of(const std::string& destination) {
  return clean_path(destination.substr(0, destination.rfind('/') + 1));
}

std::string name_of(const std::string& destination) { return file_name(clean_path(destination)); }

}  // namespace

void upload_text(Session& session, std::string_view text, const std::string& destination) {
  ScpSender(session, "-d -t", folder_of(destination)).send_text(name_of(destination), text);
}

void upload_file(Session& session, const std::string& path, const std::string& destination) {
  ScpSender(session, "-d -t", folder_of(destination)).send_file(name_of(destination), path);
}

void upload_folder(Session& session, const std::string& path, const std::string& destination) {
  ScpSender(session, "-r -t", destination).send_folder(file_name(path), path);
}

void upload_contents(Session& session, const std::string& path, const std::string& destination) {
  ScpSender(session, "-r -d -t", destination).send_contents(path);
}

}  // namespace loam::provisioner::ssh
