#include "server/http/listener.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "base/os/sockets.h"
#include "base/thread.h"
#include "server_support/running_server.h"
#include "support/failure.h"

namespace loam::server::http {
namespace {

/// A client that sends what it is told to, as slowly as it likes.
class RawClient {
 public:
  explicit RawClient(int port)
      : socket_(os::connect_to_host("127.0.0.1", port, std::chrono::minutes(1), Cancellation())) {}

  RawClient& send(std::string_view bytes) {
    os::send_bytes(socket_.get(), bytes);
    return *this;
  }
  /// Takes what has come, without waiting.
  bool is_closed() {
    std::array<char, 4096> buffer{};
    while (const auto piece = os::receive_now(socket_.get(), buffer)) {
      if (piece->empty()) return true;
      received_ += *piece;
    }
    return false;
  }
  std::string all_received() {
    test::wait_until("the end of the connection", [&] { return is_closed(); });
    return received_;
  }

 private:
  Descriptor socket_;
  std::string received_;
};

class Listening : public testing::Test {
 protected:
  void start(ListenerOptions options = {}) {
    os::BoundSocket socket = os::bind_socket("127.0.0.1:0");
    port = std::stoi(socket.authority.substr(socket.authority.find(':') + 1));
    listener.emplace(std::move(socket), std::move(options), [this](const Request& request) {
      ++heads;
      return Reception{5, [&request](const std::optional<std::string>& body) {
                         return Response{.body = fmt::format("{} {} {} {}", request.method,
                                                             request.path, request.parameter("q"),
                                                             body.value_or("(too large)")),
                                         .headers = {{"X-Echo", request.parameter("q")}}};
                       }};
    });
  }
  static std::string head(std::string_view line, std::string_view header) {
    return fmt::format("{} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n{}\r\n\r\n", line, header);
  }
  [[nodiscard]] std::string answer_to(const std::string& request) const {
    const std::string all = RawClient(port).send(request).all_received();
    return all.substr(all.find("\r\n\r\n") + 4);
  }

  int port = 0;
  std::atomic<int> heads = 0;
  std::optional<Listener> listener;
};

TEST_F(Listening, HoldsNoBodyOverItsLimit) {
  start();
  const std::string chunked = head("LOCK /a%2F?q=b+c", "Transfer-Encoding: chunked");
  EXPECT_EQ(answer_to(chunked + "2\r\n12\r\n3\r\n345\r\n0\r\n\r\n"), "LOCK /a%2F b c 12345");
  EXPECT_EQ(answer_to(chunked + "3\r\n123\r\n3\r\n456\r\n0\r\n\r\n"), "LOCK /a%2F b c (too large)");
  EXPECT_EQ(answer_to(head("PUT /", "Content-Length: 6") + "123456"), "PUT /  (too large)");
  // These are answered though no body ever comes.
  EXPECT_EQ(answer_to(head("PUT /", "Content-Length: 9000000000")), "PUT /  (too large)");
  EXPECT_EQ(answer_to(head("PUT /", "Content-Length: 6\r\nExpect: 100-continue")),
            "PUT /  (too large)");
}

TEST_F(Listening, SendsNoHeaderWithALineEnd) {
  start();
  const std::string all = RawClient(port).send(head("GET /?q=a%0D%0AB:+c", "A: b")).all_received();
  EXPECT_EQ(all.substr(0, all.find("\r\n\r\n")).find("B: c"), std::string::npos) << all;
}

TEST_F(Listening, CutsClientsThatTrickle) {
  start({.head_time = std::chrono::seconds(1), .body_time = std::chrono::seconds(1)});
  for (const std::string& opening :
       {std::string("GET /"), head("PUT /", "Content-Length: 1000000")}) {
    RawClient client(port);
    client.send(opening);
    test::wait_until("the cut", [&] { return client.send("a").is_closed(); });
    EXPECT_EQ(client.all_received(), "");
  }
}

TEST_F(Listening, LimitsTheConnectionsOfAnAddress) {
  start({.connections_per_address = 1});
  RawClient first(port);
  first.send(head("PUT /", "Content-Length: 1"));
  test::wait_until("the first request", [&] { return heads == 1; });
  EXPECT_EQ(RawClient(port).send(head("GET /", "A: b")).all_received(), "");
  EXPECT_TRUE(first.send("x").all_received().ends_with("PUT /  x"));
}

TEST_F(Listening, AShutdownLetsRequestsUnderWayEnd) {
  start({.shutdown_time = std::chrono::minutes(3)});
  RawClient idle(port);
  RawClient busy(port);
  busy.send(head("PUT /", "Content-Length: 2") + "a");
  test::wait_until("the request", [&] { return heads == 1; });
  const Thread stopping([&] { listener.reset(); });
  test::wait_until("new clients to be refused", [&] {
    return test::failure_of([&] { return RawClient(port); }) != "no failure";
  });
  EXPECT_TRUE(busy.send("b").all_received().ends_with("PUT /  ab"));
  EXPECT_EQ(idle.all_received(), "");
}

}  // namespace
}  // namespace loam::server::http
