#include "functions/gzip.h"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "functions/deflate_blocks.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

/// Lazy matching over hash chains. Every constant, and the buffer that slides by half its size,
/// decides which matches are found, so they are those of Go's default level.
class Compressor {
 public:
  Compressor(std::string_view text, std::string& out) : text_(text), blocks_(out) {}

  void run() {
    DeflateToken waiting;  // What to emit for the previous position, unless this one does better.
    bool is_waiting = false;
    while (at_ < text_.size()) {
      slide();
      const std::size_t candidate = remember(at_);
      const std::size_t to_beat = waiting.distance == 0 ? 0 : waiting.length;
      const DeflateToken here = to_beat < lazy_enough ? best_at(candidate) : literal();
      if (to_beat != 0 && (here.distance == 0 || here.length <= to_beat)) {
        for (const std::size_t end = at_ + to_beat - 1; ++at_ < end;) remember(at_);
        emit(waiting);
        waiting = {};
        is_waiting = false;
      } else {
        if (is_waiting) emit({byte_at(at_ - 1)});
        waiting = here;
        is_waiting = true;
        ++at_;
      }
    }
    if (is_waiting) emit(waiting);
    if (!tokens_.empty()) end_block();
    blocks_.write_stored("", false);
    blocks_.write_stored("", true);
  }

 private:
  static constexpr std::size_t window = 32768;
  static constexpr std::size_t shortest_match = 4;
  static constexpr std::size_t longest_match = 258;
  static constexpr std::size_t farthest_shortest_match = 4096;
  static constexpr std::size_t lazy_enough = 16;
  static constexpr std::size_t long_enough = 128;
  static constexpr std::size_t most_candidates = 128;
  static constexpr std::size_t block_tokens = 16384;
  static constexpr unsigned hash_bits = 17;

  [[nodiscard]] unsigned byte_at(std::size_t position) const {
    return static_cast<unsigned char>(text_[position]);
  }
  [[nodiscard]] DeflateToken literal() const { return {byte_at(at_)}; }

  void slide() {
    const std::size_t buffer_end = buffer_start_ + 2 * window;
    if (buffer_end < text_.size() && buffer_end - at_ < shortest_match + longest_match) {
      buffer_start_ += window;
    }
  }

  /// Gives the last position with the same hash. Chains count from one, so that zero ends them.
  std::size_t remember(std::size_t position) {
    if (position + shortest_match > text_.size()) return 0;
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < shortest_match; ++i) word = (word << 8) | byte_at(position + i);
    std::uint32_t& newest = newest_[(word * 0x1e35a7bdU) >> (32 - hash_bits)];
    const std::uint32_t previous = older_[position % window] = newest;
    newest = static_cast<std::uint32_t>(position + 1);
    return previous;
  }

  [[nodiscard]] DeflateToken best_at(std::size_t link) const {
    const std::string_view ahead = text_.substr(at_, longest_match);
    const std::size_t earliest = std::max(buffer_start_ + window, at_) - window;
    DeflateToken best = literal();
    std::size_t best_length = shortest_match - 1;
    for (std::size_t tries = 0; tries < most_candidates && link > earliest; ++tries) {
      const std::size_t from = link - 1;
      const std::size_t distance = at_ - from;
      link = distance == window ? 0 : older_[from % window];
      if (text_[from + best_length] != ahead[best_length]) continue;
      const auto length = static_cast<std::size_t>(
          std::mismatch(ahead.begin(), ahead.end(), &text_[from]).first - ahead.begin());
      if (length <= best_length) continue;
      if (length == shortest_match && distance > farthest_shortest_match) continue;
      best = {static_cast<unsigned>(length), static_cast<unsigned>(distance)};
      best_length = length;
      if (length >= std::min(long_enough, ahead.size())) break;
    }
    return best;
  }

  /// The token must end at the current position.
  void emit(const DeflateToken& token) {
    tokens_.push_back(token);
    if (tokens_.size() == block_tokens) end_block();
  }

  void end_block() {
    std::optional<std::string_view> plain;
    if (block_start_ >= buffer_start_) plain = text_.substr(block_start_, at_ - block_start_);
    blocks_.write_block(tokens_, plain);
    tokens_.clear();
    block_start_ = at_;
  }

  std::string_view text_;
  BlockWriter blocks_;
  std::size_t at_ = 0;
  std::size_t buffer_start_ = 0;
  std::size_t block_start_ = 0;
  std::vector<DeflateToken> tokens_;
  std::vector<std::uint32_t> newest_ = std::vector<std::uint32_t>(1U << hash_bits);  // By hash.
  std::vector<std::uint32_t> older_ = std::vector<std::uint32_t>(window);            // By position.
};

void append_little_endian(std::string& out, std::uint64_t number) {
  for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(number >> shift);
}

const Bytef* zlib_bytes(std::string_view text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

}  // namespace

std::string gzip(std::string_view text) {
  std::string out("\x1f\x8b\x08\0\0\0\0\0\0\xff", 10);  // No name, time or operating system.
  Compressor(text, out).run();
  append_little_endian(out, crc32_z(0, zlib_bytes(text), text.size()));
  append_little_endian(out, text.size());
  return out;
}

std::string gunzip(std::string_view bytes, std::size_t limit) {
  constexpr int gzip_format = 16 + MAX_WBITS;
  z_stream stream{.next_in = zlib_bytes(bytes), .avail_in = static_cast<uInt>(bytes.size())};
  if (inflateInit2(&stream, gzip_format) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::string out;
  std::array<char, 16384> buffer{};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw CallError(std::string("the data is not valid gzip: ") +
                      (stream.msg != nullptr ? stream.msg : "it ends too soon"));
    }
    const std::size_t size = buffer.size() - stream.avail_out;
    if (size > limit - out.size()) {
      throw CallError(
          fmt::format("the result would be larger than the limit of {} MiB", limit >> 20));
    }
    out.append(buffer.data(), size);
    if (status == Z_STREAM_END) {
      if (stream.avail_in == 0) return out;
      inflateReset(&stream);
    }
  }
}

}  // namespace loam::functions
