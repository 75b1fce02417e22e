// What a library tells the loader, and the loader's cache.

#include "loader/elf_cache.hpp"
#include "loader/search.hpp"
#include "platform/installed.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  platform::parse_loader_cache(input);
  binary::Source source(input);
  const binary::Reader file(source);
  unless_refused(
      [&] { loader::expand_path_list(loader::read_header(file).dynamic.rpath.value_or(""), "/"); });
  unless_refused([&] { loader::read_symbols(file); });
  binary::relocated_symbols(binary::read_elf(file));
}
