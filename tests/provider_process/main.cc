#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <csignal>
#include <cstdlib>

#include "base/file.h"
#include "resources.h"
#include "server.h"
#include "wire/protocol.h"

namespace loam::test_provider {
namespace {

using wire::Method;

template <typename Request>
Request parse(const std::string& bytes) {
  Request request;
  request.ParseFromString(bytes);
  return request;
}

void set_time_after(const std::string& milliseconds, wire::Timestamp* into) {
  const auto time = std::chrono::system_clock::now().time_since_epoch() +
                    std::chrono::milliseconds(std::stol(milliseconds));
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  into->set_seconds(seconds.count());
  into->set_nanoseconds(static_cast<int>(std::chrono::nanoseconds(time - seconds).count()));
}

class TestProvider {
 public:
  explicit TestProvider(Context& context) : context_(context), schemas_(context) {}

  std::optional<std::string> answer(const std::string& path, const std::string& request) {
    if (path == wire::shutdown_path) {
      context_.log("shutdown");
      if (!context_.has_quirk("ignore-shutdown")) ::_exit(0);
    }
    const std::optional<Method> method = wire::method_at(path, context_.protocol);
    const bool is_recent = method == Method::move || method == Method::functions;
    if (!method || (is_recent && context_.has_quirk("old"))) return std::nullopt;
    if (method == Method::validate_resource && !context_.gave_schema &&
        (context_.has_quirk("needs-schema") || context_.has_quirk("hides-need-for-schema"))) {
      context_.log("type-not-found");
      wire::PlainReply reply;
      complain(reply.mutable_complaints(), "Resource Type Not Found", "Ask for the schema first.");
      return reply.SerializeAsString();
    }
    return dispatch(*method, request);
  }

 private:
  std::string dispatch(Method method, const std::string& bytes) {
    const Resources resources{context_, schemas_};
    switch (method) {
      case Method::schema:
        context_.log("schema");
        context_.gave_schema = true;
        return describe_provider(context_, schemas_).SerializeAsString();
      case Method::configure:
        return configure(parse<wire::ConfigureRequest>(bytes)).SerializeAsString();
      case Method::validate_resource:
        return resources.validate(parse<wire::ConfigRequest>(bytes)).SerializeAsString();
      case Method::upgrade:
        return resources.upgrade(parse<wire::UpgradeRequest>(bytes)).SerializeAsString();
      case Method::move: return resources.move(parse<wire::MoveRequest>(bytes)).SerializeAsString();
      case Method::read: return resources.read(parse<wire::ReadRequest>(bytes)).SerializeAsString();
      case Method::plan:
        return resources.plan(parse<wire::ChangeRequest>(bytes)).SerializeAsString();
      case Method::apply:
        return resources.apply(parse<wire::ChangeRequest>(bytes)).SerializeAsString();
      case Method::import:
        return resources.import(parse<wire::ImportRequest>(bytes)).SerializeAsString();
      case Method::read_data: return read_data(parse<wire::DataRequest>(bytes)).SerializeAsString();
      case Method::open: return open(parse<wire::ConfigRequest>(bytes)).SerializeAsString();
      case Method::renew: return renew(parse<wire::LeaseRequest>(bytes)).SerializeAsString();
      case Method::close: log_lease("close", parse<wire::LeaseRequest>(bytes)); return {};
      case Method::functions: return describe_functions(context_).SerializeAsString();
      case Method::call: return call(parse<wire::CallRequest>(bytes)).SerializeAsString();
      case Method::stop:
        context_.log("stop");
        context_.stopped.request();
        return {};
      default: return {};  // The other validations find nothing.
    }
  }

  wire::PlainReply configure(const wire::ConfigureRequest& request) {
    wire::PlainReply reply;
    const Value config = decode(request.config(), schemas_.settings->type);
    context_.prefix = text_at(config, "prefix");
    context_.log("configure", context_.prefix);
    if (context_.configured.exchange(true)) {
      complain(reply.mutable_complaints(), "Configured twice",
               "One process takes one configuration.");
    }
    if (config.get("fail").is_true()) {
      complain(reply.mutable_complaints(), "Failed on request", "The argument fail is set.",
               "fail");
    }
    return reply;
  }

