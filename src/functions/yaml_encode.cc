#include <yaml.h>

#include "base/limits.h"
#include "base/unicode.h"
#include "functions/support.h"
#include "functions/yaml_codec.h"

namespace loam::functions {
namespace {

class YamlEncoder {
 public:
  YamlEncoder() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_output(&emitter_, collect, &out_);
  }
  YamlEncoder(const YamlEncoder&) = delete;
  YamlEncoder& operator=(const YamlEncoder&) = delete;
  ~YamlEncoder() { yaml_emitter_delete(&emitter_); }

  // The stream is left open: where libyaml then writes `...` differs from OpenTofu.
  std::string document(const Value& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    node(value);
    const bool is_plain =
        value.is_null() || value.is(TypeKind::number) || value.is(TypeKind::boolean);
    emit(yaml_document_end_event_initialize(&event_, is_plain ? 0 : 1));
    return std::move(out_);
  }

 private:
  static int collect(void* target, unsigned char* bytes, std::size_t size) {
    auto& out = *static_cast<std::string*>(target);
    out.append(reinterpret_cast<const char*>(bytes), size);
    return out.size() <= limits::generated_string_bytes ? 1 : 0;
  }

  /// Takes the result of the call that filled in the event.
  void emit(int initialized) {
    if (initialized != 0 && yaml_emitter_emit(&emitter_, &event_) != 0) return;
    check_string_size(out_.size());
    throw std::bad_alloc();
  }

  void scalar(std::string_view text, yaml_scalar_style_t style) {
    const auto* bytes = reinterpret_cast<const yaml_char_t*>(text.empty() ? "" : text.data());
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, bytes,
                                      static_cast<int>(text.size()), 1, 1, style));
  }

  void string(std::string_view text) {
    if (!is_valid_utf8(text)) throw CallError("a string is not valid UTF-8");
    const bool has_lines = text.find('\n') != std::string_view::npos;
    scalar(text, has_lines ? YAML_LITERAL_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
  }

  void node(const Value& value) {
    if (value.is_null()) {
      scalar("null", YAML_PLAIN_SCALAR_STYLE);
    } else if (value.is(TypeKind::string)) {
      string(value.as_string());
    } else if (value.type().is_primitive()) {
      scalar(converted(value, Type::string()).as_string(), YAML_PLAIN_SCALAR_STYLE);
    } else if (value.type().is_sequence()) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                YAML_BLOCK_SEQUENCE_STYLE));
      for (const Value& element : value.elements()) node(element);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1,
                                               YAML_BLOCK_MAPPING_STYLE));
      for (std::size_t i = 0; i < value.size(); ++i) {
        string(value.key(i));
        node(value.elements()[i]);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};  // The emitter takes over each one.
  std::string out_;
};

}  // namespace

std::string encode_yaml(const Value& value) { return YamlEncoder().document(value); }

}  // namespace loam::functions
