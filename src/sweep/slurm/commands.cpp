#include "sweep/slurm/commands.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/syntax.hpp"
#include "model/request.hpp"
#include "platform/capture.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"

namespace gpudibs::slurm {
namespace {

constexpr Seconds command_allowance{120};

/// Wraps any command but sbatch to unset variables such as SQUEUE_PARTITION, which would hide our tasks.
std::vector<std::string> without_filters(std::string_view name, std::vector<std::string> command) {
  if (name == "sbatch") return command;
  std::vector<std::string> wrapped{"/usr/bin/env"};
  for (const std::string& variable : platform::variables_starting_with(text::upper(name) + '_'))
    wrapped.insert(wrapped.end(), {"-u", variable});
  wrapped.insert(wrapped.end(), command.begin(), command.end());
  return wrapped;
}

Answer call_on(std::string_view clusters, std::vector<std::string> command, const Options& options) {
  if (!clusters.empty()) command.insert(command.begin() + 1, text::format("--clusters={}", clusters));
  return call(std::move(command), options);
}

/// Splits a value of --clusters, for the Slurm commands that take only one cluster.
std::vector<std::string_view> each_cluster(std::string_view clusters) {
  return text::split(clusters == "all" ? "" : clusters, ',');
}

/// The option that selects this user's jobs. Without it, Slurm's controller sends every job that it has.
std::string only_ours() {
  return text::format("--user={}", platform::own_uid());
}

void refuse_inexpressible(const Request& request) {
  std::vector<std::string> names;
  if (request.count.least != request.count.most) names.emplace_back("a range in --count");
  for (const std::string_view name : given_options(request)) {
    if (!jobs::is_among(name, "count per-gpu name idle")) names.push_back(text::format("--{}", name));
  }
  if (request.per_gpu > 1 && request.count.most > 1) names.emplace_back("--per-gpu on several GPUs");
  if (request.per_gpu > 1 && request.idle) names.emplace_back("--per-gpu with --idle");
  if (names.empty()) return;
  throw InputError("Slurm can't express " + text::join(names, ", "),
                   "It takes -n, --per-gpu and --name; pass the rest as --sbatch-arg=--constraint=...");
}

struct NodeGres {
  std::set<std::string> types;
  int gpus = 0;
  int shards = 0;
};

/// The GPUs and shards of each kind of node, from sinfo's lines such as `gpu:a100:4(S:0,1),shard:16`.
std::vector<NodeGres> cluster_gres(const std::string& clusters, const Options& options) {
  const Answer answer = call_on(clusters, {"sinfo", "--noheader", "--format=%G"}, options);
  if (answer.kind != Answer::Kind::ok) throw Error("Slurm does not say what GPUs it has: " + answer.text);
  std::vector<NodeGres> nodes;
  for (const std::string_view line : text::words(answer.text)) {
    NodeGres& node = nodes.emplace_back();
    for (std::string_view item : text::words(line, ",")) {
      const std::vector<std::string_view> parts = text::split(text::take_until(item, '('), ':');
      const int count = text::to_integer(parts.back()).value_or(0);
      if (parts.front() == "gpu" && parts.size() == 3) node.types.emplace(parts[1]);
      if (parts.front() == "gpu") node.gpus += count;
      if (parts.front() == "shard") node.shards += count;
    }
  }
  return nodes;
}

std::string type_named(const std::string& name, const std::vector<NodeGres>& nodes) {
  std::set<std::string> matches;
  for (const NodeGres& node : nodes) {
    for (const std::string& type : node.types) {
      if (text::lower(type) == text::lower(name)) return type;
      if (text::contains(text::lower(type), text::lower(name))) matches.insert(type);
    }
  }
  if (matches.size() == 1) return *matches.begin();
  throw InputError(text::format("--name {} matches {} of the cluster's GPU types, and Slurm needs one",
                                text::quote(name), matches.size()),
                   "`sinfo -o %G` lists them");
}

int shards_for(int per_gpu, const std::vector<NodeGres>& nodes) {
  std::set<int> sizes;
  for (const NodeGres& node : nodes) {
    if (node.gpus > 0 && node.shards > 0) sizes.insert(node.shards / node.gpus);
  }
  if (sizes.size() == 1 && *sizes.begin() % per_gpu == 0) return *sizes.begin() / per_gpu;
  throw InputError(text::format("Slurm can't express --per-gpu {}: {}", per_gpu,
                                sizes.size() == 1 ? text::format("a GPU has {} shards", *sizes.begin())
                                                  : "the cluster has no shards, or not of one size"));
}

}  // namespace

bool is_requeue_set() {
  const std::string value = text::lower(platform::get_env("SBATCH_REQUEUE").value_or("no"));
  return value.empty() || value == "yes" || text::to_integer(value).value_or(0) != 0;
}

std::string requested_clusters(const std::vector<std::string>& sbatch_args) {
  std::string clusters = platform::get_env("SBATCH_CLUSTERS").value_or("");
  bool is_next = false;
  for (const std::string_view argument : sbatch_args) {
    if (std::exchange(is_next, argument == "-M" || argument == "--clusters" || argument == "--cluster"))
      clusters = argument;
    for (const std::string_view option : {"-M", "--clusters=", "--cluster="}) {
      if (argument.starts_with(option)) clusters = argument.substr(option.size());
    }
  }
  return clusters;
}

Answer call(std::vector<std::string> command, const Options& options) {
  const std::string name = command.front();
  const std::optional<std::string> path = platform::find_program(name);
  if (!path) throw InputError(text::format("--on slurm needs Slurm's commands, and {} is not on PATH", name));
  command.front() = *path;
  platform::Deadline deadline(command_allowance, options);
  const platform::Output output =
      platform::capture(without_filters(name, std::move(command)), deadline, "Slurm's " + name);
  if (output.status == 0) return {Answer::Kind::ok, output.text};
  const std::string complaint =
      text::join(transformed(text::words(output.text, "\n"), text::printable), "; ");
  const std::vector<std::string_view> signs_of_silence{"timed out",  "Unable to contact", "temporarily un",
                                                       "Zero Bytes", "standby mode",      "Connection r"};
  if (!output.status || text::contains_any(complaint, signs_of_silence))
    return {Answer::Kind::no_answer, complaint};
  return {text::contains(complaint, "SubmitJob") ? Answer::Kind::over_limit : Answer::Kind::refused,
          complaint};
}

std::string gres_for(const Request& request, const std::string& clusters, const Options& options) {
  refuse_inexpressible(request);
  const int per_gpu = request.per_gpu.value_or(1);
  std::vector<NodeGres> nodes =
      request.name || per_gpu > 1 ? cluster_gres(clusters, options) : std::vector<NodeGres>();
  const std::string type = request.name ? type_named(*request.name, nodes) : "";
  std::erase_if(nodes, [&](const NodeGres& node) { return !type.empty() && !node.types.contains(type); });
  return text::format("{}{}:{}", per_gpu > 1 ? "shard" : "gpu", type.empty() ? "" : ':' + type,
                      per_gpu > 1 ? shards_for(per_gpu, nodes) : request.count.least);
}

std::optional<std::size_t> array_limit(const std::string& clusters, const Options& options) {
  const Answer answer = call_on(each_cluster(clusters).front(), {"scontrol", "show", "config"}, options);
  if (answer.kind == Answer::Kind::no_answer) return std::nullopt;
  if (answer.kind != Answer::Kind::ok) throw Error("Slurm does not give its configuration: " + answer.text);
  std::size_t limit = 1000;
  const std::vector<std::string_view> words = text::words(answer.text, " =,\n");
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] == "MaxArraySize" || words[i] == "max_array_tasks")
      limit = std::min(limit, text::to_integer<std::size_t>(words[i + 1]).value_or(limit));
  }
  if (limit == 0) throw InputError("this cluster allows no job arrays, which --on slurm needs");
  return limit;
}

