// Which of GitHub's events start what. This does no I/O.
#pragma once

#include "tenon/contracts/agent.hpp"

namespace tenon::github {

struct Rule {
  std::string on;
  std::string repository = "*/*";
  std::string mentions;
  bool anyone = false;
  std::optional<agent::Task> run;
  std::optional<std::string> job;
  static constexpr auto fields =
      tenon::fields(field("on", &Rule::on), field("repository", &Rule::repository).defaulted(),
                    field("mentions", &Rule::mentions).defaulted(), field("anyone", &Rule::anyone),
                    field("run", &Rule::run), field("job", &Rule::job));
};

struct Delivery {
  std::string event;  ///< With its action.
  std::string id;
  Json payload;
  static constexpr auto fields =
      tenon::fields(field("event", &Delivery::event), field("delivery", &Delivery::id),
                    field("payload", &Delivery::payload));
};

bool applies(const Rule& rule, const Delivery& delivery);

/// The rule's task, with what happened attached as outside content. Each issue or pull request is a thread.
agent::Task task_for(agent::Task task, const Delivery& delivery);

}  // namespace tenon::github
