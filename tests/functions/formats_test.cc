#include <gtest/gtest.h>

#include "functions/examples.h"

// The expected results are those of OpenTofu 1.11.5.
namespace loam::test {
namespace {

TEST(Encodings, Base64AndUrls) {
  expect_examples({
      {R"([base64encode("løam"), base64decode("bMO4\nYW0=")])", R"(["bMO4YW0=", "løam"])"},
      {R"(base64decode("bMO4YW0"))", bad_call},
      {R"(base64decode("gIA="))", bad_call},
      {R"([urlencode("k=ø & ~/"), urldecode("k%3d%C3%B8+%26")])",
       R"(["k%3D%C3%B8+%26+~%2F", "k=ø &"])"},
      {R"(urldecode("5%2"))", bad_call},
  });
}

TEST(Encodings, Charsets) {
  expect_examples({
      {R"([for name in ["UTF-16", "utf-16le", "L1", "IBM850"] : textencodebase64("ø", name)])",
       R"(["/v8A+A==", "+AA=", "+A==", "mw=="])"},
      {R"([textdecodebase64("//74AA==", "UTF-16"), textdecodebase64("APg=", "UTF-16")])",
       R"(["ø", "ø"])"},
      {R"(textencodebase64("ж", "latin1"))", bad_argument},
      {R"(textencodebase64("x", "morse"))", bad_argument},
      {R"(textdecodebase64("+A==", "UTF-8"))", bad_argument},
  });
}

TEST(Gzip, GivesOpenTofusBytes) {
  expect_examples({
      {R"(base64gzip("loam"))", R"("H4sIAAAAAAAA/8rJT8wFAAAA//8BAAD//7lc2lwEAAAA")"},
      {R"(base64gzip("to be or not to be, to be or not"))",
       R"("H4sIAAAAAAAA/yrJV0hKVcgvUsjLL1EAc3QUkMUAAAAA//8BAAD//3GHnzMgAAAA")"},
      {R"(md5(base64gzip(join("\n", formatlist("export VALUE_%d=on", range(300))))))",
       R"("ae89890b0bd78e108e2f164a5dcda44a")"},
      {R"(md5(base64gzip(join("", [for i in range(400) : textdecodebase64(base64sha512(i), "l1")]))))",
       R"("6a83a96381790c7df0284b8ba86bd3b7")"},
      {R"(md5(base64gzip(join(" ", [for p in setproduct(range(200), range(150)) : p[0] * p[1]]))))",
       R"("ba27cb62e264c8c1189c423d1abc5ff0")"},
  });
}

TEST(Gzip, Decompresses) {
  expect_examples({
      {R"(base64gunzip(base64gzip(format("%070000d", 7))) == format("%070000d", 7))", "true"},
      {R"(base64gunzip(substr(base64gzip("loam"), 0, 24)))", bad_call},
      {R"(base64gunzip("bG9hbQ=="))", bad_call},
  });
}

TEST(Json, GoesBothWays) {
  expect_examples({
      {R"(jsonencode({ z = [1.50, null], y = "<ø>", x = toset([6, 5]) }))",
       R"("{\"x\":[5,6],\"y\":\"\\u003cø\\u003e\",\"z\":[1.5,null]}")"},
      {"jsonencode([-1 / 0])", bad_call},
      {R"(jsondecode("{\"k\": [5e1, \"\\u00f8\", null], \"j\": {}}"))",
       R"({j={}, k=[50, "ø", null]})"},
      {R"(jsondecode("{\"k\": 5, \"k\": 6}"))", "{k=6}"},
      {R"(jsondecode("{\"k\": 5, \"k\": []}"))", bad_call},
      {R"(jsondecode("[5,]"))", bad_call},
      {R"(startswith(jsonencode([some_string]), "["))", "true"},
      {R"(jsondecode("\"id:${some_string}"))", "?string"},
      {R"(jsondecode("id:${some_string}"))", bad_argument},
  });
}

TEST(Csv, Decodes) {
  expect_examples({
      {R"(csvdecode("z,y\r\n1,\"two, \"\"2\"\"\"\r\n\r\n,\"p\r\nq\""))",
       R"(list[{y="two, \"2\"", z="1"}, {y="p\nq", z=""}])"},
      {R"(csvdecode("z"))", "list[]"},
      {R"(csvdecode("\n"))", bad_call},
      {R"(csvdecode("z,z"))", bad_call},
      {R"(csvdecode("z\n1,2"))", bad_call},
      {R"(csvdecode("z\n\"1\"2"))", bad_call},
      {R"(csvdecode("z\n\"1"))", bad_call},
  });
}

