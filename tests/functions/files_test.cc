#include <gtest/gtest.h>
#include <unistd.h>

#include "functions/examples.h"
#include "support/support.h"

namespace loam::test {
namespace {

class Files : public testing::Test {
 protected:
  Files() {
    directory.write("note.txt", "loam");
    directory.write("raw.bin", "\xff\xfe");
    directory.write("site/.env", "");
    directory.write("site/é.html", "");
    directory.write("site/css/a1.css", "");
    directory.write("site/css/old/b2.css", "");
    directory.write("home/key", "mine");
  }

  TemporaryDirectory directory;
  functions::Context context{directory.path(), directory.path("home")};
};

TEST(Paths, AreOnlyText) {
  expect_examples(
      {
          {R"([basename("/x/y.tf"), basename("x//"), basename("//"), basename("")])",
           R"(["y.tf", "x", "/", "."])"},
          {R"([dirname("/x/y.tf"), dirname("x/./y/"), dirname("/x"), dirname("x")])",
           R"(["/x", "x/y", "/", "."])"},
          {R"([abspath("../y"), abspath("/x/./y/")])", R"(["/srv/y", "/x/y"])"},
          {R"([pathexpand("~"), pathexpand("~/x"), pathexpand("x/~")])",
           R"(["/home/me", "/home/me/x", "x/~"])"},
          {R"(pathexpand("~you"))", bad_call},
      },
      {"/srv/app", "/home/me"});
  EXPECT_EQ(outcome(R"(pathexpand("~"))"), bad_call);
}

TEST_F(Files, AreRead) {
  expect_examples(
      {
          {R"([file("note.txt"), file("~/key"), filebase64("raw.bin")])",
           R"(["loam", "mine", "//4="])"},
          {R"(file(sensitive("note.txt")))", R"(*"loam")"},
          {R"(filesha256("note.txt") == sha256("loam"))", "true"},
          {R"(filebase64sha512("note.txt") == base64sha512("loam"))", "true"},
          {R"([fileexists("note.txt"), fileexists("gone")])", "[true, false]"},
          {R"(file("raw.bin"))", bad_call},
          {R"(file("gone"))", bad_argument},
          {R"(file("site"))", bad_argument},
          {R"(file("note.txt\u0000"))", bad_argument},
          {R"(file("/dev/zero"))", bad_argument},
          {R"(filemd5("gone"))", bad_call},
          {R"(fileexists("site"))", bad_call},
      },
      context);
  EXPECT_NE(complaint(R"(file("gone"))", context).find("\"gone\""), std::string::npos);
}

TEST_F(Files, AreFoundByPattern) {
  expect_examples(
      {
          {R"(fileset("site", "*"))", R"(set[".env", "é.html"])"},
          {R"(fileset("site", "?.html"))", R"(set["é.html"])"},
          {R"(fileset("site", "**/*.css"))", R"(set["css/a1.css", "css/old/b2.css"])"},
          {R"(fileset("site/css", "**"))", R"(set["a1.css", "old/b2.css"])"},
          {R"(fileset("site", "**/[!a][0-9].*"))", R"(set["css/old/b2.css"])"},
          {R"(fileset(".", "{*.{txt,bin},home/key}"))",
           R"(set["home/key", "note.txt", "raw.bin"])"},
          {R"(fileset("site", "../*.txt"))", R"(set["../note.txt"])"},
          {R"(fileset("gone", "*"))", "set[]"},
          {R"(fileset(".", "[a"))", bad_call},
          {R"(fileset(".", "{a,b"))", bad_call},
          {R"(fileset(".", replace(format("%40s", ""), " ", "{a,b}")))", bad_call},
      },
      context);
}

TEST_F(Files, AreFoundThroughLinksAndBelowOddNames) {
  directory.write("[odd]/data/one", "");
  ASSERT_EQ(symlink("data", directory.path("[odd]/link").c_str()), 0);
  EXPECT_EQ(outcome(R"(fileset(".", "**"))", {directory.path("[odd]")}),
            R"(set["data/one", "link/one"])");
}

TEST_F(Files, LinksInACircleEndTheSearch) {
  for (const char* name : {"site/left", "site/right"}) {
    ASSERT_EQ(symlink(".", directory.path(name).c_str()), 0);
  }
  EXPECT_EQ(outcome(R"(fileset("site", "**/*.js"))", context), bad_call);
}

TEST_F(Files, AreRenderedAsTemplates) {
  directory.write("hosts.tpl", "\ufeff%{ for h in hosts }${upper(h)};%{ endfor }");
  directory.write("cut.tpl", "fine\n${ 1 +");
  expect_examples(
      {
          {R"(templatefile("hosts.tpl", { hosts = ["x", "y"] }))", R"("X;Y;")"},
          {R"(templatefile("hosts.tpl", { hosts = [], idle = sensitive(5) }))", R"(*"")"},
          {R"(templatefile("hosts.tpl", { hosts = [some_string] }))", "?string"},
          {R"(templatefile("hosts.tpl", some_map))", "?any"},
          {R"(templatefile("hosts.tpl", {}))", bad_argument},
          {R"(templatefile("hosts.tpl", { hosts = [], "no name" = 5 }))", bad_argument},
          {R"(templatefile("hosts.tpl", { hosts = 5 }))", bad_call},
          {R"(templatefile("raw.bin", {}))", bad_call},
          {R"(templatestring("$${pair}", { pair = [sensitive(5), 6] }))", "[*5, 6]"},
          {R"(templatestring("$${secret}", {}))", bad_argument},
      },
      context);
  EXPECT_NE(complaint(R"(templatefile("cut.tpl", {}))", context).find("cut.tpl:2"),
            std::string::npos);
}

TEST_F(Files, RecursionInTemplatesIsBounded) {
  directory.write(
      "down.tpl",
      R"(%{ for m in n > 0 ? [n - 1] : [] }${templatefile("down.tpl", { n = m })}%{ endfor }.)");
  directory.write("twice.tpl",
                  R"(${templatefile("twice.tpl", {})}${templatefile("twice.tpl", {})})");
  expect_examples(
      {
          {R"(templatefile("twice.tpl", {}))", bad_call},
          {R"(length(templatefile("down.tpl", { n = 200 })))", "201"},
          {R"(templatefile("down.tpl", { n = 2000 }))", bad_call},
      },
      context);
}

}  // namespace
}  // namespace loam::test
