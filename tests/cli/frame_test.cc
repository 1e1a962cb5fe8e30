#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <set>

#include "base/strings.h"
#include "base/thread.h"
#include "cli/command.h"
#include "cli/help.h"

namespace loam::cli {
namespace {

using Strings = std::vector<std::string>;

Arguments parse_words(const Strings& words, Diagnostics& diagnostics) {
  static const Flags flags =
      combine({{switch_flag("json", ""), text_flag("var", "", ""), count_flag("parallelism", "")},
               locking_flags(),
               view_flags()});
  return Arguments::parse(flags, words, diagnostics);
}

Arguments parse_words(const Strings& words) {
  Diagnostics diagnostics;
  Arguments arguments = parse_words(words, diagnostics);
  EXPECT_TRUE(diagnostics.empty()) << join(words, " ");
  return arguments;
}

TEST(Flags, TakeEverySpelling) {
  const Arguments arguments = parse_words(
      {"-var", "a=1", "--var=b=2", "--var", "-json", "-var=", "--parallelism", "3", "-lock=F"});
  EXPECT_EQ(arguments.all("var"), (Strings{"a=1", "b=2", "-json", ""}));
  EXPECT_EQ(arguments.count("parallelism", 10), 3);
  EXPECT_FALSE(arguments.on("lock", true));
  EXPECT_FALSE(arguments.has("json"));
}

TEST(Flags, TheLastOfARepeatCounts) {
  EXPECT_FALSE(parse_words({"-json", "-json=false"}).on("json"));
  EXPECT_EQ(parse_words({"-var=1", "-var=2"}).text("var"), "2");
}

TEST(Flags, ABooleanNeverTakesTheNextWord) {
  const Arguments arguments = parse_words({"-lock", "false"});
  EXPECT_TRUE(arguments.on("lock"));
  EXPECT_EQ(arguments.operands(), Strings{"false"});
}

TEST(Flags, OnlyViewFlagsFollowOperands) {
  const Arguments arguments = parse_words({"-", "-json", "-no-color"});
  EXPECT_EQ(arguments.operands(), (Strings{"-", "-json"}));
  EXPECT_TRUE(arguments.on("no-color"));
  EXPECT_EQ(parse_words({"--", "-no-color", "--"}).operands(), (Strings{"-no-color", "--"}));
}

TEST(Flags, Durations) {
  const std::pair<std::string, int> examples[] = {
      {"0", 0}, {"0s", 0}, {"250ms", 250}, {"1.5s", 1500}, {"1h1m1s", 3'661'000}, {"2000us", 2}};
  for (const auto& [text, milliseconds] : examples) {
    EXPECT_EQ(parse_words({"-lock-timeout", text}).duration("lock-timeout").count(), milliseconds);
  }
}

TEST(Flags, RefuseValuesOfTheWrongKind) {
  for (const char* word :
       {"-lock-timeout=5", "-lock-timeout=", "-lock-timeout=1d", "-lock-timeout=-1s",
        "-lock-timeout=infs", "-lock-timeout=nans", "-lock-timeout=99999999999h", "-json=yes",
        "-parallelism=1.5", "-parallelism=99999999999999999999"}) {
    Diagnostics diagnostics;
    parse_words({word}, diagnostics);
    ASSERT_EQ(diagnostics.size(), 1) << word;
    EXPECT_EQ(diagnostics.begin()->code, "invalid-flag-value");
  }
}

TEST(SplitWords, FollowsQuotesAndExpandsNothing) {
  EXPECT_EQ(split_words(R"( a  'b "c'"d \" e" f\ g '' $H '\')"),
            (Strings{"a", R"(b "cd " e)", "f g", "", "$H", "\\"}));
  EXPECT_EQ(split_words(" \t"), Strings{});
  EXPECT_EQ(split_words("'open"), std::nullopt);
  EXPECT_EQ(split_words("end\\"), std::nullopt);
}

TEST(CommandTable, EveryCommandIsFullyDeclared) {
  std::set<std::string_view> names;
  for (const CommandEntry& entry : command_table()) {
    SCOPED_TRACE(entry.name);
    const Command command = entry.declare();
    EXPECT_TRUE(names.insert(entry.name).second);
    EXPECT_NE(command.run, nullptr);
    EXPECT_LE(command.min_operands, command.max_operands);
    EXPECT_FALSE(command.description.empty());
    EXPECT_NE(command.example.find("loam "), std::string_view::npos);
    EXPECT_NE(command_help(entry.name, command).find(command.example), std::string::npos);
    std::set<std::string_view> flags;
    for (const Flag& flag : combine({command.flags, view_flags()})) {
      EXPECT_TRUE(flags.insert(flag.name).second) << flag.name;
    }
  }
}

struct TestPipe {
  TestPipe() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
  Descriptor reader;
  Descriptor writer;
};

TEST(Terminal, ReadsLinesOfAnyLengthAndEnding) {
  TestPipe input;
  const Cancellation cancellation;
  Terminal terminal({.input = input.reader.get()}, cancellation);
  const std::string long_line(100'000, 'x');
  const Thread typist([&] {
    write_all(input.writer.get(), "one\r\n\n" + long_line + "\nlast", "the pipe");
    input.writer = {};
  });
  EXPECT_EQ(terminal.read_line(), "one");
  EXPECT_EQ(terminal.read_line(), "");
  EXPECT_EQ(terminal.read_line(), long_line);
  EXPECT_EQ(terminal.read_secret_line(), "last");
  EXPECT_EQ(terminal.read_line(), std::nullopt);
}

TEST(Terminal, CancellingEndsAWaitAndDropsAHalfTypedAnswer) {
  const TestPipe input;
  Cancellation cancellation;
  Terminal terminal({.input = input.reader.get()}, cancellation);
  write_all(input.writer.get(), "yes", "the pipe");
  const Thread interrupter([&] { cancellation.request(); });
  EXPECT_EQ(terminal.read_line(), std::nullopt);
}

TEST(Terminal, WaitsForAFullNonBlockingPipe) {
  TestPipe output;
  ::fcntl(output.writer.get(), F_SETFL, O_NONBLOCK);
  const Cancellation cancellation;
  Terminal terminal({.output = output.writer.get()}, cancellation);
  const std::string text(1'000'000, 'x');
  const Thread printer([&] {
    terminal.out(text);
    output.writer = {};
  });
  EXPECT_EQ(read_all(output.reader.get(), "the pipe").size(), text.size());
  EXPECT_FALSE(terminal.output_failed());
}

}  // namespace
}  // namespace loam::cli