  [[nodiscard]] wire::DataReply read_data(const wire::DataRequest& request) const {
    wire::DataReply reply;
    const Value config = decode(request.config(), schemas_.file_data->type);
    const std::string path = text_at(config, "path");
    context_.log("read-data", request.type(), path);
    if (const auto content = read_file_if_present(path)) {
      const Value named = with(config, "id", Value::string(context_.prefix + path));
      encode(with(named, "content", Value::string(*content)), schemas_.file_data->type,
             reply.mutable_value());
    } else {
      complain(reply.mutable_complaints(), "No such file", path + " does not exist.", "path");
    }
    return reply;
  }

  /// A lease's private data is "INTERVAL NAME".
  [[nodiscard]] wire::OpenReply open(const wire::ConfigRequest& request) const {
    wire::OpenReply reply;
    const Value config = decode(request.config(), schemas_.lease->type);
    const std::string name = text_at(config, "name");
    const std::string interval = config.get("renew_ms").as_number().text();
    context_.log("open", request.type(), name);
    const std::string how = context_.misbehave(config, "on_open", reply.mutable_complaints());
    const Value lease = with(config, "secret", Value::string("secret-" + name));
    encode(spoilt(lease, how, "secret"), schemas_.lease->type, reply.mutable_value());
    reply.set_private_data(fmt::format("{} {}", interval, name));
    if (!config.get("renew_ms").is_null()) set_time_after(interval, reply.mutable_renew_at());
    return reply;
  }

  [[nodiscard]] wire::RenewReply renew(const wire::LeaseRequest& request) const {
    wire::RenewReply reply;
    log_lease("renew", request);
    reply.set_private_data(request.private_data());
    set_time_after(request.private_data(), reply.mutable_renew_at());
    return reply;
  }

  void log_lease(std::string_view verb, const wire::LeaseRequest& request) const {
    const std::string& data = request.private_data();
    context_.log(verb, request.type(), data.substr(data.find(' ') + 1));
  }

  [[nodiscard]] wire::CallReply call(const wire::CallRequest& request) const {
    wire::CallReply reply;
    context_.log("call", request.name());
    std::string result = request.name() == "prefix" ? context_.prefix : "";
    for (int i = 0; i < request.arguments_size(); ++i) {
      const Value argument = decode(request.arguments(i), Type::string());
      if (argument.as_string().empty()) {
        reply.mutable_fault()->set_text("cannot shout nothing");
        reply.mutable_fault()->set_argument(i);
        return reply;
      }
      for (const unsigned char c : argument.as_string())
        result += static_cast<char>(std::toupper(c));
    }
    encode(Value::string(result), Type::string(), reply.mutable_value());
    return reply;
  }

  Context& context_;
  Schemas schemas_;
};

std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

int run() {
  std::signal(SIGINT, SIG_IGN);
  Context context{.protocol = variable("TEST_PROVIDER_PROTOCOL") == "5" ? 5 : 6,
                  .quirks = variable("TEST_PROVIDER_QUIRKS"),
                  .log_path = variable("TEST_PROVIDER_LOG")};
  context.log("start", std::to_string(::getpid()));
  if (variable(wire::cookie_name) != wire::cookie_value || context.has_quirk("fail-start")) {
    fmt::print(stderr, "This provider will not start.\n");
    return 1;
  }
  if (context.has_quirk("bad-handshake")) write_all(STDOUT_FILENO, "Hello!\n", "standard output");

  TestProvider provider(context);
  serve({.protocol = context.protocol,
         .use_tcp = context.has_quirk("tcp"),
         .largest_request = context.has_quirk("small-messages") ? 4096 : -1,
         .socket_folder = variable("PLUGIN_UNIX_SOCKET_DIR", variable("TMPDIR", "/tmp").c_str()),
         .client_certificate = variable("PLUGIN_CLIENT_CERT")},
        [&](const std::string& path, const std::string& request) {
          return provider.answer(path, request);
        });
}

}  // namespace
}  // namespace loam::test_provider

int main() { return loam::test_provider::run(); }
