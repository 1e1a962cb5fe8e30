#include "provisioner/provisioner.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "base/strings.h"
#include "provisioner/kinds.h"

namespace loam::provisioner {
namespace {

using Names = std::initializer_list<const char*>;

/// Builds the schema of a flat block.
class Arguments {
 public:
  Arguments& required(const char* name) {
    attributes_.push_back({.name = name, .type = Type::string(), .required = true});
    return *this;
  }
  Arguments& optional(Type type, Names names) {
    for (const char* name : names)
      attributes_.push_back({.name = name, .type = type, .optional = true});
    return *this;
  }
  [[nodiscard]] schema::BlockPtr block() const { return schema::make_block(attributes_); }

 private:
  std::vector<schema::Attribute> attributes_;
};

/// An unknown argument may turn out to be either, so it is neither too many nor too few.
bool has_exactly_one(const Value& config, Names names) {
  const auto count = [&](auto matches) {
    return std::ranges::count_if(names,
                                 [&](const char* name) { return matches(config.get(name)); });
  };
  return count([](const Value& value) { return value.is_present(); }) <= 1 &&
         count([](const Value& value) { return !value.is_null(); }) >= 1;
}

/// Empty if the configuration may be right.
std::string_view conflict_in(std::string_view type, const Value& config) {
  if (type == "remote-exec" && !has_exactly_one(config, {"inline", "script", "scripts"})) {
    return R"(Exactly one of "inline", "script" and "scripts" must be set.)";
  }
  if (type == "file" && !has_exactly_one(config, {"source", "content"})) {
    return R"(Exactly one of "source" and "content" must be set.)";
  }
  return {};
}

}  // namespace

schema::BlockPtr find_schema(std::string_view type) {
  if (type == "local-exec") {
    static const schema::BlockPtr block = Arguments()
                                              .required("command")
                                              .optional(Type::list(Type::string()), {"interpreter"})
                                              .optional(Type::string(), {"working_dir"})
                                              .optional(Type::map(Type::string()), {"environment"})
                                              .optional(Type::boolean(), {"quiet"})
                                              .block();
    return block;
  }
  if (type == "remote-exec") {
    static const schema::BlockPtr block =
        Arguments()
            .optional(Type::list(Type::string()), {"inline", "scripts"})
            .optional(Type::string(), {"script"})
            .block();
    return block;
  }
  if (type == "file") {
    static const schema::BlockPtr block =
        Arguments().required("destination").optional(Type::string(), {"source", "content"}).block();
    return block;
  }
  return nullptr;
}

schema::BlockPtr connection_schema() {
  static const schema::BlockPtr block =
      Arguments()
          .required("host")
          .optional(Type::string(),
                    {"type", "user", "password", "timeout", "script_path", "target_platform",
                     "private_key", "certificate", "host_key", "agent_identity", "cacert"})
          .optional(Type::string(),
                    {"proxy_scheme", "proxy_host", "proxy_user_name", "proxy_user_password"})
          .optional(Type::string(),
                    {"bastion_host", "bastion_host_key", "bastion_user", "bastion_password",
                     "bastion_private_key", "bastion_certificate"})
          .optional(Type::number(), {"port", "proxy_port", "bastion_port"})
          .optional(Type::boolean(), {"agent", "https", "insecure", "use_ntlm"})
          .block();
  return block;
}

void validate(std::string_view type, const Value& config, const Range& range,
              Diagnostics& diagnostics) {
  const std::string_view conflict = conflict_in(type, config);
  if (conflict.empty()) return;
  diagnostics
      .error("invalid-provisioner"_code, fmt::format("Invalid {} provisioner configuration", type))
      .at(range)
      .because(std::string(conflict));
}

void require_known(const Value& arguments, std::string_view block) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments.at(index).is_wholly_known()) continue;
    throw std::runtime_error(
        fmt::format("The {}'s {} refers to an object that does not exist yet. Move the provisioner "
                    "to a terraform_data resource, which then waits for that object.",
                    block, quote(arguments.key(index))));
  }
}

std::optional<Failure> run(const Request& request) {
  const std::string_view conflict = conflict_in(request.type, request.config);
  if (!conflict.empty()) return Failure{std::string(conflict)};
  try {
    require_known(request.config, "provisioner");
    if (request.type == "local-exec") {
      run_local_exec(request);
    } else if (request.type == "remote-exec") {
      run_remote_exec(request);
    } else if (request.type == "file") {
      run_file(request);
    } else {
      return Failure{fmt::format("There is no provisioner named {}.", quote(request.type))};
    }
  } catch (const std::runtime_error& error) {
    return Failure{error.what()};
  }
  return std::nullopt;
}

}  // namespace loam::provisioner
