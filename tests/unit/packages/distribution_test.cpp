#include "packages/distribution.hpp"

#include <gmock/gmock.h>

namespace gpudibs::packages {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Metadata, HasRequirementsInEverySpelling) {
  const char* metadata =
      "Name: a\r\n"
      "Requires-Dist: Torch (==2.5.1)\r\n"
      "Requires-Dist: nvidia_nccl_cu12>=2.1,<3; platform_system == \"Linux\"\r\n"
      "Requires-Dist: jax[cuda] ~= 0.6 ; extra == 'gpu'\r\n"
      "Requires-Dist: b @ file:///b.whl#sha256=00\r\n"
      "\r\n"
      "Requires-Dist: only-in-the-description\r\n";
  EXPECT_THAT(
      parse_requirements(metadata),
      ElementsAre(FieldsAre("torch", "==2.5.1", false), FieldsAre("nvidia-nccl-cu12", ">=2.1,<3", false),
                  FieldsAre("jax", "~=0.6", true), FieldsAre("b", "", false)));
}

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

}  // namespace
}  // namespace gpudibs::packages
