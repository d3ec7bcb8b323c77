#include "tenon/contracts/doctor.hpp"
#include "tenon/contracts/model.hpp"
#include "tenon/tenon.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

Result<std::vector<doctor::Finding>> check_model(const Nothing& /*input*/, Call& call) {
  const auto facts = call.use(model::resolve);
  if (facts) return std::vector<doctor::Finding>{{doctor::Health::ok, concat("the model is ", facts->model)}};
  return std::vector<doctor::Finding>{{doctor::Health::warning,
                                       concat("`run` and `chat` have no model: ", facts.error().message),
                                       facts.error().hint}};
}

}  // namespace
}  // namespace tenon::runs

TENON_MODULE(module) {
  module.contribute("doctorCheck", "model", tenon::runs::check_model);
  tenon::runs::add_run_verb(module);
  tenon::runs::add_chat_verb(module);
  tenon::runs::add_acp_verb(module);
  tenon::runs::add_batch_verb(module);
  tenon::runs::add_history_verbs(module);
  tenon::runs::add_change_verbs(module);
  tenon::runs::add_agent_verbs(module);
  tenon::runs::add_approval_verbs(module);
}
