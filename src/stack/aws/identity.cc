#include "stack/aws/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "net/aws/session.h"
#include "net/xml.h"

namespace loam::stack {
namespace {

net::aws::Options aws_options(Environment environment, const std::string& directory,
                              const Cancellation& cancellation) {
  net::aws::Options options{
      .http = {.environment = std::move(environment), .cancellation = &cancellation},
      .directory = directory};
  // Trees often name a region only for their providers. STS answers in any.
  if (net::aws::Config(options).region().empty()) options.region = "us-east-1";
  return options;
}

net::Request query_request(const std::string& url, std::string form) {
  return {.method = "POST",
          .url = url + "/",
          .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
          .body = std::move(form)};
}

/// IAM has one endpoint in each partition, which takes requests that are signed for one region.
struct IamHome {
  std::string_view region_prefix;
  std::string_view region;
  std::string_view host_start;
};
constexpr IamHome iam_homes[] = {{"cn-", "cn-north-1", "iam.cn-north-1."},
                                 {"us-gov-", "us-gov-west-1", "iam.us-gov."},
                                 {"", "us-east-1", "iam."}};

}  // namespace

Identity::Identity(const Options& options, const Role& role, const Cancellation& cancellation) {
  net::aws::Options settings = aws_options(options.environment, options.directory, cancellation);
  const net::aws::Role wanted{role.arn, role.session_name, std::chrono::seconds(role.seconds)};
  const std::string& token = role.web_identity_token;
  if (token.empty()) {
    settings.assume_role = wanted;
  } else if (file_kind(resolve_path(options.directory, token)) == FileKind::regular) {
    settings.assume_role_with_web_identity = {.role = wanted, .token_file = token};
  } else {
    settings.assume_role_with_web_identity = {.role = wanted, .token = token};
  }
  session_ = std::make_shared<net::aws::Session>(std::move(settings));
}

void Identity::export_to(Environment& environment) const {
  const net::aws::Credentials credentials = session_->credentials();
  environment.variables["AWS_ACCESS_KEY_ID"] = credentials.access_key;
  environment.variables["AWS_SECRET_ACCESS_KEY"] = credentials.secret_key;
  environment.variables["AWS_SESSION_TOKEN"] = credentials.token;
  environment.variables["AWS_SECURITY_TOKEN"] = credentials.token;
}

Caller ask_for_caller(Environment environment, const std::string& directory,
                      const Cancellation& cancellation) {
  const net::aws::Session session(aws_options(std::move(environment), directory, cancellation));
  const net::aws::Service sts = session.service(net::aws::sts_service);
  const net::Response reply =
      sts.send(query_request(sts.url(), "Action=GetCallerIdentity&Version=2011-06-15"));
  const net::Xml answer(reply.body);
  if (!reply.ok() || !answer.contains("//Account"))
    throw net::aws::refusal("find the AWS account", reply);
  return {answer.text("//Account"), answer.text("//Arn"), answer.text("//UserId")};
}

std::string ask_for_account_alias(Environment environment, const std::string& directory,
                                  const Cancellation& cancellation) {
  net::aws::Options options = aws_options(std::move(environment), directory, cancellation);
  const std::string region = net::aws::Config(options).region();
  const IamHome& home = *std::ranges::find_if(
      iam_homes, [&](const IamHome& each) { return region.starts_with(each.region_prefix); });
  options.region = home.region;
  const net::aws::Session session(std::move(options));
  const net::aws::Service iam = session.service({"iam", "iam", {}, {}});
  const std::string url = replace_all(iam.url(), fmt::format("https://iam.{}.", home.region),
                                      fmt::format("https://{}", home.host_start));
  const net::Response reply =
      iam.send(query_request(url, "Action=ListAccountAliases&Version=2010-05-08"));
  if (!reply.ok()) throw net::aws::refusal("find the alias of the AWS account", reply);
  return net::Xml(reply.body).text("//AccountAliases/member");
}

}  // namespace loam::stack
