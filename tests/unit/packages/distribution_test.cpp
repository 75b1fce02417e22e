#include "packages/distribution.hpp"

#include <gmock/gmock.h>

namespace gpudibs::packages {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Record, GivesModulesAndBinariesByAbsolutePath) {
  Distribution distribution;
  add_record(distribution,
             "a/__init__.py,sha256=x,1\r\n\r\n"
             "\"a/one,two.so\",sha256=y,20\r\n"
             "../../libb.so.1,,\r\n"
             "../../../bin/tool,sha256=z,3\r\n"
             "a-1.dist-info/RECORD,,\r\n",
             "/env/lib/python/site");
  EXPECT_THAT(distribution.modules, ElementsAre("a"));
  EXPECT_THAT(distribution.binaries,
              ElementsAre(FieldsAre("/env/lib/python/site/a/one,two.so", "sha256=y", 20),
                          FieldsAre("/env/lib/libb.so.1", "", std::nullopt)));
}

TEST(Record, GivesTheNameToImport) {
  const auto name_in = [](const char* name, const char* record) {
    Distribution distribution{name};
    add_record(distribution, record, "/site");
    return import_name_of(distribution);
  };
  EXPECT_EQ(name_in("six", "six.py,,\n__pycache__/six.cpython-311.pyc,,"), "six");
  EXPECT_EQ(name_in("pyyaml", "_yaml/__init__.py,,\nyaml/__init__.py,,"), "yaml");
  EXPECT_EQ(name_in("faiss-gpu", "examples/__init__.py,,\nfaiss/__init__.py,,"), "faiss");
  EXPECT_EQ(name_in("protobuf",
                    "google/_upb/m.so,,\ngoogle/protobuf/a/__init__.py,,\ngoogle/protobuf/__init__.py,,"),
            "google.protobuf");
  EXPECT_EQ(name_in("headers", "include/a.h,,"), "");
}

TEST(CondaRecord, GivesTheSizesOfLibrariesThatAreNotLinks) {
  Distribution distribution;
  add_conda_record(distribution, R"({"files": ["lib/a.so", "lib/a.so.1", "a.txt"], "paths_data": {"paths": [
      {"_path": "lib/a.so", "path_type": "softlink", "size_in_bytes": 6},
      {"_path": "lib/a.so.1", "path_type": "hardlink", "size_in_bytes": 900}]}})",
                   "/env");
  EXPECT_THAT(distribution.binaries, ElementsAre(FieldsAre("/env/lib/a.so", "", std::nullopt),
                                                 FieldsAre("/env/lib/a.so.1", "", 900)));
}

}  // namespace
}  // namespace gpudibs::packages
