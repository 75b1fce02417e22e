// From what the user named to the files in it.

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "binary/containers.hpp"
#include "binary/inspect.hpp"
#include "binary/package.hpp"
#include "platform/deadline.hpp"
#include "platform/file.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"

namespace gpudibs::binary {
namespace {

struct FoundFile {
  std::string path;
  Offset size;
};

/// Each file once, however many links lead to it.
class Collector {
 public:
  void add(const std::string& path, bool named) {
    using std::filesystem::file_type;
    if (!named && is_surely_not_binary(path)) return;
    const std::optional<platform::FileInfo> info = platform::file_info(path);
    if (!info) return;
    const bool is_folder = info->type == file_type::directory;
    if (is_folder && !named && platform::link_info(path).value_or(*info).type == file_type::symlink) return;
    if (!seen_.insert(info->identity).second) return;
    if (info->type == file_type::regular) files.push_back({path, info->size});
    if (!is_folder) return;
    if (const std::error_code error = platform::check_access(path, platform::Access::list))
      throw InputError(text::format("can't read {}: {}", text::printable(path), error.message()));
    for (const std::string& entry : platform::entries_of(path)) add(entry, false);
  }

  std::vector<FoundFile> files;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen_;
};

class Progress {
 public:
  Progress(const std::vector<FoundFile>& files, const Options& options) : options_(options) {
    for (const FoundFile& file : files) total_ += static_cast<double>(file.size);
  }

  void within(const FoundFile& file, double share) {
    if (platform::Clock::now() < next_) return;
    next_ = platform::after(platform::Deadline::tick_period);
    if (options_.on_tick) options_.on_tick();
    if (options_.on_progress)
      options_.on_progress((done_ + (share * static_cast<double>(file.size))) / total_,
                           text::printable(platform::base_name(file.path)));
  }

  void finish(const FoundFile& file) { done_ += static_cast<double>(file.size); }

 private:
  const Options& options_;
  double total_ = 1;
  double done_ = 0;
  platform::Instant next_ = platform::after(Seconds(0.3));
};

void read_exactly(const platform::File& file, Offset offset, std::span<char> buffer) {
  const auto [count, error] = file.read_at(offset, buffer);
  if (error) throw InputError("can't read it: " + error.message());
  if (count < buffer.size()) throw InputError("it shrank while it was read");
}

std::optional<std::vector<Binary>> inspect_path(const FoundFile& file, bool named,
                                                const Inspection& inspection, Progress& progress) {
  const auto opened = platform::File::open(file.path, platform::File::Mode::read);
  if (!opened) throw InputError("can't read it: " + opened.error().message());
  std::optional<double> share_of_zip;
  Offset bytes_read = 0;
  Source source(file.size, [&](Offset offset, char* into, std::size_t count) {
    read_exactly(opened, offset, {into, count});
    bytes_read = std::min(bytes_read + count, file.size);
    progress.within(file,
                    share_of_zip.value_or(static_cast<double>(bytes_read) / static_cast<double>(file.size)));
  });
  // Checkpoints and data sets are zips too.
  if (!named && is_zip(Reader(source)) && !file.path.ends_with(".whl")) return std::nullopt;
  return inspect_file(Reader(source), text::printable(file.path), inspection, [&](double share) {
    share_of_zip = share;
    progress.within(file, share);
  });
}

}  // namespace

std::vector<Binary> inspect(const std::string& target, const Inspection& inspection, const Options& options) {
  const bool on_disk = platform::exists(target);

  const std::vector<std::string> paths = on_disk ? std::vector{target} : package_paths(target, options);
  if (paths.empty())
    throw InputError(text::format("can't read {}: {}, and no installed Python package has that name",
                                  text::printable(target),
                                  platform::check_access(target, platform::Access::list).message()));
  Collector collector;
  for (const std::string& path : paths) collector.add(path, on_disk || platform::is_directory(path));
  const bool one_file = on_disk && !platform::is_directory(target);
  if (one_file && collector.files.empty())
    throw InputError(text::printable(target) + " is not a regular file");

  std::vector<Binary> binaries;
  Progress progress(collector.files, options);
  for (const FoundFile& file : collector.files) {
    with_context(text::printable(file.path), [&] {
      std::optional<std::vector<Binary>> found = inspect_path(file, one_file, inspection, progress);
      if (found)
        binaries.insert(binaries.end(), std::move_iterator(found->begin()), std::move_iterator(found->end()));
      if (!found && one_file)
        throw InputError(file.size == 0
                             ? "it is empty"
                             : "it is not a library, program, object, static archive, fat binary or wheel");
    });
    progress.finish(file);
  }
  return binaries;
}

}  // namespace gpudibs::binary
