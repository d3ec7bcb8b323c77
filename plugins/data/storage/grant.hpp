// What the presigned URL of a local object allows. The URL carries it, signed with a secret that all the
// processes of one database share.
#pragma once

#include "tenon/contracts/storage.hpp"

namespace tenon::storage {

struct Grant : Put {
  std::optional<std::string> blob;
  std::int64_t expires_ms = 0;
  static constexpr auto fields = std::tuple_cat(
      Put::fields,
      tenon::fields(field("blob", &Grant::blob, "Set for a download"), field("expires", &Grant::expires_ms)));
};

/// It fits one segment of a path.
Result<std::string> seal(const Grant& grant, Method method, const Call& call);
Result<Grant> unseal(std::string_view token, Method method, const Call& call);

}  // namespace tenon::storage
