#include "jobs/result_file.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "gpudibs/errors.hpp"
#include "json/read_result.hpp"
#include "platform/encoding.hpp"
#include "platform/file.hpp"

namespace gpudibs::jobs {

std::vector<ResultValue> read_result_file(const std::string& path, std::string& note) {
  const auto add_note = [&](const std::string& more) { note += note.empty() ? more : "; " + more; };
  try {
    std::string content = platform::read_file(path, largest_result).value_or("");
    if (content.size() > largest_result) throw InputError("it is larger than " + format_size(largest_result));
    if (content.empty()) return {};
    json::JobValues read = json::read_result(platform::decode_text(std::move(content)));
    if (read.left_out > 0)
      add_note(text::format("its result is too large for a table, which lacks {} of it",
                            text::count_of(read.left_out, "value")));
    return std::move(read.values);
  } catch (const InputError& error) {
    add_note(text::format("its result can't be read: {}", error.what()));
    return {};
  }
}

}  // namespace gpudibs::jobs
