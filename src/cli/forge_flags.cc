#include "cli/forge_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/file.h"
#include "base/strings.h"
#include "cli/server_flags.h"

namespace loam::cli {
namespace {

struct SecretSource {
  std::string_view flag;
  std::string_view variable;
};

struct ForgeFlags {
  std::optional<server::forge::Access> server::forge::Options::* access;
  std::string_view url_flag;
  std::string_view usual_url;
  SecretSource token;
  SecretSource webhook_secret;
};

constexpr std::array<ForgeFlags, 2> flags_by_forge{{
    {&server::forge::Options::github,
     "github-url",
     "https://github.com",
     {"github-token-file", "LOAM_GITHUB_TOKEN"},
     {"github-webhook-secret-file", "LOAM_GITHUB_WEBHOOK_SECRET"}},
    {&server::forge::Options::gitlab,
     "gitlab-url",
     "https://gitlab.com",
     {"gitlab-token-file", "LOAM_GITLAB_TOKEN"},
     {"gitlab-webhook-secret-file", "LOAM_GITLAB_WEBHOOK_SECRET"}},
}};

/// With no slash at its end.
std::string read_site_url(Invocation& invocation, std::string_view flag,
                          std::string_view otherwise) {
  std::string text = invocation.arguments.text(flag, otherwise);
  const auto url = net::Url::parse(text);
  if (!url || (url->scheme != "https" && url->scheme != "http") ||
      text.find_first_of("?#@ ()<>|") != std::string::npos) {
    refuse_server_flag(invocation, flag,
                       "It must be an http:// or https:// URL with no user, query or fragment.");
  }
  while (text.ends_with('/')) text.pop_back();
  return text;
}

bool is_given(const Invocation& invocation, const SecretSource& source) {
  return invocation.arguments.has(source.flag) ||
         !invocation.environment.get(source.variable).empty();
}

std::string read_forge_secret(Invocation& invocation, const SecretSource& source) {
  if (!is_given(invocation, source)) {
    refuse_server_flag(invocation, source.flag,
                       fmt::format("A forge needs both a token and a webhook secret. Give this "
                                   "option, or set {}.",
                                   source.variable));
    return {};
  }
  std::optional<std::string> text = invocation.environment.get(source.variable);
  if (invocation.arguments.has(source.flag)) {
    text = read_file_if_present(invocation.path(invocation.arguments.text(source.flag)));
  }
  const std::string_view secret = text ? trim(*text) : "";
  // The value stays out of the message: it may be the secret itself, given by mistake.
  if (secret.empty() || std::ranges::any_of(secret, [](unsigned char c) { return c < ' '; })) {
    refuse_server_flag(invocation, source.flag,
                       fmt::format("It must name a file that holds the secret on one line, or be "
                                   "left out for {} to hold it.",
                                   source.variable));
  }
  return std::string(secret);
}

}  // namespace

Flags forge_flags() {
  return {text_flag("public-url", "URL",
                    "Link comments and commit statuses to the web interface at this address."),
          text_flag("github-url", "URL", "Use this GitHub Enterprise instead of github.com."),
          text_flag("github-token-file", "FILE",
                    "Read the token for GitHub's API from here, instead of LOAM_GITHUB_TOKEN."),
          text_flag("github-webhook-secret-file", "FILE",
                    "Read the secret of GitHub's webhooks from here, instead of "
                    "LOAM_GITHUB_WEBHOOK_SECRET."),
          text_flag("gitlab-url", "URL", "Use this GitLab instead of gitlab.com."),
          text_flag("gitlab-token-file", "FILE",
                    "Read the token for GitLab's API from here, instead of LOAM_GITLAB_TOKEN."),
          text_flag("gitlab-webhook-secret-file", "FILE",
                    "Read the secret token of GitLab's webhooks from here, instead of "
                    "LOAM_GITLAB_WEBHOOK_SECRET.")};
}

std::optional<server::forge::Options> read_forge_options(Invocation& invocation) {
  server::forge::Options options;
  options.environment = invocation.environment;
  if (invocation.arguments.has("public-url")) {
    options.public_url = read_site_url(invocation, "public-url", {});
  }
  for (const ForgeFlags& forge : flags_by_forge) {
    if (invocation.arguments.has(forge.url_flag) || is_given(invocation, forge.token) ||
        is_given(invocation, forge.webhook_secret)) {
      options.*forge.access =
          server::forge::Access{read_site_url(invocation, forge.url_flag, forge.usual_url),
                                read_forge_secret(invocation, forge.token),
                                read_forge_secret(invocation, forge.webhook_secret)};
    }
  }
  if (invocation.failed()) return std::nullopt;
  return options;
}

void hide_forge_secrets(const Invocation& invocation, server::worker::Options& worker) {
  for (const ForgeFlags& forge : flags_by_forge) {
    for (const SecretSource& source : {forge.token, forge.webhook_secret}) {
      worker.environment.variables.erase(std::string(source.variable));
      if (!invocation.arguments.has(source.flag)) continue;
      worker.hidden_paths.push_back(invocation.path(invocation.arguments.text(source.flag)));
    }
  }
}

}  // namespace loam::cli
