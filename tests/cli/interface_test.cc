#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/os/program.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/help.h"

// fixtures/interface.txt holds every command and flag that has been released. Scripts depend on
// them, so a release may add to it, but neither remove nor retype. tools/refresh-generated adds.
namespace loam::cli {
namespace {

/// By "plan" or "plan -out": the least and most operands of a command, or the kind of a flag.
using Interface = std::map<std::string, std::string>;

void add_flags(Interface& interface, std::string_view command, const Flags& flags) {
  constexpr std::array kinds{"boolean", "text", "count", "limit", "duration"};
  for (const Flag& flag : flags) {
    interface.emplace(fmt::format("{} -{}", command, flag.name),
                      fmt::format("{}{}", kinds.at(static_cast<std::size_t>(flag.kind)),
                                  flag.anywhere ? " anywhere" : ""));
  }
}

Interface offered_interface() {
  Interface interface;
  add_flags(interface, "(before the command)", global_flags());
  add_flags(interface, "(every command)", view_flags());
  for (const CommandEntry& entry : command_table()) {
    const Command command = entry.declare();
    const bool is_open = command.max_operands == Command::any_number;
    interface.emplace(entry.name,
                      fmt::format("operands {} {}", command.min_operands,
                                  is_open ? "any" : fmt::format("{}", command.max_operands)));
    add_flags(interface, entry.name, command.flags);
  }
  return interface;
}

Interface parse_interface(std::string_view text) {
  Interface interface;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string_view::npos)
      interface.emplace(line.substr(0, colon), line.substr(colon + 2));
  }
  return interface;
}

/// Whether all that `released` accepted is accepted still.
bool still_accepts(const std::string& offered, const std::string& released) {
  const auto now = split(offered, ' ');
  const auto then = split(released, ' ');
  if (now[0] != then[0]) return false;
  if (now[0] != "operands") return now.size() >= then.size();
  const auto number = [](std::string_view text) {
    return text == "any" ? Command::any_number : std::stoul(std::string(text));
  };
  return number(now[1]) <= number(then[1]) && number(now[2]) >= number(then[2]);
}

std::vector<std::string> broken_promises(const Interface& released, const Interface& offered) {
  std::vector<std::string> broken;
  for (const auto& [name, shape] : released) {
    const auto found = offered.find(name);
    if (found == offered.end() || !still_accepts(found->second, shape)) broken.push_back(name);
  }
  return broken;
}

TEST(Interface, KeepsAllThatWasReleased) {
  const std::string path = CLI_FIXTURES "/interface.txt";
  const Interface released = parse_interface(read_file(path));
  const Interface offered = offered_interface();
  ASSERT_EQ(broken_promises(released, offered), std::vector<std::string>{});
  if (os::process_environment().get("LOAM_REFRESH_SNAPSHOT").empty()) {
    EXPECT_TRUE(released.contains("plan -out"));
    return;
  }
  std::string text;
  for (const auto& [name, shape] : offered) text += fmt::format("{}: {}\n", name, shape);
  replace_file(path, text);
}

TEST(Interface, MayOnlyGrow) {
  const Interface released = parse_interface("a: operands 1 2\na -x: text anywhere\na -y: count\n");
  const auto broken_by = [&](std::string_view offered) {
    return join(broken_promises(released, parse_interface(offered)), ", ");
  };
  EXPECT_EQ(broken_by("a: operands 0 any\na -x: text anywhere\na -y: count anywhere\nb: x"), "");
  EXPECT_EQ(broken_by("a: operands 2 2\na -x: text\na -y: boolean"), "a, a -x, a -y");
  EXPECT_EQ(broken_by("a: operands 1 1\na -y: count"), "a, a -x");
}

}  // namespace
}  // namespace loam::cli
