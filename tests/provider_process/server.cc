#include "server.h"

#include <fmt/core.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <unistd.h>

#include <thread>

#include "base/file.h"
#include "base/strings.h"
#include "wire/identity.h"

namespace loam::test_provider {
namespace {

struct IncomingCall {
  grpc::CompletionQueue queue;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
};

bool next_event(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool worked = false;
  return queue.Next(&tag, &worked) && worked;
}

void answer(IncomingCall& call, const Handler& handler) {
  grpc::ByteBuffer request;
  grpc::Slice bytes;
  call.stream.Read(&request, &call);
  std::optional<std::string> reply;
  if (next_event(call.queue) && request.DumpToSingleSlice(&bytes).ok()) {
    reply = handler(call.context.method(), std::string(bytes.begin(), bytes.end()));
  }
  if (reply) {
    const grpc::Slice slice(*reply);
    call.stream.WriteAndFinish(grpc::ByteBuffer(&slice, 1), {}, grpc::Status::OK, &call);
  } else {
    call.stream.Finish({grpc::StatusCode::UNIMPLEMENTED, "not implemented"}, &call);
  }
  next_event(call.queue);
}

/// The handshake carries a certificate as the body of its PEM form, unpadded and on one line.
std::string handshake_form(const std::string& pem) {
  std::string text;
  for (const std::string_view line : split(pem, '\n')) {
    if (!line.starts_with("-")) text += line.substr(0, line.find('='));
  }
  return text;
}

}  // namespace

void serve(const ServerOptions& options, const Handler& handler) {
  auto credentials = grpc::InsecureServerCredentials();
  wire::Identity identity;
  if (!options.client_certificate.empty()) {
    identity = wire::make_identity();
    grpc::SslServerCredentialsOptions tls(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = options.client_certificate;
    tls.pem_key_cert_pairs.push_back({identity.key, identity.certificate});
    credentials = grpc::SslServerCredentials(tls);
  }

  const std::string socket = fmt::format("{}/plugin{}", options.socket_folder, ::getpid());
  int port = 0;
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(options.use_tcp ? "127.0.0.1:0" : "unix:" + socket, credentials, &port);
  builder.SetMaxReceiveMessageSize(options.largest_request);
  builder.RegisterAsyncGenericService(&service);
  const auto arrivals = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();

  const std::string address =
      options.use_tcp ? fmt::format("tcp|127.0.0.1:{}", port) : "unix|" + socket;
  write_all(STDOUT_FILENO,
            fmt::format("1|{}|{}|grpc|{}\n", options.protocol, address,
                        handshake_form(identity.certificate)),
            "standard output");
  for (;;) {
    auto call = std::make_shared<IncomingCall>();
    service.RequestCall(&call->context, &call->stream, &call->queue, arrivals.get(), call.get());
    if (next_event(*arrivals)) std::thread([call, &handler] { answer(*call, handler); }).detach();
  }
}

}  // namespace loam::test_provider
