// Data keys from AWS KMS.

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/strings.h"
#include "encryption/keys/types.h"
#include "functions/timestamp.h"
#include "net/aws/session.h"
#include "value/convert.h"

namespace loam::encryption {
namespace {

/// Reads `assume_role` or `assume_role_with_web_identity`.
class RoleObject {
 public:
  RoleObject(const Arguments& arguments, std::string_view name,
             std::initializer_list<std::string_view> members)
      : arguments_(arguments), name_(name), object_(arguments.value(name, Type::dynamic())) {
    if (is_given() && !object_.type().is_keyed()) arguments.refuse(name, "must be an object");
    for (std::size_t i = 0; object_.type().is_keyed() && i < object_.size(); ++i) {
      if (std::ranges::count(members, object_.key(i)) != 0) continue;
      arguments.refuse(name, "has the unknown member " + quote(object_.key(i)));
    }
  }

  [[nodiscard]] bool is_given() const { return !object_.is_null(); }

  [[nodiscard]] std::string text(std::string_view member) const {
    return std::string(get(member, Type::string()).as_string());
  }

  [[nodiscard]] net::aws::Role role() const {
    const Type list = Type::list(Type::string());
    net::aws::Role result{.arn = text("role_arn"),
                          .session_name = text("session_name"),
                          .duration = duration(),
                          .external_id = text("external_id"),
                          .policy = text("policy"),
                          .policy_arns = texts_of(get("policy_arns", list)),
                          .transitive_tag_keys = texts_of(get("transitive_tag_keys", list))};
    const Value tags = get("tags", Type::map(Type::string()));
    for (std::size_t i = 0; i < tags.size(); ++i) {
      result.tags.emplace_back(tags.key(i), tags.elements()[i].as_string());
    }
    return result;
  }

 private:
  [[nodiscard]] Value get(std::string_view member, Type type) const {
    const ValueResult converted = convert(object_.get(member), type);
    if (converted) return *converted;
    arguments_.refuse(name_, "has a \"" + std::string(member) + "\" of the wrong type");
    return {};
  }

  [[nodiscard]] std::chrono::seconds duration() const {
    const std::string given = text("duration");
    if (given.empty()) return {};
    const std::chrono::nanoseconds time(functions::parse_duration(given).value_or(0));
    if (time < std::chrono::minutes(15) || time > std::chrono::hours(12)) {
      arguments_.refuse(name_, R"(needs a "duration" from 15m to 12h)");
    }
    return std::chrono::duration_cast<std::chrono::seconds>(time);
  }

