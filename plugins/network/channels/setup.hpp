// A channel's settings, and its adapter.
#pragma once

#include "tenon/contracts/channels.hpp"

namespace tenon::channels {

struct Part {
  std::string module;
  Capabilities capabilities;
};

struct Setup {
  std::string adapter;
  std::optional<Json> run;
  std::optional<std::string> job;
  std::optional<std::string> reply_via;
  static constexpr auto fields =
      tenon::fields(field("adapter", &Setup::adapter), field("run", &Setup::run), field("job", &Setup::job),
                    field("replyVia", &Setup::reply_via));

  Channel channel;
  std::optional<Part> sender;
  std::optional<Part> receiver;

  /// A channel takes nothing in unless its settings say what is to come of it.
  bool listens() const { return run || job; }
};

std::vector<std::string> channel_names(const Call& call);
Result<Setup> setup_of(const std::string& name, const Call& call);

}  // namespace tenon::channels
