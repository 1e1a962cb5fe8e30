#include <fmt/core.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os/program.h"
#include "resources.h"
#include "sdk/src/access.h"
#include "sdk/src/server.h"
#include "sdk/src/service.h"
#include "well_behaved.h"

namespace loam::test_provider {
namespace {

using wire::Method;

template <typename Request>
Request parse(const std::string& bytes) {
  Request request;
  request.ParseFromString(bytes);
  return request;
}

class TestProvider {
 public:
  explicit TestProvider(Context& context)
      : context_(context),
        definition_(well_behaved_part(context)),
        catalogue_(sdk::detail::Access::definition(definition_)),
        service_(catalogue_),
        schemas_(context, catalogue_) {}

  std::optional<std::string> answer(Method method, const std::string& request) {
    const bool is_recent = method == Method::move || method == Method::functions;
    if (is_recent && context_.has_quirk("old")) return std::nullopt;
    if (method == Method::validate_resource && !context_.gave_schema &&
        (context_.has_quirk("needs-schema") || context_.has_quirk("hides-need-for-schema"))) {
      context_.log("type-not-found");
      wire::PlainReply reply;
      complain(reply.mutable_complaints(), "Resource Type Not Found", "Ask for the schema first.");
      return reply.SerializeAsString();
    }
    if (!is_for_a_note(method, request)) return dispatch(method, request);
    std::string reply = service_.answer(method, request);
    if (method == Method::plan)
      Resources{context_, schemas_}.log_meta(parse<wire::ChangeRequest>(request));
    return reply;
  }

 private:
  [[nodiscard]] bool is_for_a_note(Method method, const std::string& bytes) const {
    switch (method) {
      case Method::validate_resource:
        return parse<wire::ConfigRequest>(bytes).type() != "test_file";
      case Method::read: return parse<wire::ReadRequest>(bytes).type() != "test_file";
      case Method::apply: return parse<wire::ChangeRequest>(bytes).type() != "test_file";
      case Method::plan: {
        const auto request = parse<wire::ChangeRequest>(bytes);
        return request.type() != "test_file" &&
               !decode(request.wanted(), schemas_.note->type).is_null();
      }
      default: return false;
    }
  }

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
      case Method::open: return open(bytes).SerializeAsString();
      case Method::functions: return describe_functions(context_, schemas_).SerializeAsString();
      case Method::read_data:
      case Method::renew:
      case Method::close:
      case Method::call: return service_.answer(method, bytes);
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

  /// The SDK opens the lease, and its reply is then spoilt as `on_open` asks.
  wire::OpenReply open(const std::string& request) {
    const Type type = schemas_.lease->type;
    auto reply = parse<wire::OpenReply>(service_.answer(Method::open, request));
    const Value lease = decode(reply.value(), type);
    const std::string how = context_.misbehave(lease, "on_open", reply.mutable_complaints());
    encode(spoilt(lease, how, "secret"), type, reply.mutable_value());
    return reply;
  }

  Context& context_;
  sdk::Provider<> definition_;
  sdk::detail::Catalogue catalogue_;
  sdk::detail::Service service_;
  Schemas schemas_;
};

int run() {
  Environment environment = os::process_environment();
  // Started by hand, it listens where a test can find it.
  environment.variables.emplace("PLUGIN_UNIX_SOCKET_DIR", environment.get("TMPDIR"));
  Context context{.protocol = environment.get("TEST_PROVIDER_PROTOCOL") == "5" ? 5 : 6,
                  .quirks = environment.get("TEST_PROVIDER_QUIRKS"),
                  .log_path = environment.get("TEST_PROVIDER_LOG")};
  context.log("start", std::to_string(::getpid()));
  if (environment.get(wire::cookie_name) != wire::cookie_value || context.has_quirk("fail-start")) {
    fmt::print(stderr, "This provider will not start.\n");
    return 1;
  }
  if (context.has_quirk("bad-handshake")) write_all(STDOUT_FILENO, "Hello!\n", "standard output");

  TestProvider provider(context);
  sdk::detail::serve(
      {.environment = environment,
       .protocol = context.protocol,
       .use_tcp = context.has_quirk("tcp"),
       .largest_request = context.has_quirk("small-messages") ? 4096 : -1,
       .answer = [&](Method method,
                     const std::string& request) { return provider.answer(method, request); },
       .on_shutdown =
           [&] {
             context.log("shutdown");
             while (context.has_quirk("ignore-shutdown")) ::pause();
             ::_exit(0);  // As Go's providers do, without a reply.
           }});
  return 0;
}

}  // namespace
}  // namespace loam::test_provider

int main() { return loam::test_provider::run(); }
