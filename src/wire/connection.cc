#include "wire/connection.h"

#include <fmt/core.h>

#include <system_error>

#include "wire/messages.pb.h"

namespace loam::wire {

Connection::Connection(Launch launch) : launch_(std::move(launch)) { start_process(""); }

Connection::Connection(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

void Connection::start_process(const std::string& client_certificate) {
  const std::lock_guard lock(mutex_);
  process_.reset();
  try {
    if (killed_) {
      start_failure_ = {"the run was interrupted."};
    } else {
      process_ = std::make_shared<PluginProcess>(*launch_, client_certificate);
    }
  } catch (const std::system_error& error) {
    start_failure_ = {fmt::format("{}.", error.what())};
  }
}

std::shared_ptr<PluginProcess> Connection::process() const {
  const std::lock_guard lock(mutex_);
  return process_;
}

std::optional<Failure> Connection::read_handshake() {
  const auto child = process();
  if (!child) return start_failure_;
  Expected<Endpoint> endpoint = child->handshake();
  if (!endpoint) return endpoint.error();
  endpoint_ = std::move(*endpoint);
  return std::nullopt;
}

std::optional<Failure> Connection::connect_to_process() {
  if (auto failure = read_handshake()) return failure;
  if (Descriptor socket = process()->connect_privately(endpoint_)) {
    channel_.emplace(std::move(socket));
    return std::nullopt;
  }
  const Identity identity = make_identity();
  start_process(identity.certificate);
  if (auto failure = read_handshake()) return failure;
  if (endpoint_.certificate.empty()) {
    return Failure{"it listens where other users could connect, and does not offer TLS."};
  }
  channel_.emplace(endpoint_, identity);
  return std::nullopt;
}

std::optional<Failure> Connection::open() {
  if (channel_) return std::nullopt;
  Channel::warm_up();
  if (!launch_) {
    channel_.emplace(endpoint_, Identity{});
  } else if (auto failure = connect_to_process()) {
    return failure;
  }
  // Provider code that prints blocks until this stream is read.
  LineSplitter lines([log = launch_ ? launch_->log : nullptr](std::string_view line) {
    if (log) log(line);
  });
  channel_->follow(printed_stream_path, [lines](const std::string& message) mutable {
    Printed printed;
    if (printed.ParseFromString(message)) lines.add(printed.text());
  });
  return std::nullopt;
}

CallResult Connection::call(Method method, const std::string& request,
                            std::optional<std::chrono::milliseconds> time_limit) {
  CallResult result = channel_->call(method_path(method, protocol()), request, time_limit);
  if (result || result.error().kind != CallFailure::Kind::disconnected) return result;
  const auto child = process();
  std::string& message = result.error().message;
  message = (child ? child->describe_end() : std::nullopt)
                .value_or(fmt::format("the connection to it failed ({}).", message));
  return result;
}

void Connection::shut_down() {
  constexpr std::chrono::seconds patience(2);
  const auto child = process();
  if (!child) return;
  // The provider stops before it answers, so this "fails" even when it works.
  if (channel_) static_cast<void>(channel_->call(shutdown_path, "", patience));
  child->end(channel_ ? patience : std::chrono::seconds(0));
}

void Connection::kill() {
  const std::lock_guard lock(mutex_);
  killed_ = true;
  if (process_) process_->end();
}

}  // namespace loam::wire
