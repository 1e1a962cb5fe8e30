#include "wire/channel.h"

#include <grpc/grpc.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/generic/generic_stub.h>

#include <mutex>
#include <vector>

#include "base/thread.h"

namespace loam::wire {
namespace {

grpc::ChannelArguments channel_arguments() {
  Channel::warm_up();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // A call that may have changed infrastructure must never be sent again behind our back.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // The peer is on this machine: one wide window does better than probing for bandwidth.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 16 << 20);
  return arguments;
}

std::shared_ptr<grpc::Channel> dial(const Endpoint& endpoint, const Identity& identity) {
  grpc::ChannelArguments arguments = channel_arguments();
  const std::string target = (endpoint.is_unix ? "unix:" : "") + endpoint.address;
  if (endpoint.certificate.empty()) {
    return grpc::CreateCustomChannel(target, grpc::InsecureChannelCredentials(), arguments);
  }
  arguments.SetSslTargetNameOverride("localhost");
  const auto credentials =
      grpc::SslCredentials({endpoint.certificate, identity.key, identity.certificate});
  return grpc::CreateCustomChannel(target, credentials, arguments);
}

grpc::ByteBuffer to_buffer(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

std::string from_buffer(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) bytes.append(slice.begin(), slice.end());
  return bytes;
}

/// Waits for the one operation that is pending on the queue, and says whether it worked.
bool await_step(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool worked = false;
  return queue.Next(&tag, &worked) && worked;
}

CallFailure failure_of(const grpc::Status& status) {
  switch (status.error_code()) {
    case grpc::StatusCode::UNAVAILABLE:
      return {CallFailure::Kind::disconnected, status.error_message()};
    case grpc::StatusCode::UNIMPLEMENTED:
      return {CallFailure::Kind::unimplemented, status.error_message()};
    default: return {CallFailure::Kind::other, status.error_message()};
  }
}

}  // namespace

struct Channel::Parts {
  explicit Parts(const std::shared_ptr<grpc::Channel>& channel) : stub(channel) {}

  grpc::GenericStub stub;
  grpc::ClientContext stream_context;
  std::optional<Thread> follower;
};

void Channel::warm_up() {
  // Never undone: stopping and restarting gRPC between providers would only cost time.
  static std::once_flag started;
  std::call_once(started, grpc_init);
}

Channel::Channel(Descriptor socket)
    : parts_(std::make_unique<Parts>(grpc::CreateCustomInsecureChannelFromFd(
          "localhost", socket.release(), channel_arguments()))) {}

Channel::Channel(const Endpoint& endpoint, const Identity& identity)
    : parts_(std::make_unique<Parts>(dial(endpoint, identity))) {}

Channel::~Channel() { parts_->stream_context.TryCancel(); }

CallResult Channel::call(const std::string& path, const std::string& request,
                         std::optional<std::chrono::milliseconds> time_limit) {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  if (time_limit) context.set_deadline(std::chrono::system_clock::now() + *time_limit);
  grpc::ByteBuffer reply;
  grpc::Status status;
  const auto call = parts_->stub.PrepareUnaryCall(&context, path, to_buffer(request), &queue);
  call->StartCall();
  call->Finish(&reply, &status, &queue);
  await_step(queue);
  if (!status.ok()) return failure_of(status);
  return from_buffer(reply);
}

void Channel::follow(std::string path, std::function<void(const std::string& message)> receive) {
  Parts* parts = parts_.get();
  parts->follower.emplace([parts, path = std::move(path), receive = std::move(receive)] {
    grpc::CompletionQueue queue;
    const auto stream = parts->stub.PrepareCall(&parts->stream_context, path, &queue);
    stream->StartCall(&queue);
    bool open = await_step(queue);
    if (open) {
      stream->WriteLast(to_buffer(""), {}, &queue);
      open = await_step(queue);
    }
    while (open) {
      grpc::ByteBuffer message;
      stream->Read(&message, &queue);
      open = await_step(queue);
      if (open) receive(from_buffer(message));
    }
    grpc::Status status;
    stream->Finish(&status, &queue);
    await_step(queue);
  });
}

}  // namespace loam::wire
