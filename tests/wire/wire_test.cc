#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "wire/output_drain.h"
#include "wire/protocol.h"

namespace loam::wire {
namespace {

TEST(Handshake, GivesTheEndpoint) {
  const auto plain = parse_handshake("1|5|unix|/tmp/plugin1|grpc|\r");
  ASSERT_TRUE(plain);
  EXPECT_EQ(plain->protocol, 5);
  EXPECT_TRUE(plain->is_unix);
  EXPECT_EQ(plain->address, "/tmp/plugin1");
  EXPECT_EQ(parse_handshake("1|6|unix|/p|grpc|short")->certificate, "");

  const auto secure = parse_handshake("1|6|tcp|127.0.0.1:1|grpc|" + std::string(66, 'A') + "|true");
  ASSERT_TRUE(secure);
  EXPECT_FALSE(secure->is_unix);
  EXPECT_EQ(secure->certificate, "-----BEGIN CERTIFICATE-----\n" + std::string(64, 'A') +
                                     "\nAA==\n-----END CERTIFICATE-----\n");
}

TEST(Handshake, NamesWhatIsWrong) {
  for (const auto& [line, cause] : {std::pair{"", "instead of a plugin handshake"},
                                    {"2|5|unix|/p|grpc", "instead of a plugin handshake"},
                                    {"1|5|udp|/p|grpc", "instead of a plugin handshake"},
                                    {"1|4|unix|/p|grpc", "protocol 4"},
                                    {"1|5|unix|/p", "gRPC"},
                                    {"1|5|unix|/p|netrpc", "gRPC"}}) {
    EXPECT_NE(parse_handshake(line).error().message.find(cause), std::string::npos) << line;
  }
}

TEST(Methods, AreNamedByProtocol) {
  EXPECT_EQ(method_path(Method::schema, 5), "/tfplugin5.Provider/GetSchema");
  EXPECT_EQ(method_path(Method::stop, 6), "/tfplugin6.Provider/StopProvider");
  EXPECT_EQ(method_at("/tfplugin5.Provider/PlanResourceChange", 5), Method::plan);
  EXPECT_FALSE(method_at("/tfplugin5.Provider/PlanResourceChange", 6));
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }
  void write(std::string_view text) const { write_all(writing.get(), text, "a pipe"); }

  Descriptor reading;
  Descriptor writing;
};

class Draining : public testing::Test {
 protected:
  Pipe output;
  Pipe errors;
  OutputDrain drain{std::move(output.reading), std::move(errors.reading), nullptr};
};

TEST_F(Draining, FindsTheFirstLineAndNeverLetsAPipeFill) {
  errors.write(std::string(1 << 20, '\n'));
  output.write("fir");
  output.write("st\nsecond\n" + std::string(1 << 20, 'x'));
  EXPECT_EQ(drain.first_line(std::chrono::minutes(1)), "first");
}

TEST_F(Draining, StopsWaitingWhenTheOutputEnds) {
  output.writing = Descriptor();
  EXPECT_FALSE(drain.first_line(std::chrono::hours(1)));
}

TEST_F(Draining, KeepsTheLastLinesThatAreNotLogs) {
  for (int i = 0; i < 100; ++i) errors.write("early\n");
  errors.write("{\"@message\":\"secret\"}\n2024/01/01 00:00:00 [DEBUG] secret\nlast");
  drain.finish();
  EXPECT_TRUE(drain.last_words().ends_with("early\nlast"));
}

TEST_F(Draining, KeepsTheStartOfAPanic) {
  errors.write("before\npanic: oh\n");
  for (int i = 0; i < 1000; ++i) errors.write("frame\n");
  drain.finish();
  EXPECT_TRUE(drain.last_words().starts_with("panic: oh\nframe"));
  EXPECT_LT(drain.last_words().size(), 1000U);
}

}  // namespace
}  // namespace loam::wire
