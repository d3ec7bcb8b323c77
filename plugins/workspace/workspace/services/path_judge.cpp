// The path rules, for the path arguments of an agent's call.
#include "services/services.hpp"
#include "sessions.hpp"
#include "tenon/contracts/path_rules.hpp"

namespace tenon::workspace {
namespace {

Result<std::string> real_argument(View& view, const std::string& path, bool write) {
  // It names no file, and many a tool takes it for none.
  if (path.empty()) return path;
  TENON_TRY(target, view.admit(path, {.write = write}));
  // A link within the project stays one, as at the terminal: a handler may mean the link itself.
  const std::string name = path.substr(path.rfind('/') + 1);
  if (target.shown().starts_with('/') || name.empty() || name == "." || name == "..") return target.real();
  const auto link = view.admit(path, {.follow = false});
  if (!link || link->shown().starts_with('/') || link->real() == target.real()) return target.real();
  // The handler may then replace the link, which a rule may protect.
  return view.admit(path, {.write = write, .follow = false}).map([](const JailedPath& it) {
    return it.real();
  });
}

Result<std::vector<std::string>> judge_arguments(const host::PathArguments& given, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  View view = current->view(call, given.write ? Purpose::writing : Purpose::reading);
  std::vector<std::string> judged;
  for (const std::string& path : given.paths) {
    TENON_TRY(real, real_argument(view, path, given.write));
    judged.push_back(std::move(real));
  }
  return judged;
}

}  // namespace

void add_path_judge(Module& module) {
  module.contribute(std::string(host::path_judge_kind), "rules", judge_arguments);
}

}  // namespace tenon::workspace
