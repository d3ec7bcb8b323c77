#include "contexts.hpp"

#include "tenon/support/file.hpp"
#include "tenon/support/url.hpp"

namespace tenon::remotes {
namespace {

Result<std::filesystem::path> file_of(const Instance& instance, const std::string& name) {
  if (name.empty() || name.size() > 64 || url::encode(name) != name || name.starts_with('.'))
    return fail(Code::validation, concat("'", name, "' cannot name a remote"),
                "Use at most 64 letters, digits, - and _.");
  return instance.state_folder() / (name + ".json");
}

Error unknown_remote(const std::string& name, const Contexts& saved) {
  std::vector<std::string_view> names;
  for (const auto& [known, context] : saved) names.push_back(known);
  return {Code::not_found, concat("no remote is named '", name, "'"),
          did_you_mean(name, names,
                       "Give a URL such as http://127.0.0.1:7420, or save one with `tenon remote add`.")};
}

Result<Context> find_context(const Wanted& wanted, Call& call) {
  TENON_TRY(saved, read_contexts(call.instance()));
  if (const auto named = saved.find(wanted.remote); named != saved.end()) return named->second;
  if (!contains(wanted.remote, "://")) return fail(unknown_remote(wanted.remote, saved));
  TENON_TRY(address, base_url_of(wanted.remote));
  for (const auto& [name, context] : saved) {
    if (context.url == address && !key_in_environment()) return context;
  }
  return Context{address, key_in_environment()};
}

}  // namespace

Result<Contexts> read_contexts(const Instance& instance) {
  Contexts saved;
  std::error_code fault;
  for (std::filesystem::directory_iterator it(instance.state_folder(), fault), end; !fault && it != end;
       it.increment(fault)) {
    if (it->path().extension() != ".json") continue;
    TENON_TRY(text, read_file(it->path()));
    auto context = parse_json(text).and_then(decode<Context>);
    if (!context)
      return fail(Code::validation, concat(it->path().native(), " is damaged"),
                  "Remove it, and add that remote again.");
    saved[it->path().stem()] = std::move(*context);
  }
  return saved;
}

Result<> save_context(const Instance& instance, const std::string& name, const Context& context) {
  TENON_TRY(file, file_of(instance, name));
  return replace_file(file, dump(encode(context), 2) + '\n', {.mode = 0600});
}

Result<> remove_context(const Instance& instance, const std::string& name) {
  TENON_TRY(file, file_of(instance, name));
  if (::unlink(file.c_str()) == 0) return {};
  if (errno != ENOENT) return fail(system_error("remove", file.native()));
  return fail(unknown_remote(name, read_contexts(instance).value_or(Contexts())));
}

Result<std::string> base_url_of(std::string_view text) {
  const auto parsed = url::parse(text);
  // The text may hold a password, so the message does not repeat it.
  if (!parsed || !parsed->query.empty())
    return fail(Code::validation, "the server's URL is not valid",
                "Write it like https://tenon.example, without a user or a query.");
  return parsed->origin() + parsed->path.substr(0, parsed->path.find_last_not_of('/') + 1);
}

std::optional<std::string> key_in_environment() {
  const char* key = std::getenv("TENON_API_KEY");
  return key == nullptr || trim(key).empty() ? std::nullopt : std::optional<std::string>(trim(key));
}

void add_find_service(Module& module) {
  module.service(find, find_context).read_only();
}

}  // namespace tenon::remotes
