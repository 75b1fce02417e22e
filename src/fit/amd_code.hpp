#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fit/compatibility.hpp"

// Which of AMD's code objects run on which GPU. Nothing here reads files or the machine.
namespace gpudibs {

/// The targets of the AMD code in these files, sorted.
std::vector<std::string> amd_targets_of(std::span<const binary::Binary> files);

bool has_amd_code(const std::vector<binary::Binary>& files);

/// Whether the files' AMD code runs on a GPU such as `gfx90a`, or `gfx90a:xnack-` if its settings are known.
Judgement judge_amd_code(const std::vector<binary::Binary>& files, std::string_view gpu);

}  // namespace gpudibs
