#include "server.h"

#include <fmt/core.h>
#include <grpc/grpc.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <atomic>
#include <list>
#include <stdexcept>

#include "base/file.h"
#include "base/os/files.h"
#include "base/os/program.h"
#include "base/os/streams.h"
#include "base/strings.h"
#include "base/thread.h"
#include "wire/identity.h"

namespace loam::sdk::detail {
namespace {

bool next_event(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool worked = false;
  return queue.Next(&tag, &worked) && worked;
}

struct IncomingCall {
  grpc::CompletionQueue queue;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
  std::atomic<bool> finished = false;
  std::optional<Thread> thread;

  std::optional<std::string> read() {
    grpc::ByteBuffer request;
    grpc::Slice bytes;
    stream.Read(&request, this);
    if (!next_event(queue) || !request.DumpToSingleSlice(&bytes).ok()) return std::nullopt;
    return std::string(bytes.begin(), bytes.end());
  }

  void finish(const std::optional<std::string>& reply) {
    if (reply) {
      const grpc::Slice slice(*reply);
      stream.WriteAndFinish(grpc::ByteBuffer(&slice, 1), {}, grpc::Status::OK, this);
    } else {
      stream.Finish({grpc::StatusCode::UNIMPLEMENTED, "not implemented"}, this);
    }
    next_event(queue);
    finished = true;
  }
};

/// The engine's private folder for the socket, or else one of our own.
class SocketFolder {
 public:
  explicit SocketFolder(const Environment& environment)
      : path_(environment.get("PLUGIN_UNIX_SOCKET_DIR")) {
    constexpr std::size_t longest_folder = 85;  // A socket's whole path has 107 bytes at most.
    if (!path_.empty() && path_.size() <= longest_folder) return;
    const std::string parent = environment.get("TMPDIR");
    const bool fits = parent.starts_with('/') && parent.size() + 16 <= longest_folder;
    path_ = make_temporary_directory((fits ? parent : "/tmp") + "/plugin-");
    is_ours_ = true;
  }
  SocketFolder(const SocketFolder&) = delete;
  SocketFolder& operator=(const SocketFolder&) = delete;
  ~SocketFolder() {
    os::discard_file(socket());
    if (is_ours_) os::discard_empty_folder(path_);
  }

  [[nodiscard]] std::string socket() const {
    return fmt::format("{}/plugin{}", path_, os::process_id());
  }

 private:
  std::string path_;
  bool is_ours_ = false;
};

/// Mutual TLS with a new identity if the engine gave its certificate, and else plaintext.
struct Security {
  explicit Security(const std::string& client_certificate) {
    if (client_certificate.empty()) return;
    const wire::Identity identity = wire::make_identity();
    grpc::SslServerCredentialsOptions tls(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = client_certificate;
    tls.pem_key_cert_pairs.push_back({identity.key, identity.certificate});
    credentials = grpc::SslServerCredentials(tls);
    for (const std::string_view line : split(identity.certificate, '\n')) {
      if (!line.starts_with("-")) announced += line.substr(0, line.find('='));
    }
  }

  std::shared_ptr<grpc::ServerCredentials> credentials = grpc::InsecureServerCredentials();
  std::string announced;  // The body of the certificate's PEM form, unpadded and on one line.
};

}  // namespace

void serve(const ServerOptions& options) {
  // Ctrl-C reaches the whole process group, but it is the engine that says when to stop.
  os::outlast_interrupts();
  grpc_init();  // Never undone, as stopping gRPC's threads would only delay the exit.
  const Security security(options.environment.get("PLUGIN_CLIENT_CERT"));
  const SocketFolder folder(options.environment);
  int port = 0;
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  const std::string wanted = options.use_tcp ? "127.0.0.1:0" : "unix:" + folder.socket();
  builder.AddListeningPort(wanted, security.credentials, &port);
  builder.SetMaxReceiveMessageSize(options.largest_request);
  builder.RegisterAsyncGenericService(&service);
  const auto arrivals = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  if (!server) throw std::runtime_error("cannot listen on " + wanted);

  const std::string address =
      options.use_tcp ? fmt::format("tcp|127.0.0.1:{}", port) : "unix|" + folder.socket();
  write_all(os::standard_output,
            fmt::format("1|{}|{}|grpc|{}\n", options.protocol, address, security.announced),
            "standard output");
  os::redirect(os::standard_output,
               os::standard_errors);  // What the provider prints goes to the engine's log.

  for (std::list<IncomingCall> calls;;) {
    calls.remove_if([](const IncomingCall& call) { return call.finished.load(); });
    IncomingCall& call = calls.emplace_back();
    service.RequestCall(&call.context, &call.stream, &call.queue, arrivals.get(), &call);
    if (!next_event(*arrivals)) break;
    if (call.context.method() == wire::shutdown_path) {
      options.on_shutdown();
      call.finish("");
      break;
    }
    call.thread.emplace([&call, &options] {
      const auto method = wire::method_at(call.context.method(), options.protocol);
      const auto request = method ? call.read() : std::nullopt;
      call.finish(request ? options.answer(*method, *request) : std::nullopt);
    });
  }
  server->Shutdown(std::chrono::system_clock::now());
  arrivals->Shutdown();
  while (next_event(*arrivals)) continue;
}

}  // namespace loam::sdk::detail
