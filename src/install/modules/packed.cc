#include "install/modules/packed.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "base/hash.h"
#include "base/os/files.h"
#include "base/strings.h"

namespace loam::install::modules {
namespace {

std::optional<net::ArchiveFormat> format_by_extension(std::string_view name) {
  if (name.ends_with(".zip")) return net::ArchiveFormat::zip;
  for (const std::string_view extension :
       {".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst", ".tzst"}) {
    if (name.ends_with(extension)) return net::ArchiveFormat::tar;
  }
  return std::nullopt;
}

std::optional<net::ArchiveFormat> take_archive_format(Location& location) {
  const std::string given = location.take("archive");
  if (given.empty()) {
    // A host may end in .zip too.
    const auto url = net::Url::parse(location.address);
    return format_by_extension(url ? url->path : location.address);
  }
  const auto format = format_by_extension("." + given);
  if (format || given == "false") return format;
  throw std::runtime_error(
      fmt::format("archive={} is neither zip nor a kind of tar", quote(given)));
}

struct Checksum {
  Digest kind;
  std::string hex;
};

/// `sha256:HEX`, or only the digits, whose number then tells the kind.
std::optional<Checksum> take_checksum(Location& location) {
  struct Kind {
    std::string_view prefix;
    std::size_t digits;
    Digest digest;
  };
  constexpr std::array<Kind, 4> kinds{{{"md5:", 32, Digest::md5},
                                       {"sha1:", 40, Digest::sha1},
                                       {"sha256:", 64, Digest::sha256},
                                       {"sha512:", 128, Digest::sha512}}};
  const std::string given = ascii_lower(location.take("checksum"));
  if (given.empty()) return std::nullopt;
  for (const Kind& kind : kinds) {
    std::string hex = given.substr(given.starts_with(kind.prefix) ? kind.prefix.size() : 0);
    if (hex.size() == kind.digits && hex.find_first_not_of("0123456789abcdef") == hex.npos) {
      return Checksum{kind.digest, std::move(hex)};
    }
  }
  throw std::runtime_error(
      "checksum must be md5:, sha1:, sha256: or sha512: and the digest in hexadecimal; a file of "
      "checksums is not supported");
}

void verify_checksum(const std::string& path, const Checksum& checksum) {
  const std::string actual = to_hex(digest_file(checksum.kind, path));
  if (actual == checksum.hex) return;
  throw std::runtime_error(
      fmt::format("the archive's checksum is {}, but the source demands {}", actual, checksum.hex));
}

}  // namespace

bool names_archive(Location location) { return take_archive_format(location).has_value(); }

std::string keep_unpacked(const Getting& getting, const Origin& origin, const std::string& archive,
                          net::ArchiveFormat format) {
  const std::string folder = origin.scratch("unpacked");
  create_directories(folder);
  net::unpack_archive(
      archive, folder,
      {.format = format, .allow_links = true, .cancellation = getting.store.cancellation()});
  if (list_directory(folder).empty()) throw std::runtime_error("the archive is empty");
  return origin.keep("unpacked");
}

Package get_archive(const Getting& getting, Location location, const Download& download) {
  const net::ArchiveFormat format = take_archive_format(location).value();
  const std::optional<Checksum> checksum = take_checksum(location);
  const Origin origin(getting.store, location.text());
  const std::string revision = checksum ? checksum->hex : "latest";
  const std::optional<Note> known = origin.find(revision);
  if (known && checksum) return {known->package};

  const std::string archive = origin.scratch("archive");
  const auto tag = download(location, archive, known ? known->detail : "");
  if (!tag) return {known.value().package};
  if (checksum) verify_checksum(archive, *checksum);
  const Note note{keep_unpacked(getting, origin, archive, format), *tag};
  origin.note(revision, note);
  return {note.package};
}

Package get_file(const Getting& getting, Location location) {
  constexpr std::string_view scheme = "file://";
  if (!location.address.starts_with("file:///")) {
    throw std::runtime_error("a file URL starts with file:/// and an absolute path");
  }
  // An absolute path comes here as it was written, and a URL may be encoded.
  std::string path = clean_path(location.address.substr(scheme.size()));
  if (file_kind(path) == FileKind::missing) path = net::percent_decode(path);
  const FileKind kind = file_kind(path);
  if (kind == FileKind::directory) return {.folder = path, .is_stored = false};
  if (kind != FileKind::regular || !names_archive(location)) {
    throw std::runtime_error(fmt::format("there is no folder or archive {}", quote(path)));
  }
  return get_archive(getting, std::move(location),
                     [&](const Location&, const std::string& link, const std::string&) {
                       if (!os::make_symbolic_link(path, link)) throw_io_error("link", link);
                       return std::string();
                     });
}

}  // namespace loam::install::modules
