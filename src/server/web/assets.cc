#include "server/web/assets.h"

#include <fmt/core.h>

#include "base/hash.h"

namespace loam::server::web {
namespace {

struct NamedAsset {
  std::string_view path;
  Asset asset;
};

constexpr std::string_view html = "text/html; charset=utf-8";
constexpr std::string_view css = "text/css; charset=utf-8";
constexpr std::string_view javascript = "text/javascript; charset=utf-8";
constexpr std::string_view svg = "image/svg+xml";

constexpr NamedAsset assets[] = {
#include "server/web_assets.inc"
};

constexpr std::string_view sign_in_body =
#include "server/sign_in_body.inc"
    ;
constexpr std::string_view sign_in_style =
#include "server/sign_in_style.inc"
    ;
constexpr std::string_view sign_in_script =
#include "server/sign_in_script.inc"
    ;

std::string policy_hash(std::string_view text) {
  return fmt::format("'sha256-{}'", to_base64(digest(Digest::sha256, text)));
}

}  // namespace

std::optional<Asset> asset(std::string_view path) {
  if (path == "/") path = "/assets/index.html";
  for (const NamedAsset& named : assets) {
    if (named.path == path) return named.asset;
  }
  return std::nullopt;
}

std::string sign_in_page() {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Loam</title>
<link rel="icon" href="data:,">
<style>{}</style>
</head>
<body>
{}<script type="module">{}</script>
</body>
</html>
)",
                     sign_in_style, sign_in_body, sign_in_script);
}

const std::string& content_security_policy() {
  static const std::string policy = fmt::format(
      "default-src 'none'; script-src 'self' {}; style-src 'self' {}; img-src 'self' data:; "
      "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
      "frame-ancestors 'none'; require-trusted-types-for 'script'",
      policy_hash(sign_in_script), policy_hash(sign_in_style));
  return policy;
}

}  // namespace loam::server::web