std::optional<std::map<std::string, TaskState>> task_states(const std::string& names,
                                                            const std::string& clusters,
                                                            const Options& options) {
  const Answer answer = call_on(clusters,
                                {"squeue", "--noheader", "--all", "--array", "--states=all", only_ours(),
                                 "--name=" + names, "--format=%j/%K %T %i %r"},
                                options);
  if (answer.kind != Answer::Kind::ok) return std::nullopt;
  std::map<std::string, TaskState> states;
  for (std::string_view line : text::words(answer.text, "\n")) {
    // An array that was sent twice is alive while either copy is.
    TaskState& task = states[std::string(text::take_until(line, ' '))];
    if (!task.state.empty() && !has_ended(task.state)) continue;
    task.state = text::printable(text::take_until(line, ' '));
    task.id = text::printable(text::take_until(line, ' '));
    task.reason = text::printable(line);
  }
  return states;
}

bool cancel_array(const std::string& name, const std::string& clusters, const Options& options) {
  return std::ranges::all_of(each_cluster(clusters), [&](std::string_view cluster) {
    return call_on(cluster, {"scancel", only_ours(), "--name=" + name}, options).kind == Answer::Kind::ok;
  });
}

void cancel_task(const std::string& id, const std::string& clusters, const Options& options) {
  call_on(each_cluster(clusters).front(), {"scancel", id}, options);
}

bool has_ended(const std::string& state) {
  return jobs::is_among(
      state, "COMPLETED FAILED CANCELLED TIMEOUT NODE_FAIL PREEMPTED BOOT_FAIL DEADLINE OUT_OF_MEMORY");
}

}  // namespace gpudibs::slurm
