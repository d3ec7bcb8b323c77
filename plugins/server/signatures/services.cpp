#include "contributions.hpp"
#include "schemes.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::signatures {

void add_services(Module& module) {
  module
      .service(sign_service, [](const Signing& wanted,
                                Call& call) { return sign_body(wanted, call.bytes(), now_ms() / 1000); })
      .read_only()
      .serves_confined();
  module
      .service(verify_service, [](const Verifying& wanted,
                                  Call& call) { return verify_body(wanted, call.bytes(), now_ms() / 1000); })
      .read_only()
      .serves_confined();
}

}  // namespace tenon::signatures
