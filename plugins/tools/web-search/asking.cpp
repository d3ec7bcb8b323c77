// The request that both shipped engines make.
#include "contributions.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::search {

Result<Json> ask_engine(const Call& call, std::string_view engine, const http::Request& request,
                        std::string_view refused) {
  http::Request bounded = request;
  bounded.headers["Accept"] = "application/json";
  bounded.max_bytes = std::uint64_t{8} << 20;
  bounded.timeout_ms = 30'000;
  TENON_TRY(response, http::fetch(call, bounded));
  const auto said = concat(engine, " answered with status ", response.status);
  auto answer = parse_json(response.body, engine, {.duplicate_keys = true});
  // Brave answers 422 both to a wrong key and to a wrong parameter, and says where the fault lies.
  const Json error = answer ? member(*answer, "error") : Json();
  for (const Json& it : member(member(error, "meta"), "errors")) {
    const Json& place = member(it, "loc");
    if (response.ok() || !place.is_array() || place.size() < 2 || place[0] != "query") continue;
    return fail(
        Code::validation,
        printable(concat(engine, " refused ", dump(place[1]), ": ", utf8_prefix(text_of(it, "msg"), 600))),
        "Change that, or leave it out.");
  }
  if (has(std::array{401, 403, 422}, response.status))
    return fail(Code::unauthorized, said, std::string(refused));
  if (response.status == 429)
    return fail(Code::unavailable, concat(engine, "'s rate limit is reached"),
                "Wait, and search less often.");
  if (!response.ok())
    return fail(Code::unavailable, said, "Try again later, or check its address in the setting `search`.");
  if (answer && answer->is_object()) return answer;
  return fail(Code::unavailable, concat(engine, " answered with no JSON object"),
              "Check its address in the setting `search`.");
}

}  // namespace tenon::search
