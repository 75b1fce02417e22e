#include "jobs/several_machines.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "platform/environment.hpp"
#include "platform/file.hpp"

namespace gpudibs::jobs {
namespace {

constexpr std::string_view between_words = " \t\r\n=\"';\\";

/// The text of the shell script that `word` names; empty if it names none.
std::string shell_script(const std::string& word) {
  const std::optional<platform::FileInfo> file = platform::file_info(word);
  if (!file || file->type != std::filesystem::file_type::regular || file->size > 128_KiB) return "";
  const std::string content = platform::read_file(word).value_or("");
  const bool names_a_shell =
      content.starts_with("#!") && text::contains(content.substr(0, content.find('\n')), "sh");
  return word.ends_with(".sh") || names_a_shell ? content : "";
}

bool may_span_machines(const platform::Command& command) {
  std::string source = text::join(command, " ");
  const std::string line = source;
  for (const std::string_view word : text::words(line, between_words))
    source += ' ' + shell_script(std::string(word));
  source += " PET_NNODES=" + platform::get_nonempty_env("PET_NNODES").value_or("1");
  const std::vector<std::string_view> words = text::words(source, between_words);
  return std::ranges::adjacent_find(words, [](std::string_view name, std::string_view value) {
           return (name == "--nnodes" || name == "PET_NNODES") && value != "1" && value != "1:1";
         }) != words.end();
}

}  // namespace

void keep_default_port_if_spread(Environment& variables, const platform::Command& command) {
  std::erase_if(variables, [&](const auto& variable) {
    return variable.first == "PET_MASTER_PORT" && may_span_machines(command);
  });
}

}  // namespace gpudibs::jobs
