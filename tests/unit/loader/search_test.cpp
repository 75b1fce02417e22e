#include "loader/search.hpp"

#include <gmock/gmock.h>

namespace gpudibs::loader {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

TEST(Search, GoesFromRpathToLibraryPathToRunpathToTheSystem) {
  const SearchPaths paths{.library_path = {"/variable"},
                          .cache = {{"liba.so", "/cached/liba.so"}, {"libb.so", "/cached/libb.so"}},
                          .default_folders = {"/lib"}};
  EXPECT_THAT(
      places_to_look("liba.so", paths, {"/rpath"}, {"/runpath"}),
      ElementsAre(FieldsAre("/rpath/liba.so", FoundBy::rpath),
                  FieldsAre("/variable/liba.so", FoundBy::library_path),
                  FieldsAre("/runpath/liba.so", FoundBy::runpath),
                  FieldsAre("/cached/liba.so", FoundBy::system), FieldsAre("/lib/liba.so", FoundBy::system)));
}

TEST(Search, TriesSubfoldersFirstAndTakesAnEmptyEntryForTheCurrentFolder) {
  EXPECT_THAT(places_to_look("liba.so", {.library_path = {""}, .subfolders = {"/v3", ""}}, {}, {}),
              ElementsAre(FieldsAre("./v3/liba.so", FoundBy::library_path),
                          FieldsAre("./liba.so", FoundBy::library_path)));
}

TEST(Search, TakesANameWithASlashAsItIs) {
  EXPECT_THAT(places_to_look("sub/liba.so", {.library_path = {"/variable"}}, {"/rpath"}, {}),
              ElementsAre(FieldsAre("sub/liba.so", FoundBy::path)));
}

TEST(Search, ExpandsOriginInBothSpellings) {
  EXPECT_THAT(expand_path_list("$ORIGIN/../lib:${ORIGIN}::/fixed", "/here"),
              ElementsAre("/here/../lib", "/here", "", "/fixed"));
  EXPECT_THAT(expand_path_list("", "/here"), IsEmpty());
}

}  // namespace
}  // namespace gpudibs::loader
