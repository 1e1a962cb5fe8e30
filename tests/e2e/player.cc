#include "e2e/player.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>
#include <map>
#include <stdexcept>

#include "base/strings.h"
#include "e2e/sandbox.h"

namespace loam::e2e {
namespace {

constexpr const char* provider_requirement = R"(terraform {
  required_providers {
    test = { source = "example.com/loam/test" }
  }
}
)";

std::string single_spaced(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c != ' ' && c != '\n' && c != '\t') {
      result += c;
    } else if (!result.ends_with(' ')) {
      result += ' ';
    }
  }
  return result;
}

bool mentions(std::string_view output, std::string_view text) {
  return single_spaced(output).find(single_spaced(text)) != std::string::npos;
}

/// As text for people shows a code, or as JSON does.
bool reports_code(const Outcome& outcome, std::string_view code) {
  const std::string all = outcome.out + outcome.err;
  return mentions(all, fmt::format("Code: {}\n", code)) ||
         mentions(all, fmt::format("\"{}\"", code));
}

int signal_named(const std::string& name) {
  const std::map<std::string, int> numbers{
      {"INT", SIGINT}, {"TERM", SIGTERM}, {"HUP", SIGHUP}, {"KILL", SIGKILL}};
  if (!numbers.contains(name)) throw std::invalid_argument("there is no such signal");
  return numbers.at(name);
}

bool is_expectation(const Line& line) {
  return line.verb == "status" || line.verb == "out" || line.verb == "err" || line.verb == "code" ||
         line.verb == "never";
}

/// Each function throws if its line does not hold.
class Player {
 public:
  explicit Player(Sandbox& sandbox) : sandbox_(sandbox) {}

  void act(const Line& line, bool has_status_line) {
    last_ = {};
    if (line.verb == "$") {
      last_ = sandbox_.run(line.text);
    } else if (line.verb == "&") {
      sandbox_.start_background(line.text);
    } else if (line.verb == "until") {
      sandbox_.repeat_until_success(line.text);
    } else if (line.verb == "signal") {
      sandbox_.signal_background(signal_named(line.text));
    } else if (line.verb == "wait") {
      last_ = sandbox_.wait_for_background();
    } else if (line.verb == "export") {
      const std::size_t equals = line.text.find('=');
      sandbox_.set_variable(line.text.substr(0, equals), line.text.substr(equals + 1));
    } else {
      throw std::invalid_argument("there is no such kind of line");
    }
    require(has_status_line || last_.status == 0);
  }

  void check(const Line& line) const {
    if (line.verb == "status") require(std::to_string(last_.status) == line.text);
    if (line.verb == "out") require(mentions(last_.out, line.text));
    if (line.verb == "err") require(mentions(last_.err, line.text));
    if (line.verb == "never") require(!mentions(last_.out + last_.err, line.text));
    if (line.verb == "code") {
      for (const std::string_view code : split(line.text, ' ')) require(reports_code(last_, code));
    }
  }

 private:
  void require(bool holds) const {
    if (holds) return;
    throw std::runtime_error(fmt::format("the exit status was {}\n--- stdout\n{}--- stderr\n{}",
                                         last_.status, last_.out, last_.err));
  }

  Sandbox& sandbox_;
  Outcome last_;
};

bool status_line_follows(const std::vector<Line>& lines, std::size_t index) {
  for (++index; index < lines.size() && is_expectation(lines[index]); ++index) {
    if (lines[index].verb == "status") return true;
  }
  return false;
}

}  // namespace

void play(const Case& script, const std::string& protocol) {
  ASSERT_FALSE(script.script.empty()) << script.path << " does nothing";
  Sandbox sandbox;
  for (const std::string& tool : script.tools) {
    if (!sandbox.add_tool(tool)) GTEST_SKIP() << tool << " is not installed";
  }
  if (!protocol.empty()) {
    sandbox.set_variable("TEST_PROVIDER_PROTOCOL", protocol);
    sandbox.write("providers.tf", provider_requirement);
  }
  for (const auto& [name, content] : script.files) sandbox.write(name, content);

  Player player(sandbox);
  for (std::size_t i = 0; i < script.script.size(); ++i) {
    const Line& line = script.script[i];
    try {
      if (is_expectation(line)) {
        player.check(line);
      } else {
        player.act(line, status_line_follows(script.script, i));
      }
    } catch (const std::exception& failure) {
      ADD_FAILURE_AT(script.path.c_str(), static_cast<int>(line.number))
          << line.verb << " " << line.text << "\n"
          << failure.what();
      return;
    }
  }
  EXPECT_EQ(join(sandbox.surviving_providers(), " "), "") << "providers outlived Loam";
}

}  // namespace loam::e2e
