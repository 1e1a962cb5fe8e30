#include "base/hash.h"

// The direct digest calls need no set-up; the EVP ones load providers and configuration first,
// which costs milliseconds at every start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <fcntl.h>
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <functional>
#include <utility>

#include "base/file.h"

namespace loam {
namespace {

/// Gives the next part of the input, and nothing at its end.
using Chunks = std::function<std::string_view()>;

template <typename Context>
std::string run_digest(int (*start)(Context*), int (*update)(Context*, const void*, std::size_t),
                       int (*finish)(unsigned char*, Context*), std::size_t size,
                       const Chunks& next) {
  Context context;
  start(&context);
  for (auto chunk = next(); !chunk.empty(); chunk = next()) {
    update(&context, chunk.data(), chunk.size());
  }
  std::string result(size, '\0');
  finish(reinterpret_cast<unsigned char*>(result.data()), &context);
  return result;
}

std::string digest_chunks(Digest kind, const Chunks& next) {
  switch (kind) {
    case Digest::md5: return run_digest(MD5_Init, MD5_Update, MD5_Final, 16, next);
    case Digest::sha1: return run_digest(SHA1_Init, SHA1_Update, SHA1_Final, 20, next);
    case Digest::sha256: return run_digest(SHA256_Init, SHA256_Update, SHA256_Final, 32, next);
    case Digest::sha512: break;
  }
  return run_digest(SHA512_Init, SHA512_Update, SHA512_Final, 64, next);
}

constexpr std::string_view base64_alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string digest(Digest kind, std::string_view bytes) {
  return digest_chunks(kind, [&] { return std::exchange(bytes, {}); });
}

std::string digest_file(Digest kind, const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_io_error("open", path);
  // Some AMD processors copy several times more slowly to just past the start of a page.
  alignas(4096) std::array<char, std::size_t{64} << 10> buffer;
  return digest_chunks(kind, [&] {
    for (;;) {
      const ssize_t count = ::read(file.get(), buffer.data(), buffer.size());
      if (count >= 0) return std::string_view(buffer.data(), static_cast<std::size_t>(count));
      if (errno != EINTR) throw_io_error("read", path);
    }
  });
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) {
    text += digits[byte >> 4];
    text += digits[byte & 15];
  }
  return text;
}

std::string to_base64(std::string_view bytes) {
  std::string text;
  text.reserve((bytes.size() + 2) / 3 * 4);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      group = group << 8 | (i < count ? static_cast<unsigned char>(bytes[at + i]) : 0U);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= count ? base64_alphabet[group >> (18 - 6 * i) & 63] : '=';
    }
  }
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  std::uint32_t group = 0;
  std::size_t seen = 0;
  std::size_t padding = 0;
  for (const char c : text) {
    if (c == '\r' || c == '\n') continue;
    const std::size_t digit = c == '=' ? 0 : base64_alphabet.find(c);
    if (c == '=') ++padding;
    if (digit == std::string_view::npos || padding > 2 || (padding != 0 && c != '=')) {
      return std::nullopt;
    }
    group = group << 6 | static_cast<std::uint32_t>(digit);
    if (++seen % 4 != 0) continue;
    for (std::size_t i = 0; i < 3 - padding; ++i) bytes += static_cast<char>(group >> (16 - 8 * i));
  }
  if (seen % 4 != 0) return std::nullopt;
  return bytes;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t used = 0; used < count;) {
    const ssize_t got = ::getrandom(bytes.data() + used, count - used, 0);
    if (got > 0) used += static_cast<std::size_t>(got);
    if (got < 0 && errno != EINTR) throw_io_error("read", "random bytes");
  }
  return bytes;
}

std::string format_uuid(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const std::size_t at : {20, 16, 12, 8}) text.insert(at, 1, '-');
  return text;
}

std::string random_uuid() { return format_uuid(random_bytes(16)); }

}  // namespace loam
