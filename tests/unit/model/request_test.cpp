#include "model/request.hpp"

#include <gmock/gmock.h>

#include "gpudibs/errors.hpp"
#include "machines.hpp"
#include "model/request_options.hpp"

namespace gpudibs {
namespace {

TEST(Request, AListOfGpusTakesIndicesAsNumbers) {
  const Machine machine = machine_using({0, 0, 0});
  EXPECT_THAT(picked(select(machine, {.count = Count::all(), .exclude = {0}})), testing::ElementsAre(1, 2));
  EXPECT_THAT(picked(select(machine, {.count = Count::all(), .only = {0, "2"}})), testing::ElementsAre(0, 2));
  Request request;
  request.only = {0};
  request.only.push_back(0);
  request.only.push_back("1");
  EXPECT_THAT(request.only, testing::ElementsAre("0", "0", "1"));
  EXPECT_THROW(select(machine, {.exclude = {-1}}), InputError);
}

TEST(Request, ASizeWithNoUnitIsRefused) {
  const std::size_t twenty = 20;
  for (const Request& request :
       {Request{.mem = 20}, Request{.mem = twenty}, Request{.mem = 20'000}, Request{.mem = 0.5},
        Request{.mem = -1}, Request{.tolerate = 2}, Request{.min_total = 40}})
    EXPECT_THROW(validate(request), InputError);
  for (const Size size :
       {Size(0), Size(512_KiB), Size(1'073'741'824), Size(2e10), parse_size("20B"), Size::percent(5)})
    EXPECT_NO_THROW(validate({.mem = size}));
  EXPECT_EQ(parse_size("20B"), Size(20));
}

TEST(Request, AnErrorHasItsKindCauseAndRemedyAsFields) {
  try {
    validate({.mem = 20});
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::input);
    EXPECT_EQ(error.cause(), "mem: the size has no unit");
    EXPECT_EQ(error.remedy(), "Write it like 20_GiB or 512_MiB");
    EXPECT_EQ(error.what(), error.cause() + ". " + error.remedy());
  }
}

TEST(Request, AnOptionAsksForItsReadingsOnlyWhenItIsSet) {
  Request request;
  for (const RequestOption& option : request_options())
    EXPECT_FALSE(option.field.is_set(request)) << option.name;
  EXPECT_FALSE(needs_of(request).power);
  set_option(request, "max-power", "250W");
  EXPECT_TRUE(needs_of(request).power);
  EXPECT_FALSE(needs_of(request).temperature);
}

}  // namespace
}  // namespace gpudibs
