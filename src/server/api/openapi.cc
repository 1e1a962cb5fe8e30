#include "server/api/openapi.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "base/version.h"
#include "server/api/messages.h"
#include "server/api/replies.h"

namespace loam::server::api {
namespace {

const Shape& error_message() {
  static const Shape* const shape =
      message("ErrorResponse",
              {{"error",
                message("Error", {{"code", scalar(Shape::Kind::integer), "The HTTP status."},
                                  text_field("message", "The cause and the fix."),
                                  text_field("status", "The name of a google.rpc.Code.")}),
                "What went wrong."}});
  return *shape;
}

class OpenApiWriter {
 public:
  std::string document(const Routes& routes) {
    out_.begin_object().key("openapi").string("3.0.3");
    out_.key("info").begin_object().key("title").string("Loam").key("version").string(loam_version);
    out_.key("description").string("Deployments, in the shape of Infrastructure Manager's API.");
    out_.end_object().key("servers").raw(R"([{"url":"/"}])");
    paths(routes);
    out_.key("components").begin_object().key("securitySchemes").raw(R"({
      "token": {"type": "http", "scheme": "bearer"},
      "password": {"type": "http", "scheme": "basic", "description": "A token as the password."},
      "session": {"type": "apiKey", "in": "cookie", "name": "loam_session"}})");
    out_.key("schemas").begin_object();
    while (!unwritten_.empty()) {  // Writing one may add more.
      for (const Shape* shape : std::exchange(unwritten_, {})) object(*shape);
    }
    return out_.end_object().end_object().end_object().take();
  }

 private:
  void paths(const Routes& routes) {
    std::map<std::string_view, std::vector<const Route*>> by_path;
    for (const Route& route : routes) by_path[route.path].push_back(&route);
    out_.key("paths").begin_object();
    for (const auto& [path, same] : by_path) {
      out_.key(path).begin_object();
      for (const Route* route : same) operation(*route);
      out_.end_object();
    }
    out_.end_object();
  }

  void operation(const Route& route) {
    const std::string method = ascii_lower(route.method);
    out_.key(method.ends_with("lock") ? "x-" + method : method).begin_object();
    out_.key("operationId").string(route.id).key("summary").string(route.summary);
    if (route.proof != Proof::none && route.proof != Proof::signature) {
      out_.key("x-role").string(name_of(route.role));
    }
    out_.key("security")
        .raw(route.proof == Proof::token ? R"([{"token":[]},{"password":[]},{"session":[]}])"
                                         : "[]");
    parameters(route);
    if (has_body(route.takes)) {
      out_.key("requestBody").begin_object().key("description");
      out_.string(fmt::format("At most {} bytes.", route.body_limit));
      content(route.takes);
      out_.end_object();
    }
    out_.key("responses").begin_object();
    response(std::to_string(route.status), "Success.", route.gives);
    response("default", "A refusal.", {&error_message()});
    out_.end_object().end_object();
  }

  void parameters(const Route& route) {
    out_.key("parameters").begin_array();
    for (const std::string_view segment : split(route.path, '/')) {
      if (!segment.starts_with('{')) continue;
      out_.begin_object().key("name").string(segment.substr(1, segment.find('}') - 1));
      out_.key("in").string("path").key("required").boolean(true);
      out_.key("schema").raw(R"({"type":"string"})").end_object();
    }
    for (const Parameter& parameter : route.parameters) {
      out_.begin_object().key("name").string(parameter.name).key("in").string("query");
      out_.key("description").string(parameter.description);
      schema("schema", *scalar(parameter.kind));
      out_.end_object();
    }
    out_.end_array();
  }

  static bool has_body(const Content& body) {
    return body.shape != nullptr || !body.media_types.empty();
  }

  void response(std::string_view status, std::string_view description, const Content& body) {
    out_.key(status).begin_object().key("description").string(description);
    if (has_body(body)) content(body);
    out_.end_object();
  }

  void content(const Content& body) {
    out_.key("content").begin_object();
    if (body.shape != nullptr) {
      out_.key(json_type).begin_object();
      schema("schema", *body.shape);
      out_.end_object();
    }
    for (const std::string_view type : body.media_types) out_.key(type).raw("{}");
    out_.end_object();
  }

  void schema(std::string_view key, const Shape& shape) {
    out_.key(key).begin_object();
    schema_members(shape);
    out_.end_object();
  }

  void schema_members(const Shape& shape) {
    using enum Shape::Kind;
    switch (shape.kind) {
      case text: out_.key("type").string("string"); break;
      case integer: out_.key("type").string("integer").key("format").string("int64"); break;
      case boolean: out_.key("type").string("boolean"); break;
      case time: out_.key("type").string("string").key("format").string("date-time"); break;
      case duration: out_.key("type").string("string").key("pattern").string("^[0-9]+s$"); break;
      case json: break;
      case choice:
        out_.key("type").string("string").key("enum").begin_array();
        for (const std::string_view name : shape.choices) out_.string(name);
        out_.end_array();
        break;
      case optional: schema_members(*shape.element); break;
      case list:
        out_.key("type").string("array");
        schema("items", *shape.element);
        break;
      case map:
        out_.key("type").string("object");
        schema("additionalProperties", *shape.element);
        break;
      case Shape::Kind::object:
        out_.key("$ref").string(fmt::format("#/components/schemas/{}", shape.name));
        if (named_.insert(shape.name).second) unwritten_.push_back(&shape);
        break;
    }
  }

  void object(const Shape& shape) {
    out_.key(shape.name).begin_object().key("type").string("object");
    out_.key("properties").begin_object();
    for (const Shape::Field& field : shape.fields) {
      if (field.access != Shape::Field::Access::internal) property(field);
    }
    out_.end_object().end_object();
  }

  void property(const Shape::Field& field) {
    const Shape& shape =
        field.shape->kind == Shape::Kind::optional ? *field.shape->element : *field.shape;
    out_.key(field.name).begin_object().key("description").string(field.description);
    if (field.access == Shape::Field::Access::output) out_.key("readOnly").boolean(true);
    // What stands beside a `$ref` would be ignored.
    const bool is_reference = shape.kind == Shape::Kind::object;
    if (is_reference) out_.key("allOf").begin_array().begin_object();
    schema_members(shape);
    if (is_reference) out_.end_object().end_array();
    out_.end_object();
  }

  JsonWriter out_{JsonWriter::Style::indented};
  std::set<std::string_view> named_;
  std::vector<const Shape*> unwritten_;
};

}  // namespace

std::string openapi_document(const Routes& routes) { return OpenApiWriter().document(routes); }

}  // namespace loam::server::api
