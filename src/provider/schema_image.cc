#include "provider/schema_image.h"

#include <zlib.h>

#include <algorithm>
#include <tuple>

#include "base/file.h"
#include "base/os/files.h"

namespace loam::provider {
namespace {

constexpr std::string_view image_magic = "loamsch1";
constexpr std::size_t checksum_offset = 8;
constexpr std::size_t count_offset = 12;
constexpr std::size_t rows_offset = 16;
constexpr std::size_t row_bytes = 16;

std::size_t read_word(std::string_view bytes, std::size_t offset) {
  std::size_t word = 0;
  for (std::size_t i = 4; i-- > 0;) word = word << 8 | static_cast<std::uint8_t>(bytes[offset + i]);
  return word;
}

void write_word(std::string& bytes, std::size_t offset, std::size_t word) {
  for (std::size_t i = 0; i < 4; ++i) bytes[offset + i] = static_cast<char>(word >> (8 * i));
}

std::size_t image_checksum(std::string_view image) {
  image.remove_prefix(count_offset);
  return ::crc32_z(0, reinterpret_cast<const Bytef*>(image.data()), image.size());
}

struct ImageRow {
  ImageRow(std::string_view image, std::size_t index) {
    const std::size_t row = rows_offset + index * row_bytes;
    section = static_cast<SchemaImage::Section>(read_word(image, row));
    start = rows_offset + read_word(image, count_offset) * row_bytes + read_word(image, row + 4);
    name_size = read_word(image, row + 8);
    body_size = read_word(image, row + 12);
  }

  SchemaImage::Section section;
  std::size_t start;
  std::size_t name_size;
  std::size_t body_size;
};

}  // namespace

SchemaImage SchemaImage::build(std::vector<Part> parts) {
  std::ranges::sort(parts, {}, [](const Part& part) { return std::tie(part.section, part.name); });
  const std::size_t rows_end = rows_offset + parts.size() * row_bytes;
  std::size_t size = rows_end;
  for (const Part& part : parts) size += part.name.size() + part.body.size();

  auto image = std::make_shared<std::string>(image_magic);
  image->reserve(size);
  image->resize(rows_end);
  write_word(*image, count_offset, parts.size());
  std::size_t row = rows_offset;
  for (const Part& part : parts) {
    write_word(*image, row, static_cast<std::size_t>(part.section));
    write_word(*image, row + 4, image->size() - rows_end);
    write_word(*image, row + 8, part.name.size());
    write_word(*image, row + 12, part.body.size());
    image->append(part.name).append(part.body);
    row += row_bytes;
  }
  write_word(*image, checksum_offset, image_checksum(*image));
  return {image, *image};
}

std::optional<SchemaImage> SchemaImage::load(const std::string& path) {
  const std::optional<os::MappedFile> file = os::map_file(path);
  if (!file) return std::nullopt;
  SchemaImage image(file->owner, file->bytes);
  if (!image.is_sound()) return std::nullopt;
  file->release_pages();  // Most pages were needed only for the check.
  return image;
}

bool SchemaImage::is_sound() const {
  if (bytes_.size() < rows_offset || !bytes_.starts_with(image_magic)) return false;
  if (read_word(bytes_, checksum_offset) != image_checksum(bytes_)) return false;
  if (rows_offset + count() * row_bytes > bytes_.size()) return false;
  for (std::size_t index = 0; index < count(); ++index) {
    const ImageRow row(bytes_, index);
    if (row.start + row.name_size + row.body_size > bytes_.size()) return false;
  }
  return true;
}

std::size_t SchemaImage::count() const { return read_word(bytes_, count_offset); }

SchemaImage::Part SchemaImage::part(std::size_t index) const {
  const ImageRow row(bytes_, index);
  return {row.section, bytes_.substr(row.start, row.name_size),
          bytes_.substr(row.start + row.name_size, row.body_size)};
}

std::size_t SchemaImage::first_from(Section section, std::string_view name) const {
  std::size_t low = 0;
  for (std::size_t high = count(); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    const Part found = part(middle);
    if (std::tie(found.section, found.name) < std::tie(section, name)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::optional<std::string_view> SchemaImage::find(Section section, std::string_view name) const {
  const std::size_t index = first_from(section, name);
  if (index == count()) return std::nullopt;
  const Part found = part(index);
  if (found.section != section || found.name != name) return std::nullopt;
  return found.body;
}

std::vector<SchemaImage::Part> SchemaImage::parts(Section section) const {
  std::vector<Part> found;
  for (std::size_t i = first_from(section, {}); i < count() && part(i).section == section; ++i) {
    found.push_back(part(i));
  }
  return found;
}

}  // namespace loam::provider
