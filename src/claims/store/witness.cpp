#include "claims/store/witness.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "model/names.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"
#include "platform/per_process.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::claims {
namespace {

using platform::ByteRange;

// Claims are encoded as byte-range locks on a folder. In the lower half of the offsets, one byte is locked
// for each claim's id. The upper half is cut into ranges called cells. A cell stores five bytes of data with
// one lock: 20 bits in the lock's start, and 20 in its length.
constexpr std::uint64_t id_count = 1ULL << 40U;
constexpr std::uint64_t first_cell = 1ULL << 62U;
constexpr std::uint64_t half_word = 1ULL << 20U;
constexpr std::uint64_t cell_size = 2 * half_word;
constexpr std::size_t word_bytes = 5;

struct ClaimIds {
  std::atomic<std::uint64_t> next = random_below(id_count);
};

std::string id_text(std::uint64_t number) {
  return text::format("{:010x}", number % id_count);
}

std::optional<std::uint64_t> id_number(std::string_view id) {
  return id.size() == 10 ? text::to_integer<std::uint64_t>(id, 16) : std::nullopt;
}

std::uint64_t start_of_ids(const WitnessPost& post) {
  return text::hash(post.path_down) % (first_cell / id_count) * id_count;
}

/// The range of offsets whose lock stores piece `place` of claim `id`: 0 is its pid, and the rest its text.
ByteRange cell_of(const WitnessPost& post, const std::string& id, std::size_t place) {
  const std::uint64_t number = (text::hash(id + " witness " + post.path_down) >> 23U) + place;
  return {first_cell + (number % (first_cell / cell_size) * cell_size), cell_size};
}

void lock_shared(const WitnessPost& post, ByteRange range) {
  static_cast<void>(platform::set_range_lock(post.folder, range, platform::Lock::shared));
}

void write_word(const WitnessPost& post, ByteRange cell, std::uint64_t word) {
  lock_shared(post, {cell.start + (word / half_word), (word % half_word) + 1});
}

std::optional<std::uint64_t> read_word(const WitnessPost& post, ByteRange cell) {
  const std::optional<ByteRange> lock = platform::find_range_lock(post.folder, cell);
  if (!lock || lock->length > half_word) return std::nullopt;
  return ((lock->start - cell.start) * half_word) + lock->length - 1;
}

/// The text of a claim's witness, up to its closing NUL. Nothing if that is not all there.
std::optional<std::string> read_text(const WitnessPost& post, const std::string& id) {
  std::string content;
  for (std::size_t place = 1;; ++place) {
    std::optional<std::uint64_t> word = read_word(post, cell_of(post, id, place));
    if (!word) return std::nullopt;
    for (std::size_t i = 0; i < word_bytes; ++i, *word /= 256) {
      if (*word == 0) return content;
      content += static_cast<char>(*word % 256);
    }
  }
}

/// A path with the links resolved in as much of it as exists.
std::filesystem::path resolved(const std::filesystem::path& path) {
  if (const std::optional<std::string> real = platform::real_path(path.string())) return *real;
  return path.has_relative_path() ? resolved(path.parent_path()) / path.filename() : path;
}

/// The folders above `path` that exist and are on its file system, nearest first.
std::vector<std::filesystem::path> folders_above(std::filesystem::path path) {
  std::vector<std::filesystem::path> above;
  std::optional<platform::FileInfo> below = platform::file_info(path.string());
  while (path.has_relative_path()) {
    path = path.parent_path();
    const std::optional<platform::FileInfo> info = platform::file_info(path.string());
    if (!info) continue;
    if (below && below->identity.first != info->identity.first) break;
    below = info;
    above.push_back(path);
  }
  return above;
}

}  // namespace

std::vector<WitnessPost> open_posts(const FolderLocation& location, platform::File folder) {
  std::vector<WitnessPost> posts;
  posts.push_back({std::move(folder), ""});
  if (platform::why_unavailable(platform::Ability::claims)) return posts;
  const std::filesystem::path path = resolved(location.path);
  std::vector<std::filesystem::path> above = folders_above(path);
  if (above.size() > 2) above = {above.front(), above.back()};
  for (const std::filesystem::path& one : above) {
    platform::File opened = platform::File::open(one.string(), platform::File::Mode::directory);
    throw_if_exhausted(location, opened.error());
    if (opened) posts.push_back({std::move(opened), path.lexically_relative(one).string()});
  }
  return posts;
}

std::string next_claim_id() {
  return id_text(platform::per_process<ClaimIds>().next++);
}

