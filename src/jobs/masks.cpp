#include "jobs/masks.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/command.hpp"
#include "jobs/syntax.hpp"
#include "model/request.hpp"
#include "platform/path.hpp"

namespace gpudibs::jobs {
namespace {

constexpr std::string_view mask_names =
    "CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES ZE_AFFINITY_MASK";

using Words = std::span<const std::string_view>;

/// An assignment of literal GPUs to a mask variable.
struct NamedMask {
  std::string_view word;  ///< the whole assignment, as a view of the text in which it was found
  std::string variable;
  std::vector<std::string> gpus;
};

std::optional<NamedMask> parse_named_mask(std::string_view word) {
  std::string plain(word);
  std::erase_if(plain, [](char c) { return c == '"' || c == '\''; });
  std::string_view value = plain;
  const std::string variable(text::take_until(value, '='));
  const std::vector<std::string_view> gpus = text::words(value, ", ");
  const auto is_literal = [](std::string_view gpu) {
    return std::ranges::all_of(gpu, text::is_digit) ||
           (is_uuid_entry(gpu) && gpu.find_first_of("$`{") == std::string_view::npos);
  };
  if (!is_among(variable, mask_names) || gpus.empty() || !std::ranges::all_of(gpus, is_literal))
    return std::nullopt;
  return NamedMask{word, variable, {gpus.begin(), gpus.end()}};
}

/// Whether `NAME=value` sets a variable after these words of a simple command, and is no mere argument.
bool assigns_after(Words before) {
  const auto is_prefix = [](std::string_view word) {
    return is_assignment(word) || is_among(word, "if then elif else while until do time ! {");
  };
  const auto is_setter = [](std::string_view word) {
    return is_among(platform::base_name(word), "env export declare make");
  };
  return std::ranges::all_of(before, is_prefix) || std::ranges::any_of(before, is_setter);
}

/// Whether the word after these is a script for a shell, as after `bash -lc`.
bool is_script_after(Words before) {
  if (before.empty() || !before.back().starts_with('-') || !before.back().ends_with('c')) return false;
  const auto program = std::ranges::find_if(before, [](std::string_view word) {
    return is_among(platform::base_name(word), "sh bash dash zsh ksh docker podman ssh");
  });
  return program != before.end() && !is_among(platform::base_name(*program), "docker podman ssh");
}

/// Adds the masks in a shell line, and in any script that it gives to a shell in plain quotes.
void find_in_line(std::string_view line, std::vector<NamedMask>& masks,
                  bool is_nested = false) {  // NOLINT(misc-no-recursion): one level deep
  if (!text::contains_any(line, text::words(mask_names))) return;
  const std::string syntax = syntax_of(line);
  for (const std::string_view command : text::words(syntax, ";&|()\n")) {
    std::vector<std::string_view> before;
    for (const std::string_view masked : text::words(command)) {
      const std::string_view word =
          line.substr(static_cast<std::size_t>(masked.data() - syntax.data()), masked.size());
      const bool is_quoted = word.size() > 2 && text::contains("\"'", word.substr(0, 1)) &&
                             word.find(word.front(), 1) + 1 == word.size();
      if (std::optional<NamedMask> mask = parse_named_mask(word); mask && assigns_after(before)) {
        masks.push_back(std::move(*mask));
      } else if (is_quoted && !is_nested && is_script_after(before)) {
        find_in_line(word.substr(1, word.size() - 2), masks, true);
      }
      before.push_back(word);
    }
  }
}

/// The different GPUs that the masks name, in the order of their first mention.
std::vector<std::string> gpus_of(const std::vector<NamedMask>& masks) {
  std::vector<std::string> gpus;
  for (const NamedMask& mask : masks) {
    for (const std::string& gpu : mask.gpus) {
      if (std::ranges::count(gpus, gpu) == 0) gpus.push_back(gpu);
    }
  }
  return gpus;
}

}  // namespace

void refuse_own_mask(const platform::Command& command) {
  std::vector<NamedMask> masks;
  std::vector<std::string_view> before;
  for (const std::string& word : command) {
    if (std::optional<NamedMask> mask = parse_named_mask(word); mask && assigns_after(before)) {
      masks.push_back(std::move(*mask));
    } else if (is_script_after(before)) {
      find_in_line(word, masks);
    }
    before.emplace_back(word);
  }
  if (masks.empty()) return;
  const std::vector<std::string> gpus = gpus_of(masks);
  throw InputError(
      text::format("the command sets {}, which would take it off its claim", masks.front().variable),
      text::format("Leave that out. To ask for the same GPUs, use {}--only {}",
                   gpus.size() > 1 ? text::format("-n {} ", gpus.size()) : "",
                   text::printable(text::join(gpus, ","))));
}

int count_named_gpus(const std::string& line) {
  std::vector<NamedMask> masks;
  find_in_line(line, masks);
  return static_cast<int>(gpus_of(masks).size());
}

std::string on_claimed_gpus(std::string line) {
  const std::string original = line;
  std::vector<NamedMask> masks;
  find_in_line(original, masks);
  const std::vector<std::string> gpus = gpus_of(masks);
  if (masks.empty()) return line;
  std::ranges::reverse(masks);  // so that no replacement moves a later one
  for (const NamedMask& mask : masks) {
    // A claim on AMD GPUs is given in HIP_VISIBLE_DEVICES, whose numbers ROCR_VISIBLE_DEVICES would shift.
    const std::string variable = mask.variable.starts_with("ROCR") ? "HIP_VISIBLE_DEVICES" : mask.variable;
    const std::vector<std::string> fields = transformed(mask.gpus, [&](const std::string& gpu) {
      return std::to_string(std::ranges::find(gpus, gpu) - gpus.begin() + 1);
    });
    line.replace(static_cast<std::size_t>(mask.word.data() - original.data()), mask.word.size(),
                 text::format("{}=$(echo $gpudibs_mask | cut -d, -f{})", variable, text::join(fields, ",")));
  }
  // Save the full list of claimed GPUs first, since the line may change or unset the mask and later need it.
  return "export gpudibs_mask=${CUDA_VISIBLE_DEVICES:-${HIP_VISIBLE_DEVICES:-$ZE_AFFINITY_MASK}}; " + line;
}

}  // namespace gpudibs::jobs
