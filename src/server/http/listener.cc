#include "server/http/listener.h"

#include <microhttpd.h>

#include <charconv>
#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/os/sockets.h"
#include "base/shared_library.h"
#include "base/thread.h"
#include "server/http/connections.h"

namespace loam::server::http {
namespace {

/// An unwanted body up to this size is read and dropped, as a client that is cut off while it sends
/// may never see the answer.
constexpr std::size_t droppable_size = std::size_t{2} << 20;
constexpr std::size_t thread_stack_size = std::size_t{16} << 20;
constexpr std::size_t head_size = std::size_t{32} << 10;
constexpr const char* tls_priorities = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";

struct Microhttpd {
  SharedLibrary library{{"libmicrohttpd.so.12", "loam serve", "libmicrohttpd12"}};
  LOAM_LIBRARY_FUNCTION(MHD_start_daemon);
  LOAM_LIBRARY_FUNCTION(MHD_quiesce_daemon);
  LOAM_LIBRARY_FUNCTION(MHD_stop_daemon);
  LOAM_LIBRARY_FUNCTION(MHD_get_connection_info);
  LOAM_LIBRARY_FUNCTION(MHD_get_connection_values);
  LOAM_LIBRARY_FUNCTION(MHD_create_response_from_buffer);
  LOAM_LIBRARY_FUNCTION(MHD_add_response_header);
  LOAM_LIBRARY_FUNCTION(MHD_queue_response);
  LOAM_LIBRARY_FUNCTION(MHD_destroy_response);
};

const Microhttpd& microhttpd() {
  static const Microhttpd loaded;
  return loaded;
}

/// One request, from its first line until its answer has been sent.
struct Exchange {
  Request request;
  std::optional<Reception> reception;
  std::size_t received = 0;
  std::string body;
  std::optional<Response> response;  // The library sends from its memory.
};

int socket_of(MHD_Connection* connection) {
  return microhttpd()
      .MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
      ->connect_fd;
}

void read_head(MHD_Connection* connection, const char* method, Request& request) {
  const Microhttpd& mhd = microhttpd();
  request.method = method;
  request.peer = os::host_text(
      *mhd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
  const auto add = [](void* headers, MHD_ValueKind, const char* name, const char* value) {
    static_cast<net::Fields*>(headers)->emplace_back(name, value != nullptr ? value : "");
    return MHD_YES;
  };
  mhd.MHD_get_connection_values(connection, MHD_HEADER_KIND, add, &request.headers);
}

/// Whether to answer without reading the body, after which the library closes the connection.
bool refuses_body(const Request& request, std::size_t limit) {
  const std::string length = request.header("Content-Length");
  std::size_t declared = 0;
  std::from_chars(length.data(), length.data() + length.size(), declared);
  return declared > limit &&
         (declared - limit > droppable_size || !request.header("Expect").empty());
}

MHD_Result send_response(MHD_Connection* connection, Response& response) {
  const Microhttpd& mhd = microhttpd();
  MHD_Response* made = mhd.MHD_create_response_from_buffer(
      response.body.size(), response.body.data(), MHD_RESPMEM_PERSISTENT);
  if (made == nullptr) return MHD_NO;
  if (!response.content_type.empty()) {
    mhd.MHD_add_response_header(made, "Content-Type", response.content_type.c_str());
  }
  // The library leaves out a header that has a line end in it.
  for (const auto& [name, value] : response.headers) {
    mhd.MHD_add_response_header(made, name.c_str(), value.c_str());
  }
  const MHD_Result result =
      mhd.MHD_queue_response(connection, static_cast<unsigned>(response.status), made);
  mhd.MHD_destroy_response(made);
  return result;
}

}  // namespace

class Listener::Daemon {
 public:
  Daemon(os::BoundSocket socket, ListenerOptions options, Handler handler)
      : options_(std::move(options)), handler_(std::move(handler)) {
    os::start_listening(socket);
    start(std::move(socket.descriptor));
    watchdog_.emplace([this] {
      while (stopped_.sleep_for(std::chrono::seconds(1))) {
        connections_.cut_overdue(Phase::awaiting_head, options_.head_time);
        connections_.cut_overdue(Phase::reading_body, options_.body_time);
      }
    });
  }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  ~Daemon() {
    const Descriptor socket(microhttpd().MHD_quiesce_daemon(daemon_));
    os::stop_all_traffic(socket.get());  // New clients are refused, not left in the backlog.
    connections_.await_quiet(options_.shutdown_time);
    microhttpd().MHD_stop_daemon(daemon_);
    stopped_.request();
  }

 private:
  using Phase = Connections::Phase;

