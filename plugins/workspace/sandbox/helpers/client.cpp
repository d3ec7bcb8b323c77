// The program `tenon` inside a sandbox.
#include "conversation.hpp"

int main(int count, char** arguments) {
  using namespace tenon::sandbox;
  const tenon::Descriptor host = connect_to_host();
  if (!host) return report_no_host();
  // A host that refuses does not read the request, and its answer is still there.
  send_frame(host.get(), FrameType::request,
             request_start() + pack({arguments + std::min(count, 1), arguments + count}));
  return converse(host.get()).status;
}
