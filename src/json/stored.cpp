#include "json/stored.hpp"

#include "base/strings.hpp"
#include "json/codec.hpp"
#include "model/names.hpp"
#include "model/request.hpp"

namespace gpudibs {

constexpr int job_version = 2;
constexpr int list_version = 1;

template <>
inline constexpr Names<Naming, 2> names_of<Naming>{"naming", {"numbers", "uuids"}};

// json::Codec finds these overloads by argument-dependent lookup, which an anonymous namespace would defeat.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static void fields_of(ProcessId& value, const auto& field) {
  field("pid", value.pid);
  field("start_time", value.start_time);
  field("namespace", value.pid_namespace);
}

static void fields_of(Evidence& value, const auto& field) {
  field("out_of_gpu_memory", value.out_of_gpu_memory);
  field("neighbour", value.neighbour);
  field("out_of_host_memory", value.out_of_host_memory);
  field("gpu_fault", value.gpu_fault);
  field("signal", value.signal);
  field("exception", value.exception);
}

static void fields_of(Outcome& value, const auto& field) {
  field("ending", value.ending);
  field("detail", value.detail);
  field("started", value.started);
  field("ended", value.ended);
  field("gpus", value.gpus);
  field("peak_memory", value.peak);
  field("exit_status", value.status);
  field("evidence", value.evidence);
  field("notices", value.notices);
}

static void fields_of(SweepProgress& value, const auto& field) {
  field("total", value.total);
  field("done", value.done);
  field("running", value.running);
  field("failed", value.failed);
  field("time_left", value.time_left);
}

static void fields_of(Progress& value, const auto& field) {
  field("phase", value.phase);
  field("outcome", value.outcome);
  field("waits_for", value.waits_for);
  field("met", value.met);
  field("failures", value.failures);
  field("supervisor", value.supervisor);
  field("standby", value.standby);
  field("process", value.process);
  field("log_writer", value.log_writer);
  field("claim", value.claim);
  field("log_start", value.log_start);
  field("kill_at", value.kill_at);
  field("moved_to", value.moved_to);
  field("sweep", value.sweep);
}

static void fields_of(Code& value, const auto& field) {
  field("hash", value.hash);
  field("named", value.named);
  field("commit", value.commit);
}

static void fields_of(Place& value, const auto& field) {
  field("salt", value.salt);
  field("directory", value.directory);
  field("relative", value.relative);
  field("identity", value.identity);
  field("gpus", value.gpus);
}

static void fields_of(JournalEntry& value, const auto& field) {
  field("event", value.event);
  field("key", value.key);
  field("list", value.list);
  field("number", value.number);
  field("name", value.name);
  field("code", value.code);
  field("outcome", value.outcome);
  field("task", value.task);
  field("label", value.label);
  field("place", value.place);
}

static void fields_of(Terms& value, const auto& field) {
  field("yield", value.yield);
  field("grace", value.grace);
  field("time_limit", value.time_limit);
  field("release_if_idle", value.release_if_idle);
  field("label", value.label);
}

static void fields_of(Dependency& value, const auto& field) {
  field("id", value.id);
  field("any_end", value.any_end);
}

static void fields_of(SweepSpec& value, const auto& field) {
  field("folder", value.folder);
  field("list", value.list);
  field("salt", value.salt);
  field("foreground", value.foreground);
  field("jobs", value.jobs);
  field("on_slurm", value.on_slurm);
  field("sbatch_args", value.sbatch_args);
  field("auto_memory", value.auto_memory);
  field("again", value.again);
  field("sort", value.sort);
}

static void fields_of(JobSpec& value, const auto& field) {
  field("command", value.command);
  field("program", value.program);
  field("directory", value.directory);
  field("request", value.request);
  field("wants", value.wants);
  field("saved_machine", value.saved_machine);
  field("naming", value.naming);
  field("terms", value.terms);
  field("retries", value.retries);
  field("after", value.after);
  field("submitted", value.submitted);
  field("parent", value.parent);
  field("dir", value.dir);
  field("result", value.result);
  field("frozen", value.frozen);
  field("notify", value.notify);
  field("sweep", value.sweep);
  field("trial", value.trial);
}

static void fields_of(Options& value, const auto& field) {
  field("from", value.from);
  field("python_path", value.python_path);
  field("python", value.python);
}

static void fields_of(Order& value, const auto& field) {
  field("task", value.task);
  field("options", value.options);
  field("claim", value.claim);
  field("id", value.id);
  field("pid", value.pid);
  field("has_output", value.has_output);
  field("dir", value.dir);
  field("first", value.first);
  field("queue_key", value.queue_key);
  field("variables", value.variables);
  field("gpus", value.gpus);
}

