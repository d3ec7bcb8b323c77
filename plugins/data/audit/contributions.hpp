// What the module is gathered from.
#pragma once

#include "tenon/contracts/audit.hpp"
#include "tenon/tenon.hpp"

namespace tenon::audit {

template <class Fields>
constexpr Fields with_short_names(Fields listed) {
  const auto shorten = [](std::string_view& name) {
    if (name == "runId" || name == "traceId") name.remove_suffix(2);
  };
  std::apply([&](auto&... each) { (shorten(each.rules.name), ...); }, listed);
  return listed;
}

/// A service's query as a verb's input, whose flags are --run and --trace.
template <class Query>
struct AsFlags : Query {
  static constexpr auto fields = with_short_names(Query::fields);
};

void add_tables(Module& module);
void add_calls(Module& module);
void add_changes(Module& module);
void add_entry_verbs(Module& module);

}  // namespace tenon::audit
