// A message over a local socket, with one descriptor attached.
#pragma once

#include <sys/socket.h>

#include <cstring>

#include "tenon/support/file.hpp"

namespace tenon {

/// As send(). A negative `attached` stands for none.
inline ssize_t send_with_descriptor(int socket, iovec content, int attached, int flags = 0) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof attached)> rights{};
  msghdr header{
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
  cmsghdr* part = CMSG_FIRSTHDR(&header);
  *part = {.cmsg_len = CMSG_LEN(sizeof attached), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(part), &attached, sizeof attached);
  if (attached < 0) header.msg_controllen = 0;
  return TEMP_FAILURE_RETRY(::sendmsg(socket, &header, flags | MSG_NOSIGNAL));
}

/// As recv(). There is room for one descriptor alone, so the kernel closes any more that a peer sends.
inline ssize_t receive_with_descriptor(int socket, iovec content, Descriptor& attached) {
  int number = -1;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof number)> rights{};
  msghdr header{.msg_iov = &content,
                .msg_iovlen = 1,
                .msg_control = rights.data(),
                .msg_controllen = CMSG_LEN(sizeof number)};
  const auto size = TEMP_FAILURE_RETRY(::recvmsg(socket, &header, MSG_CMSG_CLOEXEC));
  if (const cmsghdr* part = size > 0 ? CMSG_FIRSTHDR(&header) : nullptr;
      part != nullptr && part->cmsg_type == SCM_RIGHTS && part->cmsg_len == CMSG_LEN(sizeof number)) {
    std::memcpy(&number, CMSG_DATA(part), sizeof number);
    attached = Descriptor(number);
  }
  return size;
}

}  // namespace tenon