static void fields_of(JobTable::Parameter& value, const auto& field) {
  field("name", value.axis.name);
  field("values", value.axis.values);
  field("stride", value.stride);
  field("varies", value.varies);
}

static void fields_of(JobTable& value, const auto& field) {
  field("size", value.size);
  field("parameters", value.parameters);
  field("pattern", value.pattern);
  field("growing", value.growing);
  field("source", value.source);
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace json {

/// A request is stored as a flat list of words: each option's name, followed by its value.
template <>
struct Codec<Request> {
  using Words = Codec<std::vector<std::string>>;

  static Json encode(const Request& request) { return Words::encode(to_words(request)); }

  static Request decode(const Json& json) {
    const std::vector<std::string> words = Words::decode(json);
    Request request;
    for (std::size_t at = 0; at + 1 < words.size(); at += 2) set_option(request, words[at], words[at + 1]);
    return request;
  }
};

namespace {

template <class Read>
auto read_stored(std::string_view line, const Read& read) {
  try {
    return read(Json::parse(line));
  } catch (const Json::exception&) {
    throw InputError("it is damaged");
  }
}

std::string with_version(const char* key, int version, const Json& fields) {
  Json json{{key, version}};
  json.update(fields);
  return dump(json, -1);
}

int version_in(const Json& json, const char* key, int newest) {
  const int version = json.at(key).get<int>();
  if (version > newest) throw InputError("it is of a newer gpudibs");
  return version;
}

/// Converts a job record of version 1, which had a `state` and a `note` in place of a phase and an outcome.
Progress progress_of_version_1(const Json& json) {
  Progress progress = Codec<Progress>::decode(json);
  Outcome& outcome = progress.outcome = Codec<Outcome>::decode(json);
  const JobState state = names_of<JobState>.parse(json.at("state").get<std::string>());
  const std::string note = json.at("note").is_null() ? "" : Codec<std::string>::decode(json.at("note"));
  if (!has_ended(state)) {
    progress.phase = state == JobState::running ? Phase::running : Phase::waiting;
    progress.waits_for = note;
    return progress;
  }
  progress.phase = Phase::ended;
  outcome.detail = note;
  outcome.ending = ending_for(state, outcome.status);
  return progress;
}

}  // namespace

template <class Value>
std::string to_line(const Value& value) {
  if constexpr (std::is_same_v<Value, Progress>)
    return with_version("gpudibs_job", job_version, Codec<Value>::encode(value));
  return dump(Codec<Value>::encode(value), -1);
}

template <class Value>
Value from_line(std::string_view line) {
  return read_stored(line, Codec<Value>::decode);
}

template std::string to_line(const Progress&);
template std::string to_line(const JobSpec&);
template std::string to_line(const JournalEntry&);
template std::string to_line(const Order&);
template JournalEntry from_line(std::string_view);
template Order from_line(std::string_view);

StoredJob read_job(std::string_view progress, std::string_view spec) {
  StoredJob stored;
  stored.progress = read_stored(progress, [](const Json& json) {
    return version_in(json, "gpudibs_job", job_version) == 1 ? progress_of_version_1(json)
                                                             : Codec<Progress>::decode(json);
  });
  stored.spec = from_line<JobSpec>(spec);
  if (stored.spec.sweep && !stored.progress.moved_to.empty())
    stored.spec.dir = stored.spec.sweep->folder = stored.progress.moved_to;
  return stored;
}

std::string write_list(const JobTable& table) {
  const JobTable head{.size = table.size,
                      .parameters = table.parameters,
                      .pattern = table.pattern,
                      .growing = table.growing,
                      .source = table.source};
  return with_version("gpudibs_list", list_version, Codec<JobTable>::encode(head)) + '\n' + table.lines;
}

JobTable read_list(std::string_view content) {
  JobTable table = read_stored(text::take_until(content, '\n'), [](const Json& json) {
    version_in(json, "gpudibs_list", list_version);
    return Codec<JobTable>::decode(json);
  });
  const std::size_t size = table.pattern.empty() ? std::exchange(table.size, 0) : table.size;
  while (table.pattern.empty() && !content.empty()) table.add_line(text::take_until(content, '\n'));
  const auto is_empty = [](const JobTable::Parameter& one) {
    return one.stride == 0 || one.axis.values.empty();
  };
  if (table.size != size || size > JobList::limit || std::ranges::any_of(table.parameters, is_empty))
    throw InputError("it is damaged");
  return table;
}

}  // namespace json
}  // namespace gpudibs