void set_witness(const WitnessPost& post, const Record& claim) {
  if (claim.process) set_witness_process(post, claim.id, claim.process->pid);
  const std::string content = witness_text(claim);
  for (std::size_t at = 0; at <= content.size(); at += word_bytes) {
    std::uint64_t word = 0;
    for (std::size_t i = std::min(at + word_bytes, content.size()); i > at; --i)
      word = (word * 256) + static_cast<unsigned char>(content[i - 1]);
    write_word(post, cell_of(post, claim.id, 1 + (at / word_bytes)), word);
  }
  lock_shared(post, {start_of_ids(post) + id_number(claim.id).value_or(0), 1});
}

void set_witness_process(const WitnessPost& post, const std::string& id, int pid) {
  const ByteRange cell = cell_of(post, id, 0);
  static_cast<void>(platform::set_range_lock(post.folder, cell, platform::Lock::none));
  write_word(post, cell, static_cast<std::uint64_t>(pid));
}

void clear_witness(const WitnessPost& post) {
  static_cast<void>(platform::set_record_lock(post.folder, platform::Lock::none));
}

void add_witnessed_ids(const WitnessPost& post, std::vector<std::string>& ids) {
  if (!post.folder) return;
  const std::uint64_t base = start_of_ids(post);
  std::vector<std::uint64_t> known{base + id_count};
  for (const std::string& id : ids) {
    if (const std::optional<std::uint64_t> number = id_number(id)) known.push_back(base + *number);
  }
  std::ranges::sort(known);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> gaps;  // each one's start and end
  gaps.reserve(known.size());
  for (std::size_t i = 0; i < known.size(); ++i)
    gaps.emplace_back(i == 0 ? base : known[i - 1] + 1, known[i]);

  // The kernel reports an arbitrary one of the locks in a range, so search on both sides of each lock found.
  while (!gaps.empty()) {
    const auto [start, end] = gaps.back();
    gaps.pop_back();
    if (start >= end) continue;
    const std::optional<ByteRange> lock = platform::find_range_lock(post.folder, {start, end - start});
    if (!lock) continue;
    if (lock->length == 1) ids.push_back(id_text(lock->start));
    gaps.insert(gaps.end(), {{start, lock->start}, {lock->start + lock->length, end}});
  }
}

std::optional<Record> read_witness(const WitnessPost& post, const std::string& id) {
  const std::optional<std::string> content = read_text(post, id);
  if (!content) return std::nullopt;
  Record claim = parse_witness(*content, platform::uptime());
  const std::optional<std::uint64_t> pid = read_word(post, cell_of(post, id, 0));
  const auto pid_namespace = text::to_integer<std::uint64_t>(content->substr(0, content->find('\n')));
  if (!pid) return claim;
  const ProcessId process{.pid = static_cast<int>(*pid), .pid_namespace = pid_namespace.value_or(0)};
  // The locks don't store the process's start time. Look it up, to match GPU processes to the claim.
  claim.process = platform::local_pid(process) ? platform::identify_process(process.pid) : process;
  return claim;
}

std::string witness_text(const Record& claim) {
  std::string content =
      text::format("{}\n{}\n{}\n{}\n{}", platform::pid_namespace(), text::printable(claim.user), claim.parent,
                   to_string(claim.kind), claim.per_gpu);
  for (const Share& share : claim.gpus) {
    content += '\n' + share.gpu;
    if (share.memory) content += text::format(" {} {}", *share.memory, share.thousandths);
  }
  return content;
}

Record parse_witness(std::string_view content, Seconds now) {
  const auto next_line = [&] { return text::take_until(content, '\n'); };
  Record claim{.command = "its record was deleted", .since = now, .from_witness = true};
  next_line();  // skip the PID namespace, which `read_witness` reads together with the pid
  claim.user = text::printable(next_line());
  claim.parent = text::printable(next_line());
  claim.kind = names_of<ClaimKind>.find(next_line()).value_or(ClaimKind::job);
  claim.per_gpu = text::to_integer(next_line()).value_or(0);
  while (!content.empty()) {
    std::string_view line = next_line();
    Share& share = claim.gpus.emplace_back(Share{text::printable(text::take_until(line, ' '))});
    share.memory = text::to_integer<Bytes>(text::take_until(line, ' '));
    share.thousandths = std::clamp(text::to_integer(line).value_or(whole_gpu), 0, whole_gpu);
  }
  return claim;
}

}  // namespace gpudibs::claims
