#include <algorithm>
#include <map>
#include <vector>

#include "base/strings.hpp"
#include "jobs/syntax.hpp"
#include "sweep/shell.hpp"

namespace gpudibs::sweeps {
namespace {

// A bash function to call when a pipeline has failed. It returns the pipeline's status, unless that is
// SIGPIPE's. Then it returns the last other failure, or the status of the last command.
constexpr std::string_view pipeline_function =
    R"(gpudibs_pipeline() { set -- "$?" "${PIPESTATUS[@]}"; [ "$1" = 141 ] || return "$1"; local s=0; shift; )"
    R"(while [ $# != 0 ]; do if [ "$1" != 0 ] && [ "$1$#" = 1411 -o "$1" != 141 ]; then s=$1; fi; shift; done; return "$s"; }; )";

// Bash code that fails a line if one of its background commands has failed, other than by being killed.
constexpr std::string_view background_check =
    R"(
gpudibs_s=$?; for gpudibs_p in ${gpudibs_pids-}; do kill -0 $gpudibs_p 2>/dev/null || wait $gpudibs_p || )"
    R"({ set -- $?; case $1 in 127|129|130|137|141|143) ;; *) gpudibs_s=$1 ;; esac; }; done; exit $gpudibs_s)";

/// Shell code to insert into a job's line, by its position in the line.
using Insertions = std::map<std::size_t, std::string>;

struct Pipeline {
  std::size_t start = 0;
  bool has_pipe = false;
};

bool has_word(std::string_view syntax, std::string_view word) {
  return std::ranges::count(text::words(syntax, " \t;&|()"), word) > 0;
}

/// The two-character shell operator or redirection that starts at `at`, or else the one character there.
std::string_view token_at(std::string_view syntax, std::size_t at) {
  for (const std::string_view pair : {"&&", "||", "|&", ">|", ">&", "<&", "&>"}) {
    if (syntax.substr(at).starts_with(pair)) return pair;
  }
  return syntax.substr(at, 1);
}

void end_pipeline(const Pipeline& pipeline, std::string_view syntax, std::size_t end,
                  Insertions& insertions) {
  if (!pipeline.has_pipe) return;
  const std::string_view whole = syntax.substr(pipeline.start, end - pipeline.start);
  // Leave alone a pipeline into a loop or an `if`: the `;` that seems to end it is inside that statement.
  const std::vector<std::string_view> last = text::words(whole.substr(whole.rfind('|') + 1));
  if (last.empty() || jobs::is_among(last.front(), "while until for select if {")) return;
  insertions[end] += " || gpudibs_pipeline ";
  const std::vector<std::string_view> words = text::words(whole);
  const auto first = std::ranges::find_if(words, [](std::string_view word) {
    return !jobs::is_among(word, "if elif then else while until do {");
  });
  if (*first != "!") return;
  insertions[static_cast<std::size_t>(first->data() - syntax.data()) + 1] += " { ";
  insertions[end] += "; } ";
}

Insertions find_insertions(std::string_view syntax, bool tracks_background) {
  Insertions insertions;
  std::vector<Pipeline> open(1);  // one for each level of parentheses
  for (std::size_t at = 0; at < syntax.size();) {
    const std::string_view token = token_at(syntax, at);
    if (token == "&&" || token == "||" || token == ";" || token == ")")
      end_pipeline(open.back(), syntax, at, insertions);
    at += token.size();
    if (token == "&" && tracks_background) insertions[at] += R"( gpudibs_pids="${gpudibs_pids-} $!"; )";
    if (token == "&&" || token == "||" || token == ";" || token == "&") open.back() = {at};
    if (token == "|" || token == "|&") open.back().has_pipe = true;
    if (token == "(") open.push_back({at});
    if (token == ")" && open.size() > 1) open.pop_back();
  }
  end_pipeline(open.back(), syntax, syntax.size(), insertions);
  return insertions;
}

}  // namespace

std::string with_true_statuses(const std::string& line) {
  const std::string syntax = jobs::syntax_of(line, jobs::Substitutions::shown);
  // A line with `case` is left alone, since `|` and `)` mean something else there. A line with `wait` is
  // trusted to check the statuses of its own background commands.
  const Insertions insertions =
      has_word(syntax, "case") ? Insertions() : find_insertions(syntax, !has_word(syntax, "wait"));
  std::string script = line;
  for (const auto& [position, words] : insertions)
    script.insert(position + (script.size() - line.size()), words);
  if (text::contains(script, "gpudibs_pids")) script += background_check;
  return text::contains(script, "gpudibs_pipeline") ? std::string(pipeline_function) + script : script;
}

}  // namespace gpudibs::sweeps
