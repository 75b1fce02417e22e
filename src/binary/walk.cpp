#include <algorithm>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "binary/containers.hpp"
#include "binary/inspect.hpp"
#include "packages/distribution.hpp"
#include "platform/deadline.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::binary {
namespace {

struct FoundFile {
  std::string path;
  Offset size;
};

/// Gathers the files under some paths, each file once, however many links lead to it.
class Collector {
 public:
  void add(const std::string& path, bool named) {
    using std::filesystem::file_type;
    if (!named && packages::is_surely_not_binary(path)) return;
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
    if (platform::SteadyClock::now() < next_) return;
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

std::optional<std::vector<Binary>> inspect_found(const FoundFile& file, bool named,
                                                 const Inspection& inspection, Progress& progress) {
  const auto opened = platform::File::open(file.path, platform::File::Mode::read);
  std::optional<double> share_of_zip;
  Offset bytes_read = 0;
  Source source = file_source(opened, file.size, [&](std::size_t count) {
    bytes_read = std::min(bytes_read + count, file.size);
    progress.within(file,
                    share_of_zip.value_or(static_cast<double>(bytes_read) / static_cast<double>(file.size)));
  });
  const bool zip = is_zip(Reader(source));
  // In a folder, open only the zips that are wheels, since checkpoints and data sets are zips too.
  if (zip && !named && !file.path.ends_with(".whl")) return std::nullopt;
  auto found = inspect_file(Reader(source), text::printable(file.path), inspection, [&](double share) {
    share_of_zip = share;
    progress.within(file, share);
  });
  if (found && !zip) found->front().path = file.path;
  if (!found && named)
    throw InputError(file.size == 0
                         ? "it is empty"
                         : "it is not a library, program, object, static archive, fat binary or wheel");
  return found;
}

/// Inspects each file. An unreadable file adds to `warnings`, or throws InputError if `warnings` is null.
std::vector<Binary> inspect_all(const std::vector<FoundFile>& files, bool named, const Inspection& inspection,
                                const Options& options, std::vector<std::string>* warnings) {
  std::vector<Binary> binaries;
  Progress progress(files, options);
  for (const FoundFile& file : files) {
    try {
      auto found = with_context(text::printable(file.path),
                                [&] { return inspect_found(file, named, inspection, progress); });
      if (found) std::ranges::move(*found, std::back_inserter(binaries));
    } catch (const InputError& error) {
      if (warnings == nullptr) throw;
      warnings->push_back(error.cause());
    }
    progress.finish(file);
  }
  return binaries;
}

}  // namespace

std::vector<Binary> inspect_path(const std::string& path, const Inspection& inspection,
                                 const Options& options) {
  Collector collector;
  collector.add(path, true);
  const bool one_file = !platform::is_directory(path);
  if (one_file && collector.files.empty()) throw InputError(text::printable(path) + " is not a regular file");
  return inspect_all(collector.files, one_file, inspection, options, nullptr);
}

std::vector<Binary> inspect_installed(const std::vector<std::string>& paths, const Inspection& inspection,
                                      const Options& options, std::vector<std::string>& warnings) {
  Collector collector;
  for (const std::string& path : paths) collector.add(path, platform::is_directory(path));
  return inspect_all(collector.files, false, inspection, options, &warnings);
}

std::vector<std::string> shared_libraries_in(const std::vector<std::string>& paths) {
  Collector collector;
  for (const std::string& path : paths) collector.add(path, platform::is_directory(path));
  std::vector<std::string> libraries;
  for (const FoundFile& file : collector.files) {
    if (packages::is_shared_library(file.path)) libraries.push_back(file.path);
  }
  return libraries;
}

}  // namespace gpudibs::binary
