#include "jobs/job_spec.hpp"

#include "base/strings.hpp"

// The journal's line, the number of variables, each one's name and value, and then the command.
namespace gpudibs::jobs {

platform::Message to_message(const JobSpec& job) {
  platform::Message message{to_line(job.entry), std::to_string(job.variables.size())};
  for (const auto& [name, value] : job.variables) message.insert(message.end(), {name, value});
  message.insert(message.end(), job.command.begin(), job.command.end());
  return message;
}

JobSpec job_from(const platform::Message& message) {
  std::string_view line = message.at(0);
  std::optional<JournalEntry> entry = parse_entry(text::take_until(line, '\n'));
  if (!entry) throw Error("a job arrived damaged");
  Environment variables(text::to_integer<std::size_t>(message.at(1)).value_or(0));
  std::size_t next = 2;
  for (auto& [name, value] : variables) {
    name = message.at(next++);
    value = message.at(next++);
  }
  return {
      {message.begin() + static_cast<long>(next), message.end()}, std::move(variables), std::move(*entry)};
}

}  // namespace gpudibs::jobs
