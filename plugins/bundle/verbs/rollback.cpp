#include "change/change.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct RollbackInput {
  std::optional<std::uint64_t> to;
  static constexpr auto fields =
      tenon::fields(field("to", &RollbackInput::to,
                          "A generation from `bundle history`; by default the one before the last change"));
};

struct Past {
  std::uint64_t generation = 0;
  bool current = false;
  std::vector<std::string> bundles;
  static constexpr auto fields =
      tenon::fields(field("generation", &Past::generation), field("current", &Past::current),
                    field("bundles", &Past::bundles));
};

Result<Change> roll_back(const RollbackInput& input, Call& call) {
  TENON_TRY(transaction, Transaction::begin(call));
  // A generation that is named is also the way out of one that is damaged.
  const auto current = transaction->current();
  if (!input.to) TENON_CHECK(current);
  const auto number = input.to ? input.to : current->previous;
  if (!number || !has(transaction->numbers(), *number)) {
    return fail(Code::not_found,
                number ? concat("generation ", *number, " is not kept") : "there is no change to undo",
                "`tenon bundle history` lists the generations.");
  }
  TENON_TRY(target, transaction->generation(*number));
  TENON_CHECK(transaction->check_links(target));
  for (const Installed& bundle : target.bundles) TENON_CHECK(transaction->check(bundle));
  TENON_TRY(change, plan_change(call, *transaction, current.value_or(Generation{}), target.bundles));
  TENON_CHECK(transaction->return_to(*number));
  change.generation = *number;
  return change;
}

Result<std::vector<Past>> list_history(const Nothing& /*input*/, Call& call) {
  const Store store(call.instance());
  std::vector<Past> history;
  for (const auto number : store.numbers()) {
    const auto generation = store.generation(number);
    if (!generation) continue;
    history.push_back({number, number == store.current_number().value_or(0)});
    for (const Installed& it : generation->bundles)
      history.back().bundles.push_back(concat(it.name, ' ', it.version));
  }
  std::ranges::reverse(history);
  return history;
}

}  // namespace

void add_rollback(Module& module) {
  module.verb("bundle rollback", "Undo the last install, removal or sync", roll_back).render(change_text);
  module.verb("bundle history", "List the sets of bundles that a rollback can reach", list_history)
      .read_only();
}

}  // namespace tenon::bundle
