#include "methods/methods.hpp"
#include "tenon/support/number.hpp"

namespace tenon::mcp {

rpc::Outcome page_of(const Job& job, const char* name, std::vector<Json> items) {
  // Some clients read only the first page.
  constexpr std::size_t page_size = 1000;
  std::size_t first = 0;
  if (!job.asked().param("cursor").is_null()) {
    const auto cursor = parse_number<std::size_t>(text_of(job.asked().request.params, "cursor"));
    if (!cursor || *cursor > items.size())
      return rpc::refuse(rpc::invalid_params,
                         "that cursor is not one of this list's. Start again without it.");
    first = *cursor;
  }
  const std::size_t end = std::min(items.size(), first + page_size);
  Json page{{name, Json::array()}};
  for (std::size_t i = first; i < end; ++i) page[name].push_back(std::move(items[i]));
  if (end < items.size()) page["nextCursor"] = std::to_string(end);
  return page;
}

}  // namespace tenon::mcp