  const Arguments& arguments_;
  std::string_view name_;
  Value object_;
};

net::aws::Options aws_options(const Arguments& arguments) {
  const auto optional_text = [&](std::string_view name) -> std::optional<std::string> {
    const Value given = arguments.value(name, Type::string());
    if (given.is_null()) return {};
    return std::string(given.as_string());
  };
  net::aws::Options options{
      .http = {.environment = arguments.surroundings().environment},
      .directory = arguments.surroundings().directory,
      .region = arguments.text("region"),
      .sts_region = arguments.text("sts_region"),
      .use_fips_endpoint = arguments.flag("use_fips_endpoint"),
      .use_dualstack_endpoint = arguments.flag("use_dualstack_endpoint"),
      .access_key = arguments.text("access_key"),
      .secret_key = arguments.text("secret_key"),
      .token = arguments.text("token"),
      .profile = arguments.text("profile"),
      .shared_config_files = arguments.texts("shared_config_files"),
      .shared_credentials_files = arguments.texts("shared_credentials_files"),
      .skip_metadata_api_check = arguments.flag("skip_metadata_api_check"),
      .ec2_metadata_service_endpoint = arguments.text("ec2_metadata_service_endpoint"),
      .ec2_metadata_service_endpoint_mode = arguments.text("ec2_metadata_service_endpoint_mode"),
      .allowed_account_ids = arguments.texts("allowed_account_ids"),
      .forbidden_account_ids = arguments.texts("forbidden_account_ids"),
      .custom_ca_bundle = arguments.text("custom_ca_bundle"),
      .http_proxy = optional_text("http_proxy"),
      .https_proxy = optional_text("https_proxy"),
      .no_proxy = optional_text("no_proxy"),
      .insecure = arguments.flag("insecure").value_or(false)};
  if (const int retries = arguments.whole("max_retries", 0, 0, 1000); retries != 0) {
    options.max_retries = retries;
  }
  if (std::string sts = arguments.nested("endpoints", {{{"iam"}, {"sts"}}}).text("sts");
      !sts.empty()) {
    options.endpoints["sts"] = std::move(sts);
  }
  if (const RoleObject object(arguments, "assume_role",
                              {"duration", "policy", "policy_arns", "role_arn", "session_name",
                               "external_id", "tags", "transitive_tag_keys"});
      object.is_given()) {
    options.assume_role = object.role();
    if (options.assume_role->arn.empty()) arguments.refuse("assume_role", R"(needs a "role_arn")");
  }
  if (const RoleObject object(arguments, "assume_role_with_web_identity",
                              {"duration", "policy", "policy_arns", "role_arn", "session_name",
                               "web_identity_token", "web_identity_token_file"});
      object.is_given()) {
    options.assume_role_with_web_identity = {object.role(), object.text("web_identity_token"),
                                             object.text("web_identity_token_file")};
  }
  return options;
}

class AwsKms : public KeySource {
 public:
  explicit AwsKms(const Arguments& arguments)
      : id_(arguments.required_text("kms_key_id")),
        spec_(arguments.text("key_spec")),
        options_(aws_options(arguments)) {
    if (spec_ != "AES_128" && spec_ != "AES_256") {
      arguments.refuse("key_spec", "must be AES_128 or AES_256");
    }
  }

  NewKey make(std::string_view /*chained*/) override {
    const JsonDocument reply = call("GenerateDataKey", "KeySpec", spec_);
    return {bytes_in(reply.root(), "Plaintext", origin),
            object_of_bytes("ciphertext_blob", bytes_in(reply.root(), "CiphertextBlob", origin))};
  }

  std::string recover(const Json& metadata, std::string_view /*chained*/) override {
    const std::string blob = to_base64(bytes_in(metadata, "ciphertext_blob", stored_metadata));
    return bytes_in(call("Decrypt", "CiphertextBlob", blob).root(), "Plaintext", origin);
  }

 private:
  static constexpr std::string_view origin = "the reply of KMS";

  JsonDocument call(std::string_view action, std::string_view name, std::string_view value) {
    if (!session_) session_.emplace(options_);
    JsonWriter body;
    body.begin_object().key("KeyId").string(id_).key(name).string(value).end_object();
    return session_->service(net::aws::kms_service).call(action, body.take());
  }

  std::string id_;
  std::string spec_;
  net::aws::Options options_;
  std::optional<net::aws::Session> session_;
};

}  // namespace

KeyType aws_kms_keys() {
  hcl::BodyRules rules{{{"kms_key_id", true}, {"key_spec", true}}, {{"endpoints"}}};
  // The last three only tune calls that Loam does not make, or how it paces its retries.
  for (const std::string_view name : {"access_key",
                                      "allowed_account_ids",
                                      "assume_role",
                                      "assume_role_with_web_identity",
                                      "custom_ca_bundle",
                                      "ec2_metadata_service_endpoint",
                                      "ec2_metadata_service_endpoint_mode",
                                      "forbidden_account_ids",
                                      "http_proxy",
                                      "https_proxy",
                                      "insecure",
                                      "max_retries",
                                      "no_proxy",
                                      "profile",
                                      "region",
                                      "secret_key",
                                      "shared_config_files",
                                      "shared_credentials_files",
                                      "skip_metadata_api_check",
                                      "sts_region",
                                      "token",
                                      "use_dualstack_endpoint",
                                      "use_fips_endpoint",
                                      "skip_credentials_validation",
                                      "skip_requesting_account_id",
                                      "retry_mode"}) {
    rules.attributes.push_back({name});
  }
  return {std::move(rules), read_as<AwsKms>};
}

}  // namespace loam::encryption
