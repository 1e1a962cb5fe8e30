#include "net/netrc.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "base/file.h"
#include "base/strings.h"
#include "net/http.h"

namespace loam::net {
namespace {

struct NetrcLogin {
  std::string user;
  std::string password;
};

void skip_past(std::string_view& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + mark.size());
}

std::string take_netrc_word(std::string_view& text) {
  text = trim(text);
  if (!text.starts_with('"')) {
    std::string word(text.substr(0, text.find_first_of(" \t\r\n")));
    text.remove_prefix(word.size());
    return word;
  }
  std::string word;
  std::size_t i = 1;
  for (; i < text.size() && text[i] != '"'; ++i) {
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    word += text[i];
  }
  text.remove_prefix(std::min(i + 1, text.size()));
  return word;
}

/// By machine. The `default` login is dropped, since any module can name any host.
std::map<std::string, NetrcLogin> parse_netrc(std::string_view text) {
  std::map<std::string, NetrcLogin> logins;
  NetrcLogin ignored;
  NetrcLogin* current = &ignored;
  while (!text.empty()) {
    const std::string word = take_netrc_word(text);
    if (word == "machine") {
      const auto [entry, is_first] = logins.try_emplace(ascii_lower(take_netrc_word(text)));
      current = is_first ? &entry->second : &ignored;
    } else if (word == "default") {
      current = &ignored;
    } else if (word == "login" || word == "password") {
      (word == "login" ? current->user : current->password) = take_netrc_word(text);
    } else if (word == "account") {
      take_netrc_word(text);
    } else if (word == "macdef" || word.starts_with('#')) {
      skip_past(text, word == "macdef" ? "\n\n" : "\n");
    }
  }
  return logins;
}

}  // namespace

Fields login_headers(const Url& url, const Environment& environment) {
  if (!url.user.empty() || !url.password.empty()) {
    return {{"Authorization",
             basic_authorization(percent_decode(url.user), percent_decode(url.password))}};
  }
  std::string path = environment.get("NETRC");
  if (path.empty() && environment.has("HOME")) path = environment.get("HOME") + "/.netrc";
  if (file_kind(path) != FileKind::regular) return {};
  const auto logins = parse_netrc(read_file(path));
  for (const std::string& machine : {url.authority(), url.host}) {
    if (const auto found = logins.find(machine); found != logins.end()) {
      return {{"Authorization", basic_authorization(found->second.user, found->second.password)}};
    }
  }
  return {};
}

}  // namespace loam::net
