#include "net/transfer.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <exception>
#include <memory>

#include "base/file.h"
#include "base/os/files.h"
#include "base/shared_library.h"
#include "base/strings.h"
#include "base/version.h"
#include "net/proxy.h"

namespace loam::net {
namespace {

struct LibCurl {
  SharedLibrary library{{"libcurl.so.4", "HTTP requests", "libcurl4"}};
  LOAM_LIBRARY_FUNCTION(curl_global_init);
  LOAM_LIBRARY_FUNCTION(curl_easy_init);
  LOAM_LIBRARY_FUNCTION(curl_easy_cleanup);
  LOAM_LIBRARY_FUNCTION(curl_easy_reset);
  LOAM_LIBRARY_FUNCTION(curl_easy_setopt);
  LOAM_LIBRARY_FUNCTION(curl_easy_perform);
  LOAM_LIBRARY_FUNCTION(curl_easy_getinfo);
  LOAM_LIBRARY_FUNCTION(curl_easy_strerror);
  LOAM_LIBRARY_FUNCTION(curl_slist_append);
  LOAM_LIBRARY_FUNCTION(curl_slist_free_all);
  LOAM_LIBRARY_FUNCTION(curl_getdate);

  LibCurl() { curl_global_init(CURL_GLOBAL_DEFAULT); }
};

const LibCurl& curl() {
  static const LibCurl library;
  return library;
}

template <typename Setting>
void set_option(CURL* handle, CURLoption option, Setting setting) {
  (curl().curl_easy_setopt)(handle, option, setting);
}

void set_pem(CURL* handle, CURLoption option, std::string pem) {
  if (pem.empty()) return;
  curl_blob blob{.data = pem.data(), .len = pem.size(), .flags = CURL_BLOB_COPY};
  set_option(handle, option, &blob);
}

class CurlList {
 public:
  void add(const std::string& line) {
    lines_.reset(curl().curl_slist_append(lines_.release(), line.c_str()));
  }
  [[nodiscard]] curl_slist* get() const { return lines_.get(); }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> lines_{nullptr,
                                                                     curl().curl_slist_free_all};
};

CurlList header_lines(const Fields& headers) {
  constexpr std::string_view line_breaks("\r\n\0", 3);
  CurlList lines;
  for (const auto& [name, value] : headers) {
    if ((name + value).find_first_of(line_breaks) != std::string::npos) {
      throw HttpError(HttpError::Kind::invalid,
                      fmt::format("the header {} holds a line break", quote(name)));
    }
    lines.add(value.empty() ? name + ";" : fmt::format("{}: {}", name, value));
  }
  // A name with no value takes away a header that libcurl would add.
  lines.add("Expect:");
  if (field(headers, "Content-Type").empty()) lines.add("Content-Type:");
  return lines;
}

void set_trust(CURL* handle, const HttpOptions& options) {
  const Tls& tls = options.tls;
  const std::string file = options.environment.get("SSL_CERT_FILE");
  const std::string folder = options.environment.get("SSL_CERT_DIR");
  if (!file.empty()) set_option(handle, CURLOPT_PROXY_CAINFO, file.c_str());
  if (!folder.empty()) set_option(handle, CURLOPT_PROXY_CAPATH, folder.c_str());
  if (tls.authorities.empty()) {
    if (!file.empty()) set_option(handle, CURLOPT_CAINFO, file.c_str());
    if (!folder.empty()) set_option(handle, CURLOPT_CAPATH, folder.c_str());
  } else {
    set_option(handle, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    set_pem(handle, CURLOPT_CAINFO_BLOB, tls.authorities);
  }
  set_pem(handle, CURLOPT_SSLCERT_BLOB, tls.client_certificate);
  set_pem(handle, CURLOPT_SSLKEY_BLOB, tls.client_key);
  set_option(handle, CURLOPT_SSL_VERIFYPEER, tls.skip_verification ? 0L : 1L);
  set_option(handle, CURLOPT_SSL_VERIFYHOST, tls.skip_verification ? 0L : 2L);
}

/// The list must live as long as the transfer.
CurlList set_destination(CURL* handle, Url url, const HttpOptions& options) {
  // Empty strings keep libcurl from reading the process's own environment.
  const std::string proxy = options.proxy ? *options.proxy : proxy_for(url, options.environment);
  set_option(handle, CURLOPT_PROXY, proxy.c_str());
  set_option(handle, CURLOPT_NOPROXY, "");
  CurlList detour;
  if (!options.tls.server_name.empty() && url.scheme == "https") {
    detour.add(fmt::format("::{}:", url.host));
    url.host = options.tls.server_name;
    set_option(handle, CURLOPT_CONNECT_TO, detour.get());
  }
  set_option(handle, CURLOPT_URL, url.text().c_str());
  set_option(handle, CURLOPT_PATH_AS_IS, 1L);
  return detour;
}

void set_method(CURL* handle, const Request& request) {
  if (request.method == "HEAD") return set_option(handle, CURLOPT_NOBODY, 1L);
  if (!request.body.empty() || (request.method != "GET" && request.method != "DELETE")) {
    set_option(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set_option(handle, CURLOPT_POSTFIELDS, request.body.data());
  }
  set_option(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
}

HttpError::Kind error_kind(CURLcode code) {
  switch (code) {
    case CURLE_PROXY:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR: return HttpError::Kind::unreachable;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM: return HttpError::Kind::untrusted;
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL: return HttpError::Kind::invalid;
    default: return HttpError::Kind::cut;
  }
}

/// Gathers a reply from libcurl's callbacks, through which no exception may pass.
class Receiver {
 public:
  Receiver(CURL* handle, const Transfer& transfer, const Cancellation* cancellation)
      : transfer_(transfer), cancellation_(cancellation) {
    set_option(handle, CURLOPT_HEADERDATA, this);
    set_option(handle, CURLOPT_HEADERFUNCTION, &on_bytes<&Receiver::take_header>);
    set_option(handle, CURLOPT_WRITEDATA, this);
    set_option(handle, CURLOPT_WRITEFUNCTION, &on_bytes<&Receiver::take_body>);
    set_option(handle, CURLOPT_XFERINFODATA, this);
    set_option(handle, CURLOPT_XFERINFOFUNCTION, &on_progress);
    set_option(handle, CURLOPT_NOPROGRESS, 0L);
    set_option(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set_option(handle, CURLOPT_ERRORBUFFER, cause_.data());
  }

  /// `tunnel_status` is a proxy's answer to CONNECT, or zero.
  Response finish(CURLcode code, long tunnel_status) {
    if (failure_) std::rethrow_exception(failure_);
    // libcurl's message goes on to quote the proxy's address, with its password.
    if (std::string_view(cause_.data()).starts_with("Unsupported proxy")) {
      fail(HttpError::Kind::invalid, "the proxy's address is not a valid HTTP, HTTPS or SOCKS URL");
    }
    if (code != CURLE_OK && tunnel_status >= 300) {
      fail(HttpError::Kind::unreachable,
           fmt::format("the proxy refused the connection with status {}", tunnel_status));
    }
    if (code != CURLE_OK) {
      const bool never_connected = code == CURLE_OPERATION_TIMEDOUT && response_.status == 0;
      fail(never_connected ? HttpError::Kind::unreachable : error_kind(code),
           cause_[0] != '\0' ? cause_.data() : curl().curl_easy_strerror(code));
    }
    // libcurl takes a connection that ends among the headers for a reply with no body.
    if (!has_whole_head_) fail(HttpError::Kind::cut, "the reply ended within its headers");
    take_body({});  // Makes the file for an empty body.
    return std::move(response_);
  }

 private:
  template <void (Receiver::*Take)(std::string_view)>
  static std::size_t on_bytes(const char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& receiver = *static_cast<Receiver*>(self);
    return receiver.guard([&] { (receiver.*Take)({data, size}); }) ? size : 0;
  }

  static int on_progress(void* self, curl_off_t total, curl_off_t received, curl_off_t /*to_send*/,
                         curl_off_t /*sent*/) {
    auto& receiver = *static_cast<Receiver*>(self);
    return receiver.guard([&] { receiver.report(received, total); }) ? 0 : 1;
  }

  bool guard(const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      failure_ = std::current_exception();
    }
    return !failure_;
  }

  [[noreturn]] void fail(HttpError::Kind kind, std::string_view cause) const {
    throw HttpError(kind, fmt::format("{} {}: {}", transfer_.request.method,
                                      displayed_url(transfer_.url.text()), cause));
  }

  void take_header(std::string_view line) {
    if (line.starts_with("HTTP/")) {
      const std::string_view status = line.substr(line.find(' ') + 1);
      std::from_chars(status.data(), status.data() + status.size(), response_.status);
      response_.headers.clear();  // Those of an interim reply.
      has_whole_head_ = false;
    } else if (line == "\r\n" || line == "\n") {
      has_whole_head_ = true;
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      response_.headers.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
    }
  }

  void take_body(std::string_view bytes) {
    received_ += bytes.size();
    if (received_ > transfer_.request.size_limit) {
      fail(HttpError::Kind::too_large,
           fmt::format("the reply is larger than {} bytes", transfer_.request.size_limit));
    }
    if (transfer_.path.empty() || !response_.ok()) {
      response_.body += bytes;
      return;
    }
    if (!file_) {
      file_ = os::open_file(transfer_.path, os::Opening::create, 0644);
      if (!file_) throw_io_error("create", transfer_.path);
    }
    write_all(file_.get(), bytes, transfer_.path);
  }

  void report(curl_off_t received, curl_off_t total) const {
    if (cancellation_ != nullptr && cancellation_->requested()) {
      fail(HttpError::Kind::cancelled, "interrupted");
    }
    if (transfer_.progress && response_.ok()) {
      transfer_.progress(static_cast<std::uint64_t>(received), static_cast<std::uint64_t>(total));
    }
  }

  const Transfer& transfer_;
  const Cancellation* cancellation_;
  Response response_;
  bool has_whole_head_ = false;
  Descriptor file_;
  std::uint64_t received_ = 0;
  std::exception_ptr failure_;
  std::array<char, CURL_ERROR_SIZE> cause_{};
};

}  // namespace

Connection::Connection() : handle_(curl().curl_easy_init()) {
  if (handle_ == nullptr) throw std::bad_alloc();
}

Connection::~Connection() { curl().curl_easy_cleanup(handle_); }

Response Connection::perform(const Transfer& transfer, const Fields& headers,
                             const HttpOptions& options) {
  const CurlList lines = header_lines(headers);
  const CurlList detour = set_destination(handle_, transfer.url, options);
  set_trust(handle_, options);
  set_method(handle_, transfer.request);
  set_option(handle_, CURLOPT_HTTPHEADER, lines.get());
  set_option(handle_, CURLOPT_USERAGENT, fmt::format("Loam/{}", loam_version).c_str());
  set_option(handle_, CURLOPT_NOSIGNAL, 1L);
  set_option(handle_, CURLOPT_TCP_KEEPALIVE, 1L);
  set_option(handle_, CURLOPT_BUFFERSIZE, 256L << 10);
  set_option(handle_, CURLOPT_CONNECTTIMEOUT_MS, long{options.connect_timeout.count()});
  set_option(handle_, CURLOPT_LOW_SPEED_LIMIT, 1L);
  set_option(handle_, CURLOPT_LOW_SPEED_TIME, long{options.silence_timeout.count()});
  Receiver receiver(handle_, transfer, options.cancellation);
  const CURLcode code = curl().curl_easy_perform(handle_);
  long tunnel_status = 0;
  (curl().curl_easy_getinfo)(handle_, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
  curl().curl_easy_reset(handle_);  // Drops its pointers into this frame, and keeps its sockets.
  return receiver.finish(code, tunnel_status);
}

std::int64_t parse_http_date(const std::string& text) {
  return curl().curl_getdate(text.c_str(), nullptr);
}

}  // namespace loam::net
