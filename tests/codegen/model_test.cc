#include <gtest/gtest.h>

#include "codegen/language.h"
#include "codegen/model/names.h"
#include "codegen/model/text.h"
#include "codegen/model/units.h"

namespace loam::codegen {
namespace {

Unit unit_of(const std::string& type, const schema::BlockPtr& block = schema::make_block({})) {
  return resource_unit(address::Mode::managed, type, *block, "acme");
}

TEST(Names, MakeIdentifiersOfAnything) {
  EXPECT_EQ(pascal_case("ipv6_cidr-block"), "Ipv6CidrBlock");
  EXPECT_EQ(camel_case("_private"), "private");
  EXPECT_EQ(snake_case("3des"), "n3des");
  EXPECT_EQ(snake_case("名前"), "n");
}

TEST(Names, KeepApartWhatCollides) {
  const Names names(std::vector<std::string_view>{"a-b", "a_b", "class", "class_"},
                    {snake_case, words_of("class")});
  EXPECT_EQ(names["a_b"], "a_b");
  EXPECT_EQ(names["a-b"], "a_b_");
  EXPECT_EQ(names["class_"], "class_");
  EXPECT_EQ(names["class"], "class__");
}

TEST(Names, GiveEachTypeItsOwnFileInEachLanguage) {
  ProviderPackage provider{.name = "acme"};
  for (const char* type :
       {"acme", "acme_a_b", "acme_ab", "acme_data", "acme_import", "acme_provider", "other_a_b"}) {
    provider.units.push_back(unit_of(type));
  }
  provider.units.push_back(provider_unit("acme", *schema::make_block({})));
  const Package package{.providers = {provider}, .functions = functions_unit("", {})};
  std::vector<std::string> paths;
  for (const UnitFile& file : unit_files(package, {snake_case, {}}, words_of("import"), "")) {
    paths.push_back(file.path);
  }
  EXPECT_EQ(paths,
            (std::vector<std::string>{"fn", "acme/acme", "acme/a_b", "acme/ab", "acme/acme_data",
                                      "acme/acme_import", "acme/acme_provider", "acme/other_a_b",
                                      "acme/provider"}));
  const Files go = go::write(package);
  EXPECT_TRUE(go.contains("acme/acmeab/acmeab.go"));
  EXPECT_TRUE(go.contains("acme/acmeab_/acmeab_.go"));
  EXPECT_EQ(provider.units[1].provider, "");
  EXPECT_EQ(provider.units[6].provider, "acme");
}

TEST(Shapes, AreSharedSoThatARepeatedTreeStaysSmall) {
  schema::BlockPtr block = schema::make_block({{.name = "text", .type = Type::string()}});
  for (int level = 0; level < 8; ++level) {
    block = schema::make_block(
        {}, {{"and", schema::Nesting::list, block}, {"or", schema::Nesting::list, block}});
  }
  const Unit unit = unit_of("acme_rule", block);
  Words names;
  for (const Shape& shape : unit.shapes) names.insert(shape.name);
  EXPECT_EQ(unit.shapes.size(), 17U);
  EXPECT_EQ(names.size(), 17U);
  EXPECT_EQ(unit.shapes[unit.shapes[unit.arguments].fields.front().form.shape].name, "And");
}

TEST(Text, IsOnePrintableParagraph) {
  EXPECT_EQ(paragraph(" One\n\ttwo\x01\xEF\xBB\xBF três "), "One two três");
  EXPECT_EQ(comment_lines(std::string(100, 'a') + " b", "# "),
            "# " + std::string(100, 'a') + "\n# b\n");
}

}  // namespace
}  // namespace loam::codegen
