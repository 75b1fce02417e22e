#include "json/reader.hpp"

#include <algorithm>
#include <optional>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "model/saved_machine.hpp"

namespace gpudibs::json {
namespace {

/// The events of nlohmann's SAX parser, applied to a schema.
class Visitor {
 public:
  Visitor(Schema root, std::string_view text, std::string_view command)
      : next_(std::move(root)), text_(text), command_(command) {}

  bool null() { return scalar(nullptr); }
  bool boolean(bool value) { return scalar(value); }
  bool number_integer(Scalar::number_integer_t value) { return scalar(value); }
  bool number_unsigned(Scalar::number_unsigned_t value) { return scalar(value); }
  bool number_float(double value, const std::string& /*text*/) { return scalar(value); }
  bool string(std::string& value) { return scalar(std::move(value)); }
  static bool binary(Scalar::binary_t& /*value*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_array() { return close(); }
  bool end_object() { return close(); }

  bool key(const std::string& name) {
    Level& level = levels_.back();
    next_.reset();
    if (!level.schema) return true;
    const auto member = std::ranges::find(level.schema->members, text::lower(name), &Member::key);
    if (member == level.schema->members.end()) return true;
    level.key = member->key;
    next_ = member->schema;
    member->schema.required = false;  // so that `close` does not report the member as missing
    return true;
  }

  [[noreturn]] bool parse_error(std::size_t position, const std::string& /*token*/,
                                const Scalar::exception& error) const {
    if (position > text_.size() || !text_.ends_with('}')) throw cut_off("before the JSON ends", command_);
    const std::string_view message =
        error.what();  // "[json.exception.parse_error.101] parse error at line..."
    throw InputError("the JSON is damaged: " +
                     text::shorten(text::printable(message.substr(message.find(' ') + 1, 1024)), 300));
  }

 private:
  /// An object or list whose closing bracket the parser has not reached yet.
  struct Level {
    std::optional<Schema> schema;  // absent if this object or list is being skipped
    bool is_list;
    std::size_t elements = 0;
    std::string_view key{};
  };

  std::optional<Schema> take_schema() {
    if (levels_.empty() || !levels_.back().is_list) return std::exchange(next_, std::nullopt);
    Level& level = levels_.back();
    ++level.elements;
    return level.schema ? std::optional(level.schema->add_element()) : std::nullopt;
  }

  [[nodiscard]] std::string path() const {
    std::string path;
    for (const Level& level : levels_) {
      path += level.is_list ? text::format("[{}]", level.elements - 1)
                            : text::format("{}{}", path.empty() ? "" : ".", level.key);
    }
    return path;
  }

  [[nodiscard]] InputError wrong(const Schema& schema, std::string_view found) const {
    return InputError{text::format("{} must be {}, not {}", path(), schema.expected, found)};
  }

  bool scalar(const Scalar& value) {
    const std::optional<Schema> schema = take_schema();
    if (!schema || (value.is_null() && !schema->required)) return true;
    try {
      if (schema->store && !value.is_null() && schema->store(value)) return true;
    } catch (const InputError& error) {
      throw InputError(path() + ": " + error.cause(), error.remedy());
    }
    if (schema->ignorable) return true;
    throw wrong(*schema, text::quote(value.dump()));
  }

  bool open(bool is_list) {
    std::optional<Schema> schema = take_schema();
    if (schema && (is_list ? !schema->add_element : schema->members.empty())) {
      if (!schema->ignorable) throw wrong(*schema, is_list ? "array" : "object");
      schema.reset();
    }
    if (schema && schema->on_open) schema->on_open();
    levels_.push_back({std::move(schema), is_list});
    check_depth(static_cast<int>(levels_.size()));
    return true;
  }

  bool close() {
    Level& level = levels_.back();
    for (std::size_t i = 0; level.schema && i < level.schema->members.size(); ++i) {
      const Member& member = level.schema->members[i];
      level.key = member.key;
      if (member.schema.required) throw wrong(member.schema, "missing");
    }
    levels_.pop_back();
    return true;
  }

  std::vector<Level> levels_;
  std::optional<Schema> next_;
  std::string_view text_;
  std::string_view command_;
};

}  // namespace

void read(std::string_view text, Schema root, std::string_view command) {
  Visitor visitor(std::move(root), text, command);
  Scalar::sax_parse(text, &visitor, Scalar::input_format_t::json, true, true);
}

}  // namespace gpudibs::json
