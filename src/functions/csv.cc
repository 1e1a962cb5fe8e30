#include "functions/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

class CsvReader {
 public:
  explicit CsvReader(std::string_view text) : text_(replace_all(text, "\r\n", "\n")), rest_(text_) {
    if (rest_.ends_with('\r')) rest_.remove_suffix(1);
  }

  /// Skips empty lines. Gives no fields at the end.
  std::vector<Value> next_record() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of('\n'), rest_.size()));
    std::vector<Value> fields;
    if (rest_.empty()) return fields;
    do {
      check_element_count(++field_count_);
      fields.push_back(consume(rest_, "\"") ? quoted_field() : plain_field());
    } while (consume(rest_, ","));
    if (!rest_.empty() && !rest_.starts_with('\n')) fail("a quote must enclose its whole field");
    return fields;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    const auto line = 1 + std::ranges::count(text_, '\n') - std::ranges::count(rest_, '\n');
    throw CallError(fmt::format("on line {} of the CSV text, {}", line, problem));
  }

 private:
  Value plain_field() {
    const std::string_view field = rest_.substr(0, rest_.find_first_of(",\n\""));
    rest_.remove_prefix(field.size());
    return string_value(field);
  }

  Value quoted_field() {
    std::string field;
    while (true) {
      const std::size_t quote = rest_.find('"');
      if (quote == std::string_view::npos) fail("a quote is never closed");
      field += rest_.substr(0, quote);
      rest_.remove_prefix(quote + 1);
      if (!consume(rest_, "\"")) return Value::string(std::move(field));
      field += '"';
    }
  }

  std::string text_;
  std::string_view rest_;
  std::size_t field_count_ = 0;
};

}  // namespace

Value decode_csv(std::string_view text) {
  CsvReader reader(text);
  const std::vector<Value> header = reader.next_record();
  if (header.empty()) reader.fail("a header line is needed");
  std::vector<std::pair<std::string_view, std::size_t>> columns(header.size());
  for (std::size_t i = 0; i < header.size(); ++i) columns[i] = {header[i].as_string(), i};
  std::sort(columns.begin(), columns.end());  // Into the order of attributes.
  std::vector<TypeAttribute> attributes;
  for (const auto& [name, index] : columns) {
    if (!attributes.empty() && attributes.back().name == name) {
      reader.fail(fmt::format("column {} repeats an earlier name", index + 1));
    }
    attributes.push_back({std::string(name), Type::string()});
  }
  const Type row_type = Type::object(std::move(attributes));

  std::vector<Value> rows;
  for (auto fields = reader.next_record(); !fields.empty(); fields = reader.next_record()) {
    if (fields.size() != header.size()) {
      reader.fail(fmt::format("there are {} fields instead of {}", fields.size(), header.size()));
    }
    std::vector<Value> row(fields.size());
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = std::move(fields[columns[i].second]);
    rows.push_back(Value::object(row_type, std::move(row)));
  }
  return Value::list(row_type, std::move(rows));
}

}  // namespace loam::functions