TEST(Yaml, ResolvesScalars) {
  expect_examples({
      {R"(yamldecode("[Off, y, ~, 017, 0o17, 0x17, 1_7, 1.50, '17', !!str 17, -.inf]"))",
       R"([false, true, null, 17, 15, 23, "1_7", 1.5, "17", "17", -Inf])"},
      {R"(yamldecode("[2031-7-4, 2031-07-04 8:05:00, 2031-02-31]"))",
       R"(["2031-07-04T00:00:00Z", "2031-07-04T08:05:00Z", "2031-02-31"])"},
      {R"(yamldecode("no: |\n  17\n2.0: >-\n  p\n  q"))", R"({2="p q", false="17\n"})"},
      {R"(yamldecode(".NaN"))", bad_call},
      {R"(yamldecode("!!float x"))", bad_call},
      {R"(yamldecode("!Sub x"))", bad_call},
      {R"(yamldecode("ø: \"p\\/q\""))", bad_call},
      {R"(yamldecode("ø: [\"p\\'q\", \"\\'\"]"))", R"({ø=["p'q", "'"]})"},
      {R"(yamldecode("[p?q]"))", bad_call},
      {R"(yamldecode("!!int -0x1_0"))", "-16"},
      {R"(yamldecode("ø: \"p\\\\/q\""))", R"({ø="p\\/q"})"},
  });
}

TEST(Yaml, FollowsAliases) {
  expect_examples({
      {R"(yamldecode("base: &b {k: 5, j: 6}\nmore: {k: 0, <<: *b, j: 7}"))",
       "{base={j=6, k=5}, more={j=7, k=5}}"},
      {R"(yamldecode("<<: [{k: 5}]"))", bad_call},
      {R"(yamldecode("&loop {k: *loop}"))", bad_call},
      {R"(yamldecode("[5]: x"))", bad_call},
      {R"(yamldecode("k: 5\n---\nk: 6"))", bad_call},
      {R"(yamldecode(" "))", bad_call},
  });
}

TEST(Yaml, Encodes) {
  expect_examples({
      {R"(yamlencode({ z = [5, { k = null }, []], y = "p\nq\n", x = "no" }))",
       R"("\"x\": \"no\"\n\"y\": |\n  p\n  q\n\"z\":\n- 5\n- \"k\": null\n- []\n")"},
      {R"([yamlencode(5), yamlencode(false), yamlencode("x"), yamlencode(["p\n\n"])])",
       R"(["5\n...\n", "false\n...\n", "\"x\"\n", "- |+\n  p\n\n"])"},
      {"yamlencode([some_string])", "?string"},
  });
}

