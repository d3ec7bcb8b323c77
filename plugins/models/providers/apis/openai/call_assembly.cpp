#include "apis/openai/call_assembly.hpp"

namespace tenon::providers {
namespace {

/// Whether the object `later` has all that the object `earlier` has.
bool supersedes(std::string_view later, std::string_view earlier) {
  const auto now = object_in(later);
  const auto before = now ? object_in(earlier) : std::nullopt;
  return before && std::ranges::all_of(before->get_ref<const Json::object_t&>(), [&](const auto& entry) {
           return member(*now, entry.first) == entry.second;
         });
}

}  // namespace

void CallAssembly::Draft::add_arguments(const std::string& more) {
  if (more.empty()) return;
  joined += more;
  // Servers send a placeholder first or last, all of it so far each time, or all of it again at the end.
  if (more.starts_with(restarted) || (restarted == "{}" && more.starts_with('{')) ||
      supersedes(more, restarted)) {
    restarted = more;
  } else if (more != "{}" || !object_in(restarted)) {
    restarted += more;
  }
}

bool CallAssembly::Draft::whole() const {
  return object_in(arguments()).has_value();
}

const std::string& CallAssembly::Draft::arguments() const {
  return joined == restarted || object_in(joined) || !object_in(restarted) ? joined : restarted;
}

CallAssembly::Draft* CallAssembly::nearest(const CallFragment& fragment) {
  const auto latest = [&](const auto& fits) -> Draft* {
    const auto found = std::find_if(drafts_.rbegin(), drafts_.rend(), fits);
    return found == drafts_.rend() ? nullptr : &*found;
  };
  const auto same_id = [&](const Draft& it) { return !it.id.empty() && it.id == fragment.id; };
  const auto same_index = [&](const Draft& it) { return !fragment.index || it.index == fragment.index; };
  if (Draft* found = latest([&](const Draft& it) { return same_id(it) && same_index(it); })) return found;
  if (Draft* found = latest(same_id)) return found;
  if (Draft* found = latest(same_index)) return found;
  // Arguments under an index that no call has.
  const bool headless = fragment.id.empty() && fragment.name.empty() && !drafts_.empty();
  return headless && !drafts_.back().name.empty() && !drafts_.back().whole() ? &drafts_.back() : nullptr;
}

bool CallAssembly::continues(const Draft& draft, const CallFragment& fragment) const {
  const bool same_id = !draft.id.empty() && draft.id == fragment.id;
  const bool other_id = !same_id && !draft.id.empty() && !fragment.id.empty();
  const auto arguments = trim(fragment.arguments);
  const bool opens = arguments.empty() || arguments.starts_with('{');
  if (fragment.name.empty() || draft.name.empty()) return !other_id || !opens || !draft.whole();

  if (fragment.name != draft.name) {  // The rest of a name, or another tool?
    if (other_id || !draft.joined.empty()) return false;
    return !toolbox_.offers(draft.name) || toolbox_.offers(concat(draft.name, fragment.name)) ||
           (same_id && fragment.name.starts_with(draft.name));
  }
  if (!opens) return !other_id || !draft.whole();
  if (other_id) return false;
  if (same_id && fragment.index != draft.index && arguments.empty()) return false;
  return !draft.whole() || draft.restarted == "{}" || (same_id && supersedes(arguments, draft.restarted));
}

void CallAssembly::add(const CallFragment& fragment) {
  Draft* draft = nearest(fragment);
  if (draft == nullptr || !continues(*draft, fragment)) draft = &drafts_.emplace_back(Draft{fragment.index});
  if (draft->id.empty()) draft->id = fragment.id;
  if (fragment.name.starts_with(draft->name)) draft->name.clear();
  draft->name += fragment.name;
  draft->add_arguments(fragment.arguments);
  if (!fragment.extra_content.is_null()) draft->extra_content = fragment.extra_content;
}

std::vector<Part> CallAssembly::finish() {
  std::vector<Part> calls;
  for (auto draft = drafts_.begin(); draft != drafts_.end(); ++draft) {
    const auto repeats = [&](const Draft& earlier) {
      const bool same_call = draft->id.empty() ? earlier.index == draft->index : earlier.id == draft->id;
      return same_call && earlier.name == draft->name &&
             (draft->joined.empty() || earlier.arguments() == draft->arguments());
    };
    if ((draft->name.empty() && draft->joined.empty()) || std::any_of(drafts_.begin(), draft, repeats))
      continue;
    calls.push_back({PartType::call, draft->arguments(), draft->id, draft->name});
    if (!draft->extra_content.is_null()) calls.back().native = Json{{"extra_content", draft->extra_content}};
  }
  return calls;
}

}  // namespace tenon::providers
