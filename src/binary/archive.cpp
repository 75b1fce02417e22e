#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "binary/containers.hpp"

namespace gpudibs::binary {

void for_each_in_archive(const Reader& archive, const VisitMember& visit) {
  if (archive.starts_with("!<thin>"))
    throw InputError("it is a thin archive, which holds no code", "Name its objects");
  constexpr Offset header_size = 60;
  std::string long_names;
  for (Offset at = 8; at < archive.size(); at += at % 2) {
    const std::string header(archive.bytes(at, header_size, "a member's header"));
    const std::optional<Offset> size = text::to_integer<Offset>(text::trim(header.substr(48, 10)));
    if (!size || !header.ends_with("`\n")) throw damaged("a member of the archive has a bad header");
    Reader content = archive.part(at + header_size, *size, "a member");
    at += header_size + *size;

    std::string name(text::trim(header.substr(0, 16)));
    if (name == "//") long_names = content.bytes(0, *size, "the table of names");
    if (name == "/" || name == "//" || name == "/SYM64/") continue;
    if (name.starts_with("#1/")) {  // in BSD's format, the member's name is the start of its content
      const Offset length = text::to_integer<Offset>(name.substr(3)).value_or(0);
      name = content.bytes(0, length, "a member's name").substr(0, 255);
      content = content.part(length, *size - length, "a member");
    } else if (name.starts_with('/')) {
      name = long_names.substr(
          std::min(text::to_integer<std::size_t>(name.substr(1)).value_or(0), long_names.size()), 255);
    }
    name = text::printable(name.substr(0, name.find_first_of(std::string_view("/\n\0", 3))));
    with_context(text::printable(name), [&] { visit(name, content); });
  }
}

}  // namespace gpudibs::binary
