#include "model/request.hpp"

#include <gmock/gmock.h>

#include <map>

#include "gpudibs/errors.hpp"
#include "machines.hpp"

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
  EXPECT_TRUE(given_options(request).empty());
  EXPECT_FALSE(needs_of(request).power);
  set_option(request, "max-power", "250W");
  EXPECT_TRUE(needs_of(request).power);
  EXPECT_FALSE(needs_of(request).temperature);
}

TEST(Request, EveryOptionSurvivesBeingSentAsWords) {
  using Type = RequestOption::Type;
  const std::map<Type, std::string_view> samples{
      {Type::flag, "true"},   {Type::count, "2-3"},  {Type::integer, "2"},
      {Type::number, "62.5"}, {Type::size, "1500M"}, {Type::capability, "8.6"},
      {Type::text, "h100"},   {Type::gpus, "1,3"},   {Type::paths, "ops.so"}};
  for (const RequestOption& option : request_options()) {
    SCOPED_TRACE(option.name);
    const std::string_view last_choice = option.placeholder.substr(option.placeholder.rfind('|') + 1);
    Request sent;
    set_option(sent, option.name, option.type == Type::choice ? last_choice : samples.at(option.type));
    const std::vector<std::string> words = to_words(sent);
    Request received;
    for (std::size_t at = 0; at < words.size(); at += 2) set_option(received, words[at], words.at(at + 1));
    EXPECT_EQ(given_options(received), std::vector{option.name});
    EXPECT_EQ(to_words(received), words);
  }
}

}  // namespace
}  // namespace gpudibs
