#include "loader/imports.hpp"

#include <gmock/gmock.h>

#include "loader/elf_files.hpp"

namespace gpudibs::loader {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Imports imported_by(std::string_view source) {
  return imports_in(source, "/site/a/b", "/site/a");
}

TEST(PythonImports, AreAbsoluteOrRelativeAndMaySpanLines) {
  EXPECT_THAT(imported_by("import a.x\nimport numpy\n").always, ElementsAre("/site/a", "/site/a/x"));
  EXPECT_THAT(imported_by("from .. import (\n  x as alias,\n  y,\n)\n").always,
              ElementsAre("/site/a/x", "/site/a/y"));
}

TEST(PythonImports, InCommentsStringsAndFunctionsDoNotCount) {
  EXPECT_THAT(imported_by("# import a.x\n'''\nimport a.y\n'''\ndef f():\n  import a.z\n").always, IsEmpty());
}

TEST(PythonImports, AfterTryAreGuarded) {
  const Imports imports =
      imported_by("try:\n  from . import fast\nexcept ImportError:\n  from . import slow\n");
  EXPECT_THAT(imports.guarded, ElementsAre("/site/a/b/fast"));
  EXPECT_THAT(imports.always, IsEmpty());
}

using PackageImports = WithFiles;

TEST_F(PackageImports, AreFollowedThroughACycle) {
  write("a/__init__.py", "from . import one\n");
  write("a/one.py", "import a\nfrom . import _native\n");
  write("a/unused.py", "from . import _other\n");
  EXPECT_THAT(imports_of(at("a")).always, ElementsAre(at("a"), at("a/_native"), at("a/one")));
}

}  // namespace
}  // namespace gpudibs::loader
