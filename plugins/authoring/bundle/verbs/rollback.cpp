#include "change/change.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct RollbackInput {
  std::optional<std::uint64_t> to;
  std::optional<bool> project;
  static constexpr auto fields = tenon::fields(
      field("to", &RollbackInput::to,
            "A generation from `bundle history`; by default the one before the last change"),
      field("project", &RollbackInput::project,
            "This project's set, or with --no-project yours; by default the one that changed last"));
};

struct Past {
  std::uint64_t generation = 0;
  bool current = false;
  std::vector<std::string> bundles;
  Scope scope = Scope::user;
  static constexpr auto fields =
      tenon::fields(field("generation", &Past::generation), field("current", &Past::current),
                    field("bundles", &Past::bundles), field("scope", &Past::scope, "Whose set it is"));
};

Scope scope_of(const RollbackInput& input, const Instance& instance) {
  if (input.project) return *input.project ? Scope::project : Scope::user;
  const Store user(instance, Scope::user);
  const Store project(instance, Scope::project);
  if (!project.exists()) return Scope::user;
  if (input.to.value_or(0) != 0) return has(project.numbers(), *input.to) ? Scope::project : Scope::user;
  return project.current_number() >= user.current_number() ? Scope::project : Scope::user;
}

Result<Change> roll_back(const RollbackInput& input, Call& call) {
  TENON_TRY(transaction, Transaction::begin(call, scope_of(input, call.instance())));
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
  const bool recorded = current && current->recorded == true;
  TENON_TRY(lock, recorded ? LockFile::of_project(call.instance()) : LockFile{});
  TENON_CHECK(transaction->return_to(*number));
  change.generation = *number;
  if (!recorded) return change;
  lock.follow(current->bundles, target.bundles, {}, *transaction);
  TENON_CHECK(record_change(*transaction, *current, lock, change));
  return change;
}

Result<std::vector<Past>> list_history(const Nothing& /*input*/, Call& call) {
  std::vector<Past> history;
  for (const Store& set : sets_here(call.instance())) {
    for (const auto number : set.numbers()) {
      const auto generation = set.generation(number);
      if (!generation) continue;
      history.push_back({number, number == set.current_number().value_or(0), {}, set.scope()});
      for (const Installed& it : generation->bundles)
        history.back().bundles.push_back(concat(it.name, ' ', it.version));
    }
  }
  std::ranges::sort(history, [](const Past& one, const Past& other) {
    return std::tie(other.generation, one.scope) < std::tie(one.generation, other.scope);
  });
  return history;
}

}  // namespace

void add_rollback(Module& module) {
  module.verb("bundle rollback", "Undo the last install, removal or sync", roll_back).render(change_text);
  module.verb("bundle history", "List the sets of bundles that a rollback can reach", list_history)
      .read_only();
}

}  // namespace tenon::bundle
