#pragma once

#include <optional>
#include <string>
#include <string_view>

// The web interface: files that are built into the program, and that call the API from the browser.
namespace loam::server::web {

struct Asset {
  std::string_view content_type;
  std::string_view body;
};

/// For "/" and "/assets/NAME".
[[nodiscard]] std::optional<Asset> asset(std::string_view path);

/// HTML that needs no asset, as assets need a token. Its form posts `token` to `/session`.
[[nodiscard]] std::string sign_in_page();

/// The value of the header `Content-Security-Policy` for all of the above.
[[nodiscard]] const std::string& content_security_policy();

}  // namespace loam::server::web
