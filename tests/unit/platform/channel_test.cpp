#include "platform/channel.hpp"

#include <gtest/gtest.h>

#include <future>

namespace gpudibs::platform {
namespace {

TEST(Channel, AMessageArrivesWholeHoweverLong) {
  const std::pair<File, File> ends = make_channel();
  const std::string sent = std::string("a\0b\n", 4) + std::string(4_MiB, 'x');
  std::future<bool> sending = std::async(std::launch::async, [&] { return send(ends.first, sent); });
  EXPECT_TRUE(receive(ends.second) == sent);
  EXPECT_TRUE(sending.get());
}

TEST(Channel, WhatWasSentOutlivesItsSenderButHalfAMessageIsNone) {
  auto [near, far] = make_channel();
  ASSERT_TRUE(send(near, "whole"));
  near.try_write(std::string("\1\1\0", 3));  // the start of a length
  near = File();
  EXPECT_EQ(receive(far), "whole");
  EXPECT_FALSE(receive(far));
  EXPECT_FALSE(send(far, "to nobody"));
}

}  // namespace
}  // namespace gpudibs::platform
