#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "provider/provider.h"
#include "provider/schema_image.h"
#include "wire/connection.h"
#include "wire/messages.pb.h"

// Only for this folder's sources: it brings in protobuf.
namespace loam::provider {

/// Calls one provider process with messages, and turns all that goes wrong into problems.
/// Thread-safe once it is open.
class PluginClient {
 public:
  using Message = google::protobuf::MessageLite;

  /// `title` names the provider in messages.
  PluginClient(std::string title, std::shared_ptr<wire::Connection> connection)
      : title_(std::move(title)), connection_(std::move(connection)) {}

  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] wire::Connection& connection() const { return *connection_; }

  /// Nothing if `problems` has gained an error.
  std::optional<SchemaImage> fetch_schema(Problems& problems);
  [[nodiscard]] bool was_asked_for_schema() const { return asked_for_schema_; }

  /// Leaves `reply` empty if there is a failure.
  [[nodiscard]] std::optional<Problem> send(wire::Method method, const std::string& request,
                                            Message& reply);

  /// The reply, which is empty if the call failed. Its complaints are added to `problems`.
  template <typename Reply>
  Reply ask(wire::Method method, const Message& request, Problems& problems) {
    Reply reply;
    exchange(method, request, reply, reply.complaints(), problems);
    return reply;
  }

  /// A null if the reply has no value, or has one of the wrong type, which adds a problem.
  Value decode(const wire::Encoded& encoded, Type type, Problems& problems) const;

 private:
  using Complaints = google::protobuf::RepeatedPtrField<wire::Complaint>;
  /// `complaints` is that field of `reply`.
  void exchange(wire::Method method, const Message& request, Message& reply,
                const Complaints& complaints, Problems& problems);
  [[nodiscard]] Problem describe(wire::Method method, const wire::CallFailure& failure) const;
  [[nodiscard]] Problem bad_reply(const std::string& fault) const;

  std::string title_;
  std::shared_ptr<wire::Connection> connection_;
  std::atomic<bool> asked_for_schema_ = false;
};

[[nodiscard]] Path decode_path(const wire::AttributePath& path);
[[nodiscard]] Problem make_problem(Code code, std::string summary, std::string cause,
                                   std::string remedy = {});

}  // namespace loam::provider
