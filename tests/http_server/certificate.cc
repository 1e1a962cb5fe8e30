#include "http_server/http_server.h"
#include "wire/identity.h"

namespace loam::test {
namespace {

const wire::Identity& self_signed() {
  static const wire::Identity made = wire::make_identity("DNS:localhost,IP:127.0.0.1");
  return made;
}

}  // namespace

const std::string& HttpServer::certificate() { return self_signed().certificate; }

const std::string& HttpServer::private_key() { return self_signed().key; }

}  // namespace loam::test