  void start(Descriptor socket) {
    const auto number = [](auto value) { return static_cast<std::intptr_t>(value); };
    const auto function = [](auto* pointer) { return reinterpret_cast<std::intptr_t>(pointer); };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    std::vector<MHD_OptionItem> items = {
        {MHD_OPTION_CONNECTION_LIMIT, number(options_.connections)},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, number(options_.connections_per_address)},
        {MHD_OPTION_CONNECTION_TIMEOUT, number(options_.head_time.count())},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, number(head_size)},
        {MHD_OPTION_THREAD_STACK_SIZE, number(thread_stack_size)},
        {MHD_OPTION_NOTIFY_CONNECTION, function(&on_connection), this},
        {MHD_OPTION_URI_LOG_CALLBACK, function(&on_first_line), this},
        {MHD_OPTION_NOTIFY_COMPLETED, function(&on_completed), this},
        {MHD_OPTION_LISTEN_SOCKET, number(socket.release())}};
    const bool tls = !options_.certificate.empty();
    if (tls) {
      flags |= MHD_USE_TLS;
      items.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, options_.certificate.data()});
      items.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, options_.private_key.data()});
      items.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, const_cast<char*>(tls_priorities)});
    }
    items.push_back({MHD_OPTION_END});
    daemon_ = microhttpd().MHD_start_daemon(flags, 0, nullptr, nullptr, &on_request, this,
                                            MHD_OPTION_ARRAY, items.data(), MHD_OPTION_END);
    if (daemon_ == nullptr) {
      throw std::runtime_error(
          tls ? "The TLS certificate and key cannot be used. Both must be PEM and belong together, "
                "and the key must have no password."
              : "The HTTP server cannot start.");
    }
  }

  static void on_connection(void* self, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode code) {
    Connections& connections = static_cast<Daemon*>(self)->connections_;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
      connections.enter(socket_of(connection), Phase::awaiting_head);
    } else {
      connections.remove(socket_of(connection));
    }
  }

  static void* on_first_line(void* /*self*/, const char* uri, MHD_Connection* /*connection*/) {
    const std::string_view target = uri != nullptr ? uri : "";
    const std::size_t mark = target.find('?');
    auto exchange = std::make_unique<Exchange>();
    exchange->request.path = target.substr(0, mark);
    if (mark != std::string_view::npos) {
      exchange->request.query = net::decode_query(target.substr(mark + 1));
    }
    return exchange.release();
  }

  static void on_completed(void* self, MHD_Connection* connection, void** context,
                           MHD_RequestTerminationCode /*code*/) {
    delete static_cast<Exchange*>(std::exchange(*context, nullptr));
    static_cast<Daemon*>(self)->connections_.enter(socket_of(connection), Phase::awaiting_head);
  }

  /// Called for the head, for each piece of the body, and once more at its end.
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* /*path*/,
                               const char* method, const char* /*version*/, const char* piece,
                               std::size_t* size, void** context) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    Exchange& exchange = *static_cast<Exchange*>(*context);
    try {
      if (!exchange.reception) return daemon.begin(connection, method, exchange);
      if (*size > 0) return take({piece, std::exchange(*size, 0)}, exchange);
      if (exchange.response) return MHD_YES;
      if (exchange.received > exchange.reception->body_limit) {
        return daemon.answer(connection, exchange, std::nullopt);
      }
      return daemon.answer(connection, exchange, std::move(exchange.body));
    } catch (const std::exception&) {
      return MHD_NO;  // Closes the connection. Nothing may be thrown through C.
    }
  }

  MHD_Result begin(MHD_Connection* connection, const char* method, Exchange& exchange) {
    connections_.enter(socket_of(connection), Phase::reading_body);
    read_head(connection, method, exchange.request);
    exchange.reception = handler_(exchange.request);
    if (!refuses_body(exchange.request, exchange.reception->body_limit)) return MHD_YES;
    return answer(connection, exchange, std::nullopt);
  }

  static MHD_Result take(std::string_view piece, Exchange& exchange) {
    const std::size_t limit = exchange.reception->body_limit;
    exchange.received += piece.size();
    if (exchange.received <= limit) exchange.body += piece;
    return exchange.received <= limit + droppable_size ? MHD_YES : MHD_NO;
  }

  MHD_Result answer(MHD_Connection* connection, Exchange& exchange,
                    std::optional<std::string> body) {
    connections_.enter(socket_of(connection), Phase::answering);
    exchange.response = exchange.reception->answer(std::move(body));
    return send_response(connection, *exchange.response);
  }

  ListenerOptions options_;
  Handler handler_;
  Connections connections_;
  MHD_Daemon* daemon_ = nullptr;
  Cancellation stopped_;
  std::optional<Thread> watchdog_;
};

Listener::Listener(os::BoundSocket socket, ListenerOptions options, Handler handler)
    : daemon_(std::make_unique<Daemon>(std::move(socket), std::move(options), std::move(handler))) {
}

Listener::~Listener() = default;

}  // namespace loam::server::http
