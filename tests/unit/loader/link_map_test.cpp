#include "loader/link_map.hpp"

#include <gmock/gmock.h>

#include "loader/elf_files.hpp"

namespace gpudibs::loader {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::IsEmpty;
using Kind = Failure::Kind;

auto is_failure(Kind kind, const std::string& name) {
  return FieldsAre(kind, testing::_, name, testing::_);
}

/// `new/libmath.so` exports `solve`, and `old/libmath.so` does not.
class Linking : public WithFiles {
 protected:
  void SetUp() override {
    library("old/libmath.so", {.soname = "libmath.so"});
    library("new/libmath.so", {.soname = "libmath.so", .exports = {{"solve"}}});
  }

  void solver(const std::string& name, const std::string& rpath, const std::string& runpath) const {
    library(name, {.needed = {"libmath.so"}, .rpath = rpath, .runpath = runpath, .imports = {{"solve"}}});
  }

  Failures open(const std::string& name, Scope scope = Scope::local) { return process.open(at(name), scope); }

  [[nodiscard]] std::vector<std::string> loaded() const {
    std::vector<std::string> found;
    for (const Library& one : process.libraries()) found.push_back(one.place.path);
    return found;
  }

  ElfCache files;
  SearchPaths paths;
  LinkMap process{files, paths, false};
};

TEST_F(Linking, TheLibraryPathBeatsARunpathButNotAnRpath) {
  paths.library_path = {at("old")};
  solver("runpath.so", "", "$ORIGIN/new");
  solver("rpath.so", "$ORIGIN/new", "");
  const Failures failures = open("runpath.so");
  ASSERT_THAT(failures, ElementsAre(is_failure(Kind::missing_symbol, "solve")));
  EXPECT_THAT(failures[0].providers, ElementsAre(FieldsAre(at("old/libmath.so"), FoundBy::library_path)));
  EXPECT_THAT(open("rpath.so"), IsEmpty());
}

TEST_F(Linking, ARunpathTurnsOffTheRpathOfItsFile) {
  solver("both.so", "$ORIGIN/new", "/nowhere");
  EXPECT_THAT(open("both.so"), ElementsAre(is_failure(Kind::missing_library, "libmath.so")));
}

TEST_F(Linking, OnlyAnRpathServesTheDependenciesOfDependencies) {
  solver("new/libmiddle.so", "", "");
  library("runpath.so", {.needed = {"libmiddle.so"}, .runpath = "$ORIGIN/new"});
  library("rpath.so", {.needed = {"libmiddle.so"}, .rpath = "$ORIGIN/new"});
  EXPECT_THAT(open("runpath.so"), ElementsAre(is_failure(Kind::missing_library, "libmath.so")));
  EXPECT_THAT(open("rpath.so"), IsEmpty());
}

TEST_F(Linking, OriginIsTheRealFolderOfAProgramButTheLinksFolderOfALibrary) {
  solver("real.so", "", "$ORIGIN/new");
  std::filesystem::create_symlink(at("real.so"), at("old/link.so"));
  EXPECT_THAT(open("old/link.so"), ElementsAre(is_failure(Kind::missing_library, "libmath.so")));
  EXPECT_THAT(process.start(at("old/link.so")), IsEmpty());
  EXPECT_THAT(loaded(), ElementsAre(at("real.so"), at("new/libmath.so")));
}

TEST_F(Linking, TheCopyThatWasLoadedFirstWins) {
  solver("a.so", "$ORIGIN/new", "");
  ASSERT_THAT(open("old/libmath.so"), IsEmpty());
  EXPECT_THAT(open("a.so"), ElementsAre(is_failure(Kind::missing_symbol, "solve")));
}

TEST_F(Linking, APreloadBeatsAnRpathAndAMissingOneIsIgnored) {
  paths.preloads = {at("absent.so"), at("old/libmath.so")};
  library("program");
  solver("a.so", "$ORIGIN/new", "");
  ASSERT_THAT(process.start(at("program")), IsEmpty());
  const Failures failures = open("a.so");
  ASSERT_EQ(failures.size(), 1);
  EXPECT_THAT(failures[0].providers, ElementsAre(Field(&Place::found_by, FoundBy::preload_variable)));
}

TEST_F(Linking, AFileIsLoadedOnceUnderAllItsNames) {
  std::filesystem::create_symlink(at("new/libmath.so"), at("new/libalias.so"));
  library("a.so", {.needed = {"libmath.so", "libalias.so"}, .rpath = "$ORIGIN/new"});
  ASSERT_THAT(open("a.so"), IsEmpty());
  EXPECT_THAT(loaded(), ElementsAre(at("a.so"), at("new/libmath.so")));
}

TEST_F(Linking, AllMissingLibrariesAreNamedAndNothingStaysLoaded) {
  library("a.so", {.needed = {"libx.so", "libmath.so", "liby.so"}, .rpath = "$ORIGIN/new"});
  EXPECT_THAT(open("a.so"), ElementsAre(is_failure(Kind::missing_library, "libx.so"),
                                        is_failure(Kind::missing_library, "liby.so")));
  EXPECT_THAT(loaded(), IsEmpty());
}

TEST_F(Linking, ADamagedFileEndsTheSearchButOneForAnotherProcessorDoesNot) {
  write("damaged/libmath.so", "INPUT(libmath.so.1)");
  library("arm/libmath.so", {.machine = binary::machine_aarch64});
  solver("a.so", "$ORIGIN/damaged:$ORIGIN/new", "");
  solver("b.so", "$ORIGIN/arm:$ORIGIN/new", "");
  EXPECT_THAT(open("a.so"), ElementsAre(is_failure(Kind::invalid_library, "libmath.so")));
  EXPECT_THAT(open("b.so"), IsEmpty());
  EXPECT_THAT(loaded(), Contains(at("new/libmath.so")));
}

TEST_F(Linking, OnlyAGlobalLibraryServesFilesThatDoNotNeedIt) {
  library("a.so", {.imports = {{"solve"}}});
  ASSERT_THAT(open("new/libmath.so", Scope::local), IsEmpty());
  EXPECT_THAT(open("a.so"), ElementsAre(is_failure(Kind::missing_symbol, "solve")));
  ASSERT_THAT(open("new/libmath.so", Scope::global), IsEmpty());
  EXPECT_THAT(open("a.so"), IsEmpty());
}

TEST_F(Linking, WeakAndUnusedImportsMayBeMissing) {
  library("a.so", {.imports = {{.name = "weak", .weak = true}, {.name = "unused", .relocated = false}}});
  EXPECT_THAT(open("a.so"), IsEmpty());
}

TEST_F(Linking, AVersionMustBeDefinedByItsLibraryAndHaveTheSymbol) {
  library("libv.so", {.exports = {{"f", "V1"}, {"g", "V2"}}});
  const auto importing = [&](const std::string& version) {
    library(version + ".so", {.needed = {"libv.so"}, .rpath = "$ORIGIN", .imports = {{"f", version}}});
    return open(version + ".so");
  };
  EXPECT_THAT(importing("V3"), ElementsAre(is_failure(Kind::missing_version, "V3")));
  EXPECT_THAT(importing("V2"), ElementsAre(is_failure(Kind::missing_symbol, "f")));
  EXPECT_THAT(importing("V1"), IsEmpty());
}

TEST_F(Linking, ALibraryWithoutVersionsServesAnyVersion) {
  library("a.so", {.needed = {"libmath.so"}, .rpath = "$ORIGIN/new", .imports = {{"solve", "V9"}}});
  EXPECT_THAT(open("a.so"), IsEmpty());
}

TEST_F(Linking, AnUnversionedImportGetsAHiddenSymbolOnlyInTheOldestVersion) {
  library("libv.so", {.exports = {{"oldest", "V1", true}, {"retired", "V2", true}, {"current", "V3"}}});
  library("a.so", {.needed = {"libv.so"}, .rpath = "$ORIGIN", .imports = {{"oldest"}, {"current"}}});
  library("b.so", {.needed = {"libv.so"}, .rpath = "$ORIGIN", .imports = {{"retired"}}});
  EXPECT_THAT(open("a.so"), IsEmpty());
  EXPECT_THAT(open("b.so"), ElementsAre(is_failure(Kind::missing_symbol, "retired")));
}

TEST_F(Linking, AnAssumedDriverHasEverySymbolOfItsOwnButNoneOfTheRunTime) {
  library("a.so", {.needed = {"libcuda.so.1"}, .imports = {{"cuInit"}}});
  library("b.so", {.needed = {"libcuda.so.1"}, .imports = {{"cudaMalloc"}}});
  EXPECT_THAT(open("a.so"), ElementsAre(is_failure(Kind::missing_library, "libcuda.so.1")));
  LinkMap elsewhere(files, paths, true);
  EXPECT_THAT(elsewhere.open(at("a.so"), Scope::local), IsEmpty());
  EXPECT_TRUE(elsewhere.needed_the_driver());
  EXPECT_THAT(elsewhere.open(at("b.so"), Scope::local),
              ElementsAre(is_failure(Kind::missing_symbol, "cudaMalloc")));
}

TEST_F(Linking, APreloadableCopyIsTakenOnlyIfTheSearchFindsNone) {
  const LinkMap::Fallback copy = [&](const std::string& /*name*/) { return at("new/libmath.so"); };
  solver("finds_old.so", "$ORIGIN/old", "");
  solver("finds_none.so", "", "");
  EXPECT_THAT(process.open(at("finds_old.so"), Scope::local, copy),
              ElementsAre(is_failure(Kind::missing_symbol, "solve")));
  ASSERT_THAT(process.open(at("finds_none.so"), Scope::local, copy), IsEmpty());
  EXPECT_EQ(process.libraries().back().place.found_by, FoundBy::assumption);
}

}  // namespace
}  // namespace gpudibs::loader
