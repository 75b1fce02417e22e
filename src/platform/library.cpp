#include "platform/library.hpp"

#include "base/format.hpp"

namespace gpudibs::platform {

void* required_symbol(KnownLibrary known, const char* name) {
  const Library library = Library::load(known);
  if (void* symbol = library.symbol(name)) return symbol;
  std::string why = library ? text::format("lacks {}", name) : "is not installed";
  if (!library.error().empty()) why = text::format("can't be loaded ({})", library.error());
  const auto missing = [&](const char* input, const char* remedy) {
    return MissingLibrary(text::format("reading {} needs {}, which {}", input, file_name(known), why),
                          remedy);
  };
  if (known == KnownLibrary::expat)
    throw missing("XML", "Save the output of plain `nvidia-smi`, or of `gpudibs snapshot`, instead");
  if (known == KnownLibrary::zlib) throw missing("a wheel", "Install zlib, or unpack the wheel first");
  throw missing("compressed GPU code", "Install that library");
}

}  // namespace gpudibs::platform
