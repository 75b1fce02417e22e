#include "jobs/background/order.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/request_options.hpp"

// A message is pairs of a name and a value. Most names are the command's options, and a list repeats its
// name.
namespace gpudibs::jobs {
namespace {

void read_term(Terms& terms, const std::string& name, const std::string& value) {
  const Seconds time(text::to_decimal(value).value_or(0));
  if (name == "label") terms.label = value;
  if (name == "yield") terms.yield = true;
  if (name == "grace") terms.grace = time;
  if (name == "time-limit") terms.time_limit = time;
  if (name == "release-if-idle") terms.release_if_idle = time;
}

void read_pair(JobOrder& order, const std::string& name, const std::string& value) {
  if (find_request_option(name) != nullptr) set_option(order.request, name, value);
  read_term(order.job.terms, name, value);
  if (name == "id") order.id = value;
  if (name == "queue") order.queue_key = value;
  if (name == "command") order.job.command.push_back(value);
  if (name == "after") order.job.after.push_back(value);
  if (name == "first") order.job.first = true;
  if (name == "uuid") order.job.naming = Naming::uuids;
  if (name == "no-gpu") order.job.needs_gpu = false;
  if (name == "from") order.options.from = value;
  if (name == "python") order.options.python = value;
  if (name == "python-path") order.options.python_path.push_back(value);
}

}  // namespace

platform::Message to_message(const JobOrder& order) {
  platform::Message message = to_words(order.request);
  const auto add = [&](const char* name, const std::optional<std::string>& value) {
    if (value) message.insert(message.end(), {name, *value});
  };
  const auto add_flag = [&](const char* name, bool set) {
    if (set) add(name, "");
  };
  const auto add_time = [&](const char* name, std::optional<Seconds> time) {
    if (time) add(name, text::format("{:.9f}", time->count()));
  };
  const Submission& job = order.job;
  add("id", order.id);
  add("queue", order.queue_key);
  for (const std::string& word : job.command) add("command", word);
  for (const std::string& id : job.after) add("after", id);
  add_flag("first", job.first);
  add_flag("uuid", job.naming == Naming::uuids);
  add_flag("no-gpu", !job.needs_gpu);
  add("label", job.terms.label);
  add_flag("yield", job.terms.yield);
  add_time("grace", job.terms.grace);
  add_time("time-limit", job.terms.time_limit);
  add_time("release-if-idle", job.terms.release_if_idle);
  add("from", order.options.from);
  add("python", order.options.python);
  for (const std::string& folder : order.options.python_path) add("python-path", folder);
  return message;
}

JobOrder order_from(const platform::Message& message) {
  JobOrder order;
  for (std::size_t at = 0; at < message.size(); at += 2) read_pair(order, message[at], message.at(at + 1));
  return order;
}

}  // namespace gpudibs::jobs
