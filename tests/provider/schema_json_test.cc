#include "provider/schema_json.h"

#include "base/json.h"
#include "provider/rig.h"

namespace loam::provider {
namespace {

std::string compact(const Json& node) { return JsonWriter().copy(node).take(); }

TEST(SchemaJson, LeavesOutWhatIsEmpty) {
  EXPECT_EQ(schemas_json({}), R"({"format_version":"1.0"})");
}

TEST(SchemaJson, HasEachPartOfAProvider) {
  Rig rig;
  const auto schema = make_plugin_factory(rig.options)->schema(rig.address, rig.diagnostics);
  const auto document = JsonDocument::parse(schemas_json({{rig.address, schema}}));
  const Json& provider = document->root()["provider_schemas"]["example.com/loam/test"];
  const Json& file = provider["resource_schemas"]["test_file"];
  const Json& attributes = file["block"]["attributes"];

  EXPECT_EQ(file["version"].text(), "1");
  EXPECT_EQ(compact(attributes["path"]), R"({"type":"string","description":"Where the file *is*.",)"
                                         R"("description_kind":"markdown","required":true})");
  EXPECT_TRUE(attributes["token"]["write_only"].is_true());
  EXPECT_TRUE(attributes["retired"]["deprecated"].is_true());
  EXPECT_EQ(attributes["owner"].find("type"), nullptr);
  EXPECT_EQ(attributes["owner"]["nested_type"]["nesting_mode"].text(), "single");
  EXPECT_EQ(file["block"]["block_types"]["rule"]["max_items"].text(), "5");
  EXPECT_EQ(compact(file["block"]["block_types"]["member"]),
            R"({"nesting_mode":"set","block":{"attributes":{"name":{"type":"string",)"
            R"("description_kind":"plain","required":true}},"description_kind":"plain"}})");
  EXPECT_NE(provider["provider"]["block"]["attributes"].find("prefix"), nullptr);
  EXPECT_NE(provider["data_source_schemas"].find("test_file"), nullptr);
  EXPECT_NE(provider["ephemeral_resource_schemas"].find("test_lease"), nullptr);
  EXPECT_EQ(compact(provider["functions"]["shout"]),
            R"({"description":"Joins texts in upper case.","summary":"Shouts.",)"
            R"("return_type":"string","parameters":[{"name":"text","description":"",)"
            R"("type":"string"}],"variadic_parameter":{"name":"more","description":"",)"
            R"("type":"string"}})");
}

}  // namespace
}  // namespace loam::provider