TEST(Time, Formats) {
  expect_examples({
      {R"(formatdate("EEEE D MMMM YYYY, H:mm aa", "2031-07-04T15:04:05Z"))",
       R"("Friday 4 July 2031, 3:04 pm")"},
      {R"(formatdate("EEE DD-MM-YY MMM hh HH ss AA", "2031-07-04T00:04:05Z"))",
       R"("Fri 04-07-31 Jul 00 12 05 AM")"},
      {R"(formatdate("Z ZZZ ZZZZ ZZZZZ", "2031-07-04T00:04:05-03:30"))",
       R"("-03:30 -0330 -0330 -03:30")"},
      {R"(formatdate("'It''s' h'' ZZZ", "2031-07-04T09:04:05Z"))", R"("It's 9' UTC")"},
      {R"(formatdate("Q", "2031-07-04T09:04:05Z"))", bad_argument},
      {R"(formatdate("'Q", "2031-07-04T09:04:05Z"))", bad_argument},
      {R"(formatdate("D", "2031-06-31T09:04:05Z"))", bad_argument},
      {R"(formatdate("D", "2031-07-04T09:04:05"))", bad_argument},
  });
}

TEST(Time, AddsAndCompares) {
  expect_examples({
      {R"(timeadd("2031-12-31T23:00:00+09:00", "1h0.5m"))", R"("2032-01-01T00:00:30+09:00")"},
      {R"(timeadd("2032-03-01T00:00:00.25Z", "-300ms"))", R"("2032-02-29T23:59:59Z")"},
      {R"(timeadd("2031-07-04T00:00:00Z", "2w"))", bad_call},
      {R"(timeadd("2031-07-04T00:00:00Z", "9999999h"))", bad_call},
      {R"(timecmp("2031-07-04T02:00:00+02:00", "2031-07-04T00:00:00Z"))", "0"},
      {R"(timecmp("2031-07-04T00:00:00Z", "2031-07-04T00:00:00.5Z"))", "-1"},
      {R"(timecmp("2031-07-04T00:00:00Z", "tomorrow"))", bad_argument},
  });
}

TEST(Network, Hosts) {
  expect_examples({
      {R"([cidrhost("192.168.9.9/22", 260), cidrhost("192.168.008.0/22", -2)])",
       R"(["192.168.9.4", "192.168.11.254"])"},
      {R"([cidrhost("2001:DB8:0:0:5::/96", 10), cidrhost("::/0", -1)])",
       R"(["2001:db8::5:0:0:a", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"])"},
      {R"(cidrhost("192.168.8.0/30", 4))", bad_call},
      {R"(cidrhost("192.168.8.0", 4))", bad_call},
      {R"(cidrhost("1::2::3/64", 4))", bad_call},
      {R"(cidrnetmask("192.168.8.0/21"))", R"("255.255.248.0")"},
      {R"(cidrnetmask("2001:db8::/32"))", bad_call},
  });
}

TEST(Network, Subnets) {
  expect_examples({
      {R"([cidrsubnet("172.20.0.0/14", 6, 33), cidrsubnet("2001:db8::/32", 32, 65537)])",
       R"(["172.22.16.0/20", "2001:db8:1:1::/64"])"},
      {R"(cidrsubnet("172.20.0.0/14", 2, 4))", bad_call},
      {R"(cidrsubnet("172.20.0.0/14", 19, 0))", bad_call},
      {R"(cidrsubnets("172.20.0.0/14", 6, 2, 6))",
       R"(list["172.20.0.0/20", "172.21.0.0/16", "172.22.0.0/20"])"},
      {R"(cidrsubnets("172.20.0.0/14", 6, 1, 6))", bad_argument},
      {R"([for one in ["172.23.0.1", "172.24.0.1", "172.20.0.0/13"] : cidrcontains("172.20.0.0/14", one)])",
       "[true, false, false]"},
      {R"(cidrcontains("172.20.0.0/14", "::1"))", bad_call},
  });
}

TEST(Crypto, Digests) {
  expect_examples({
      {R"(md5("loam"))", R"("a71ba23260fab1a96543f7e39b995a96")"},
      {R"(sha1("loam"))", R"("728bf2f6aadb0582e683fed0b832e6fe409b4f11")"},
      {R"(sha256("loam"))",
       R"("7c91b7fa1a5d79ffec95fe1e4ec4bd20d1971c802865d59d449533d2b758ec55")"},
      {R"(substr(sha512("loam"), 0, 32))", R"("931217fa5b4e0ed3759f4e64b767e2a9")"},
      {R"(base64sha256("loam"))", R"("fJG3+hpdef/slf4eTsS9INGXHIAoZdWdRJUz0rdY7FU=")"},
      {R"(substr(base64sha512("loam"), 0, 32))", R"("kxIX+ltODtN1n05kt2fiqUXrDFPrsBmg")"},
      {R"(uuidv5("url", "loam"))", R"("2451d53f-ba1e-581b-9ce1-f97f100c53ac")"},
      {R"(uuidv5("{00112233-4455-6677-8899-AABBCCDDEEFF}", "loam"))",
       R"("571632b1-4c40-5ed7-aff7-84163eb74d5e")"},
      {R"(uuidv5("00112233", "loam"))", bad_call},
  });
}

}  // namespace
}  // namespace loam::test
