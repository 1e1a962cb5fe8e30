#include "provider/schema_image.h"

#include <gtest/gtest.h>

#include "support/support.h"

namespace loam::provider {
namespace {

using Section = SchemaImage::Section;

SchemaImage sample_image() {
  return SchemaImage::build({{Section::data, "a", "data a"},
                             {Section::managed, "b", "managed b"},
                             {Section::settings, "", "settings"},
                             {Section::managed, "a", ""}});
}

TEST(SchemaImage, FindsPartsBySectionAndName) {
  const SchemaImage image = sample_image();
  EXPECT_EQ(image.find(Section::settings), "settings");
  EXPECT_EQ(image.find(Section::managed, "a"), "");
  EXPECT_EQ(image.find(Section::data, "a"), "data a");
  EXPECT_FALSE(image.find(Section::data, "b"));
  EXPECT_FALSE(image.find(Section::meta));
  EXPECT_EQ(image.parts(Section::managed).at(1).name, "b");
  EXPECT_TRUE(image.parts(Section::functions).empty());
}

TEST(SchemaImage, KeepsFormatOne) {
  const auto image = SchemaImage::load(FIXTURES "/schema-image-1");
  ASSERT_TRUE(image);
  EXPECT_EQ(image->bytes(), sample_image().bytes());
}

TEST(SchemaImage, NoticesAnyChangedByteAndAnyCut) {
  const test::TemporaryDirectory folder;
  const std::string sound(sample_image().bytes());
  EXPECT_FALSE(SchemaImage::load(folder.path("image")));
  for (std::size_t i = 0; i < sound.size(); ++i) {
    std::string changed = sound;
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, sound.substr(0, i)}) {
      folder.write("image", damaged);
      EXPECT_FALSE(SchemaImage::load(folder.path("image"))) << i;
    }
  }
}

}  // namespace
}  // namespace loam::provider
