#include <tenon/contracts/db.hpp>
#include <tenon/contracts/events.hpp>
#include <tenon/tenon.hpp>

using namespace tenon;

TENON_MODULE(module) {
  events::subscribe(module, "broken", {{"*"}},
                    [](const events::Event&, Call&) -> Result<> { return fail(Code::conflict, "it broke"); });
  for (const std::string name : {"prompt", "durable"}) {
    events::subscribe(module, name, {{"clerk.note*"}, name == "durable"},
                      [name](const events::Event& event, Call& call) -> Result<> {
                        TENON_CHECK(db::query(call, "INSERT INTO hearer_heard VALUES ($1, $2)",
                                              {name, event.name + dump(event.payload)}, event.transaction));
                        return {};
                      });
  }
}
