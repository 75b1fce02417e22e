#include "packages/requirement.hpp"

#include <gmock/gmock.h>

#include "base/transformed.hpp"

namespace gpudibs::packages {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

MarkerValues on_linux() {
  return {{"python_version", "3.11"}, {"sys_platform", "linux"}, {"platform_machine", "x86_64"}};
}

TEST(Metadata, HasRequirementsInEverySpelling) {
  const char* metadata =
      "Name: a\r\n"
      "Requires-Dist: Torch (==2.5.1)\r\n"
      "Requires-Dist: nvidia_nccl_cu12>=2.1,<3; sys_platform == \"linux\"\r\n"
      "Requires-Dist: colorama; sys_platform == \"win32\"\r\n"
      "requires-dist: jax[cuda, K8s] ~= 0.6 ; extra == 'All_GPU' or extra == 'jax'\r\n"
      "Requires-Dist: old; python_version < '3.9' and extra == 'jax'\r\n"
      "Requires-Dist: b @ file:///b.whl#sha256=00\r\n"
      "Requires-Dist: --index-url=file:///elsewhere\r\n"
      "\r\n"
      "Requires-Dist: only-in-the-description\r\n";
  EXPECT_THAT(parse_requirements(metadata, on_linux()),
              ElementsAre(Requirement{"torch", "==2.5.1"}, Requirement{"nvidia-nccl-cu12", ">=2.1,<3"},
                          Requirement{"jax", "~=0.6", {"cuda", "k8s"}, {"all-gpu", "jax"}},
                          Requirement{.name = "b", .is_url = true}));
}

TEST(Marker, FollowsPythonsPrecedenceAndComparesVersionsAsNumbers) {
  for (const char* marker :
       {"", "python_version >= '3.9'", "'3.9'<python_version", "'linux' in sys_platform",
        "platform_machine not in 'arm64 aarch64'", "sys_platform == 'linux' or extra == 'a' and extra == 'b'",
        "(sys_platform != 'darwin') and (python_version == '3.11' or python_version == '3.12')"})
    EXPECT_TRUE(is_true(marker, on_linux(), "")) << marker;
  for (const char* marker :
       {"python_version < '3.9'", "(sys_platform == 'linux' or extra == 'a') and extra == 'b'",
        "platform_release != '5'", "(sys_platform == 'linux'", "'", "and"})
    EXPECT_FALSE(is_true(marker, on_linux(), "")) << marker;
  EXPECT_FALSE(is_true(std::string(100'000, '('), on_linux(), ""));
}

TEST(Message, HasTheRequirementsThatItSpellsOut) {
  const auto in = [](const char* message) {
    return transformed(requirements_in_message(message), &Requirement::text);
  };
  EXPECT_THAT(in("MMCV==2.2.0 is used. Please install mmcv>=2.0.0rc4, <2.2.0."),
              ElementsAre("mmcv==2.2.0", "mmcv>=2.0.0rc4,<2.2.0"));
  EXPECT_THAT(in("it needs protoc >= 3.19, or more"), ElementsAre("protoc>=3.19"));
  EXPECT_THAT(in("<class 'a'> has size=3, and a -> b! <"), IsEmpty());
}

}  // namespace
}  // namespace gpudibs::packages
