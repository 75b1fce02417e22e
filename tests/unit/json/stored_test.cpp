#include "json/stored.hpp"

#include <gmock/gmock.h>

#include "json/read_result.hpp"

namespace gpudibs {
namespace {

TEST(StoredJson, AJobIsReadBackWithItsBytes) {
  JobSpec spec;
  spec.command = {"cat", "caf\xe9.txt"};
  spec.request = Request{.idle = true};
  spec.terms.time_limit = Seconds(90);
  Progress progress;
  progress.phase = Phase::ended;
  progress.outcome.status = 3;

  const StoredJob read = json::read_job(json::to_line(progress), json::to_line(spec));
  EXPECT_EQ(read.spec.command, spec.command);
  EXPECT_TRUE(read.spec.request.value_or(Request{}).idle);
  EXPECT_EQ(read.spec.terms.time_limit, Seconds(90));
  EXPECT_EQ(read.progress.phase, Phase::ended);
  EXPECT_EQ(read.progress.outcome.status, 3);
}

TEST(StoredJson, AnUnknownKeyIsSkippedAndANewerVersionRefused) {
  EXPECT_EQ(json::read_job(R"({"gpudibs_job": 2, "later": 1, "failures": 4})", "{}").progress.failures, 4);
  EXPECT_THAT([] { json::read_job(R"({"gpudibs_job": 99})", "{}"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("newer gpudibs")));
  EXPECT_THROW(json::read_job(R"({"gpudibs_job": 2)", "{}"), InputError);
}

TEST(ResultJson, NestedNamesAreJoinedAndNanIsKept) {
  const json::JobValues read = json::read_result(R"({"val": {"loss": NaN, "step": 3}, "note": "NaN!"})");
  EXPECT_THAT(read.values, testing::ElementsAre(testing::FieldsAre("val.loss", "NaN", false),
                                                testing::FieldsAre("val.step", "3", true),
                                                testing::FieldsAre("note", "NaN!", false)));
}

}  // namespace
}  // namespace gpudibs
