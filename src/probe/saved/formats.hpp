#pragma once

#include <set>
#include <string_view>

#include "gpudibs/errors.hpp"
#include "gpudibs/machine.hpp"

// One reader for each kind of saved machine. Each takes plain text from the line where its format begins,
// ignores what follows its end, and throws InputError.
namespace gpudibs::saved {

Machine read_snapshot(std::string_view text);
/// XML has no indices, so the GPUs take them in order, passing over those known to be `lost`.
Machine read_xml(std::string_view text, const std::set<int>& lost);
Machine read_table(std::string_view text);
Machine read_csv(std::string_view text);

bool is_table_banner(std::string_view line);
bool is_csv_header(std::string_view line);

/// The error for a file that ends too soon; `where` completes "it is cut off ...".
InputError cut_off(std::string_view where, std::string_view command);

/// Throws if `count` devices are past the limit. Readers call it as they go, to refuse early.
void check_device_count(std::size_t count);

/// Throws if XML or JSON nests deeper than the limit.
void check_depth(int depth);

/// Whether this is nvidia-smi's complaint about one GPU, which it prints among those that work.
bool is_lost_gpu_line(std::string_view line);

/// The index that such a line gives, as newer drivers do.
std::optional<int> lost_gpu_index(std::string_view line);

/// Adds the GPU that such a line is about.
void add_lost_gpu(Machine& machine, std::string_view line);

/// Throws the error that a text in none of the formats deserves, or gives the empty machine that it states.
Machine explain_unreadable(std::string_view content);

}  // namespace gpudibs::saved
