#include "json/read_result.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs::json {
namespace {

using Tree = nlohmann::json;

constexpr std::size_t deepest_result = 16;
constexpr std::size_t longest_value = 64_KiB;

std::string with_special_numbers_quoted(std::string_view rest) {
  std::string content;
  bool in_string = false;
  while (!rest.empty()) {
    std::size_t length = in_string && rest.front() == '\\' ? 2 : 1;
    if (rest.front() == '"') in_string = !in_string;
    std::string piece(rest.substr(0, length));
    for (const std::string_view special : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || !rest.starts_with(special)) continue;
      piece = text::format("\"{}\"", special);
      length = special.size();
    }
    content += piece;
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return content;
}

/// Takes in values as the parser meets them. A tree would take many times the file's size.
class Flattener final : public Tree::json_sax_t {
 public:
  bool null() override { return add("null", true); }
  bool boolean(bool value) override { return add(value ? "true" : "false", true); }
  bool number_integer(std::int64_t value) override { return add(std::to_string(value), true); }
  bool number_unsigned(std::uint64_t value) override { return add(std::to_string(value), true); }
  bool number_float(double value, const std::string& /*text*/) override {
    return add(Tree(value).dump(), true);
  }
  bool string(std::string& value) override {
    return in_list() ? add(Tree(value).dump(), true) : add(value, false);
  }
  bool binary(Tree::binary_t& /*value*/) override { return false; }

  bool key(std::string& name) override {
    if (in_list()) return add(Tree(name).dump() + ':', true);
    names_.back() = text::shorten(text::printable(name), 200);
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    if (in_list()) return open('{');
    names_.emplace_back();
    return check_depth();
  }

  bool end_object() override {
    if (in_list()) return close('}');
    names_.pop_back();
    return true;
  }

  bool start_array(std::size_t /*size*/) override { return open('['); }
  bool end_array() override { return close(']'); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Tree::exception& /*error*/) override {
    return false;
  }

  JobValues take() {
    const std::size_t room = std::min(lists_.size(), most_result_names - kept_.values.size());
    kept_.values.insert(kept_.values.end(), lists_.begin(), lists_.begin() + static_cast<long>(room));
    kept_.left_out += lists_.size() - room;
    return std::move(kept_);
  }

 private:
  [[nodiscard]] bool in_list() const { return list_depth_ > 0; }

  [[nodiscard]] bool check_depth() const {
    if (names_.size() + list_depth_ > deepest_result) throw InputError("it is nested too deeply");
    return true;
  }

  bool add(const std::string& text, bool is_json) {
    if (!in_list()) return keep(kept_.values, text, is_json);
    if (list_.size() > longest_value) return true;
    if (!list_.empty() && !text::contains("[{:", {&list_.back(), 1})) list_ += ',';
    list_ += text;
    return true;
  }

  bool open(char bracket) {
    ++list_depth_;
    return check_depth() && add({bracket}, true);
  }

  bool close(char bracket) {
    if (list_.size() <= longest_value) list_ += bracket;
    return --list_depth_ > 0 || keep(lists_, std::exchange(list_, ""), true);
  }

  /// Of two values with one name, the later counts, as it does in Python.
  bool keep(std::vector<ResultValue>& values, const std::string& text, bool is_json) {
    if (names_.empty()) return false;
    if (values.size() == most_result_names || text.size() > longest_value) {
      ++kept_.left_out;
      return true;
    }
    const std::string name = text::join(names_, ".");
    const auto [known, is_new] = positions_.try_emplace({&values == &lists_, name}, values.size());
    if (is_new) values.emplace_back();
    values[known->second] = {name, text, is_json};
    return true;
  }

  std::vector<std::string> names_;  // the path to the present value
  std::size_t list_depth_ = 0;
  std::string list_;  // the text so far of the outermost list
  std::vector<ResultValue> lists_;
  JobValues kept_;
  std::map<std::pair<bool, std::string>, std::size_t> positions_;  // by whether it is a list, and its name
};

}  // namespace

JobValues read_result(std::string_view content) {
  Flattener flattener;
  if (!Tree::sax_parse(with_special_numbers_quoted(content), &flattener, Tree::input_format_t::json, true,
                       true))
    throw InputError("it is not one JSON object");
  return flattener.take();
}

}  // namespace gpudibs::json
