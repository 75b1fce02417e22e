#include "platform/channel.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <future>

#include "gpudibs/units.hpp"

namespace gpudibs::platform {
namespace {

class Channel : public testing::Test {
 protected:
  void SetUp() override { std::tie(near, far) = make_channel().value_or(std::pair<Fd, Fd>()); }

  Fd near;
  Fd far;
};

TEST_F(Channel, WordsArriveWholeHoweverLong) {
  const Parcel sent{{"", std::string("a\0b\n", 4), std::string(4_MiB, 'x'), "last"}};
  std::future<bool> sending = std::async(std::launch::async, [&] { return send(near.get(), sent); });
  EXPECT_TRUE(receive(far.get()).value_or(Parcel{}).words == sent.words);
  EXPECT_TRUE(sending.get());
}

TEST_F(Channel, FilesStayWithTheirParcelAndCloseOnExec) {
  ASSERT_TRUE(send(near.get(), {{"before"}}));
  {
    Parcel sent;
    for (const int mode : {O_RDONLY, O_WRONLY}) sent.files.emplace_back(::open("/dev/null", mode));
    ASSERT_TRUE(send(near.get(), sent));
  }
  EXPECT_FALSE(receive(far.get()).value_or(Parcel{}).take_file());
  Parcel received = receive(far.get()).value_or(Parcel{});
  ASSERT_EQ(received.files.size(), 2);
  for (const int mode : {O_RDONLY, O_WRONLY}) {
    const Fd file = received.take_file();
    EXPECT_EQ(::write(file.get(), "x", 1) == 1, mode == O_WRONLY);
    EXPECT_EQ(::fcntl(file.get(), F_GETFD), FD_CLOEXEC);
  }
}

TEST_F(Channel, WhatWasSentOutlivesItsSenderButHalfAParcelIsNone) {
  ASSERT_TRUE(send(near.get(), {{"whole"}}));
  send_if_room(near.get(), {{std::string(16_MiB, 'x')}});
  near = Fd();
  EXPECT_EQ(receive(far.get()).value_or(Parcel{}).take_word(), "whole");
  EXPECT_FALSE(receive(far.get()));
  EXPECT_FALSE(send(far.get(), {{"to nobody"}}));
}

}  // namespace
}  // namespace gpudibs::platform
