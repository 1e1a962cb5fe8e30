#include "plan/file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <exception>

#include "base/strings.h"
#include "plan/file_layout.h"

namespace loam::plan {
namespace {

constexpr std::string_view plan_magic = "LOAMPLAN";
constexpr std::string_view zip_magic = "PK\x03\x04";  // OpenTofu's and Terraform's plans.
constexpr std::uint64_t plan_format_version = 1;

/// A little-endian number in the header.
struct HeaderField {
  std::size_t offset;
  std::size_t size;

  [[nodiscard]] std::uint64_t read(std::string_view file) const {
    std::uint64_t number = 0;
    for (std::size_t i = size; i-- > 0;) {
      number = number << 8 | static_cast<unsigned char>(file[offset + i]);
    }
    return number;
  }
  void write(std::string& file, std::uint64_t number) const {
    for (std::size_t i = 0; i < size; ++i) file[offset + i] = static_cast<char>(number >> (8 * i));
  }
};
constexpr HeaderField version_field{8, 4};
constexpr HeaderField length_field{12, 8};
constexpr HeaderField checksum_field{20, 4};
constexpr std::size_t header_size = 24;

std::uint64_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void refuse(Code code, std::string_view name, std::string cause, Diagnostics& diagnostics) {
  diagnostics.error(code, fmt::format("Failed to load {} as a plan file", quote(name)))
      .because(std::move(cause))
      .fix("Make a new plan with `loam plan -out=FILE`.");
}

bool check_header(std::string_view bytes, std::string_view name, Diagnostics& diagnostics) {
  const auto fail = [&](Code code, std::string cause) {
    refuse(code, name, std::move(cause), diagnostics);
    return false;
  };
  if (bytes.starts_with(zip_magic)) {
    return fail("plan-file-foreign"_code,
                "This is a zip archive, as OpenTofu and Terraform save their plans. A saved plan "
                "can be used only by the engine that made it.");
  }
  if (!plan_magic.starts_with(bytes.substr(0, plan_magic.size()))) {
    return fail("plan-file-foreign"_code, "This is not a plan that Loam saved.");
  }
  if (bytes.size() < header_size) {
    return fail("plan-file-cut"_code,
                fmt::format("The file was cut short: it has only {} bytes.", bytes.size()));
  }
  if (const std::uint64_t version = version_field.read(bytes); version != plan_format_version) {
    return fail("plan-file-version"_code,
                fmt::format("{} release of Loam saved it in format {}; this one reads format {}.",
                            version > plan_format_version ? "A newer" : "An older", version,
                            plan_format_version));
  }
  const std::string_view body = bytes.substr(header_size);
  if (const std::uint64_t length = length_field.read(bytes); body.size() < length) {
    return fail("plan-file-cut"_code,
                fmt::format("The file was cut short: {} bytes are missing.", length - body.size()));
  }
  if (body.size() != length_field.read(bytes) || checksum(body) != checksum_field.read(bytes)) {
    return fail("plan-file-damaged"_code,
                "The file is damaged: its content does not match its checksum.");
  }
  return true;
}

}  // namespace

std::string encode_plan(const Plan& plan) {
  Encoder encoder;
  Layout<Encoder>(encoder).whole(plan);
  const std::string body = encoder.take();

  std::string file(plan_magic);
  file.resize(header_size);
  version_field.write(file, plan_format_version);
  length_field.write(file, body.size());
  checksum_field.write(file, checksum(body));
  file += body;
  return file;
}

bool looks_like_plan(std::string_view bytes) {
  return bytes.starts_with(plan_magic) || bytes.starts_with(zip_magic);
}

std::optional<Plan> decode_plan(std::string_view bytes, std::string_view name,
                                Diagnostics& diagnostics) {
  if (!check_header(bytes, name, diagnostics)) return std::nullopt;
  std::string problem = "bytes follow the plan";
  try {
    Decoder decoder(bytes.substr(header_size));
    Plan plan;
    Layout<Decoder>(decoder).whole(plan);
    if (decoder.at_end()) return plan;
  } catch (const std::exception& error) {
    problem = error.what();
  }
  refuse("plan-file-damaged"_code, name, fmt::format("The file is damaged: {}.", problem),
         diagnostics);
  return std::nullopt;
}

}  // namespace loam::plan
