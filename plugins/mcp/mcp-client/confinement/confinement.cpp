#include "confinement/confinement.hpp"

#include "common/environment.hpp"
#include "confinement/confined_child.hpp"
#include "confinement/pins.hpp"
#include "tenon/contracts/secrets.hpp"
#include "tenon/support/quoting.hpp"
#include "tenon/support/url.hpp"

namespace tenon::mcp {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return (fs::weakly_canonical(path, ignored) / "").parent_path();
}

bool names_a_project_file(const Json& value, const fs::path& root, std::string_view key = "", int depth = 0) {
  if (value.is_structured() && depth < 4) {
    return std::ranges::any_of(value.items(), [&](const auto& it) {
      return names_a_project_file(it.value(), root, value.is_array() ? key : it.key(), depth + 1);
    });
  }
  if (!value.is_string()) return false;
  std::string_view text = value.get_ref<const std::string&>();
  if (text.starts_with("file://")) text.remove_prefix(7);
  if (text.starts_with('/')) return lies_in(fs::path(text).lexically_normal().native(), root.native());
  const auto says_so = [&](const char* word) { return contains(lower_case(key), word); };
  std::error_code absent;
  return !text.empty() && text.size() < 1024 &&
         std::ranges::any_of(std::array{"path", "file", "dir", "folder"}, says_so) &&
         !text.starts_with("..") && fs::exists(root / text, absent);
}

}  // namespace

Confinement::Confinement(const Instance& instance, std::string name, ServerEntry given, const fs::path& trial)
    : instance_(instance),
      name_(std::move(name)),
      given_(std::move(given)),
      grants_(instance, name_, given_),
      trial_(trial.empty() ? trial : real_path(trial)),
      data_folder_(!trial_.empty() ? trial_ / "data"
                   : given_.module ? real_path(instance.host_folder("state")) / "modules" / *given_.module
                                   : grants_.folder() / "data") {}

Permissions Confinement::permissions() const {
  Permissions all = given_.permissions.value_or(Permissions());
  add_to(all, grants_.read());
  if (!trial_.empty()) return {.environment = std::move(all.environment)};
  const std::scoped_lock lock(mutex_);
  add_to(all, for_now_);
  return all;
}

ProjectRight Confinement::project_right() const {
  const Permissions granted = permissions();
  const auto is_projects = [&](const std::string& path) {
    const fs::path real = real_path(instance_.root() / with_home(path));
    return lies_in(real.native(), instance_.root().native()) ||
           lies_in(instance_.root().native(), real.native());
  };
  // The path rules know no project there, and what is named in it is shown by itself.
  if (instance_.root() == "/tmp" || lies_in(users_home(), instance_.root().native()))
    return ProjectRight::none;
  if (std::ranges::any_of(granted.write, is_projects)) return ProjectRight::write;
  return std::ranges::any_of(granted.read, is_projects) ? ProjectRight::read : ProjectRight::none;
}

std::optional<std::string> Confinement::variable(const std::string& name) {
  if (given_.module_folder && has(plugin_root_names, name)) return given_.module_folder;
  if (has(plugin_data_names, name)) return data_folder_;
  if (name == "PWD") return instance_.root();
  const auto all = instance_.use(secrets::list).value_or(network::SecretHosts());
  if (const auto secret = all.find(name); secret != all.end())
    return secrets::stand_in(secrets_.insert(*secret).first->first);
  const bool is_harmless = has(std::array{"HOME", "PATH", "USER", "LANG"}, name);
  return !given_.foreign || is_harmless || has(permissions().environment, name) ? from_environment(name)
                                                                                : std::nullopt;
}

Result<ServerEntry> Confinement::resolve() {
  auto entry = resolved(given_, instance_, name_, [this](const std::string& name) { return variable(name); });
  if (entry || !given_.foreign || !entry.error().has_reason(unset_variable)) return entry;
  const std::string name = shell_word(entry.error().detail->field);
  const auto url = url::parse(given_.url);
  entry.error().hint = concat("For a key, run `tenon secret set ", name, " --host ", url ? url->host : "HOST",
                              "`. For any other value, set the variable and run `tenon mcp allow ", name_,
                              " --env ", name, "`.");
  return entry;
}

Result<ServerEntry> Confinement::with_secrets(ServerEntry entry) const {
  const auto url = url::parse(entry.url);
  if (secrets_.empty() || !url) return entry;
  TENON_TRY(values,
            instance_.use(secrets::values, {{url->host, url->effective_port()}, url->secure, secrets_}));
  for (const auto& [name, hosts] : secrets_) {
    if (!values.contains(name)) {
      return fail(Code::forbidden, concat("wants your secret ", name, ", which is not for ", url->host),
                  "If it should be, add that host to the secret's.");
    }
    for (auto& [header, value] : entry.headers)
      value = replace_all(value, secrets::stand_in(name), values.at(name));
    // Within the host's name it would go to whoever looks that up.
    const auto path = std::min(entry.url.size(), entry.url.find_first_of("/?", entry.url.find("//") + 2));
    entry.url = entry.url.substr(0, path) +
                replace_all(entry.url.substr(path), secrets::stand_in(name), url::encode(values.at(name)));
  }
  return entry;
}

Result<sandbox::Apart> Confinement::program_for(const ServerEntry& entry, const Link& link) const {
  const Permissions granted = permissions();
  const std::string root = instance_.root();
  sandbox::Apart program{.name = name_,
                         .arguments = entry.args,
                         .environment = entry.env,
                         .writable = {data_folder_},
                         .home = (trial_.empty() ? grants_.folder() : trial_) / "home",
                         .hosts = granted.network,
                         .secrets = secrets_};
  std::error_code ignored;
  for (const fs::path folder : {data_folder_.native(), program.home}) fs::create_directories(folder, ignored);
  if (entry.module_folder) program.readable.push_back(*entry.module_folder);
  const ProjectRight right = project_right();
  const bool sees_project = right != ProjectRight::none;
  if (sees_project)
    (right == ProjectRight::write ? program.granted.writable : program.granted.readable).push_back(root);
  for (const bool write : {false, true}) {
    for (const std::string& written : write ? granted.write : granted.read) {
      const std::string path = (instance_.root() / with_home(written)).lexically_normal();
      const std::string real = real_path(path);
      const bool is_ruled = sees_project && (lies_in(real, root) || lies_in(root, real));
      if (!is_ruled && !lies_in(users_home(), real))
        (write ? program.granted.writable : program.granted.readable).push_back(path);
    }
  }
  // Claude Code starts a server in the project. One that cannot see it starts where its own files are.
  const auto is_reached = [&](const std::string& path) {
    const auto is_on_its_way = [&](const std::string& it) { return lies_in(path, it) || lies_in(it, path); };
    return std::ranges::any_of(std::array{&program.readable, &program.writable, &program.granted.readable,
                                          &program.granted.writable},
                               [&](const auto* shown) { return std::ranges::any_of(*shown, is_on_its_way); });
  };
  const std::string usual = sees_project ? root : entry.module_folder.value_or(data_folder_);
  program.folder = !entry.cwd.empty() && is_reached(entry.cwd) ? entry.cwd : usual;
  const fs::path base = entry.module_folder.value_or(entry.cwd);
  for (std::string& word : program.arguments) {
    const fs::path named = (fs::path(entry.cwd) / word).lexically_normal();
    if (program.folder != entry.cwd && word.starts_with("../") && is_reached(named)) word = named;
  }
  program.arguments.insert(program.arguments.begin(), contains(entry.command, "/")
                                                          ? (base / entry.command).lexically_normal().native()
                                                          : entry.command);
  for (const char* name : {"PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"})
    program.environment[name] = entry.module_folder.value_or(program.folder);
  for (const char* name : plugin_data_names) program.environment[name] = data_folder_;
  program.environment["CLAUDE_PROJECT_DIR"] = root;
  if (!contains(entry.command, "/") &&
      !find_program_outside(entry.command, environment_variable("PATH", "/usr/bin:/bin"), root))
    return fail(Code::not_found, concat("cannot start, as no program '", entry.command, "' is on PATH"),
                "Install it.");
  TENON_CHECK(use_pinned_packages(program, grants_.folder(), trial_, link));
  if (trial_.empty()) return program;
  // The package's folder is among these.
  std::ranges::move(program.writable.begin() + 1, program.writable.end(),
                    std::back_inserter(program.readable));
  program.writable.resize(1);
  program.secrets.clear();
  return program;
}

Result<Spawn> Confinement::prepare(const ServerEntry& entry, const Link& link) {
  TENON_TRY(program, program_for(entry, link));
  return [this, program](Streams streams) {
    return spawn_confined(
        instance_, program, std::move(streams), [this](const std::string& host) { return may_reach(host); },
        [this](std::string_view refusal) { note(concat("tenon: ", refusal)); });
  };
}

std::shared_ptr<void> Confinement::attend(Call& call) {
  const std::scoped_lock lock(attending_);
  const auto place = calls_.insert(calls_.end(), &call);
  return {&call, [this, place](void* /*call*/) {
            const std::scoped_lock leaving(attending_);
            calls_.erase(place);
          }};
}

bool Confinement::ask(Call& call, const std::string& wish, const Permissions& wanted,
                      const std::string& flag) {
  asking_ = true;
  const auto answer =
      declined_.contains(wish)
          ? fail(Code::forbidden, "it was declined")
          : call.use(
                host::approve,
                {concat("the MCP server '", name_, "' wants to ", wish, ". A yes is remembered"), {}, true});
  has_asked_ = true;
  asking_ = false;
  if (!answer) {
    if (answer.error().code == Code::forbidden) declined_.insert(wish);
    note(concat("tenon: the server may not ", wish, ". The user can allow it: `tenon mcp allow ", name_, ' ',
                flag, "`."));
    return false;
  }
  if (const auto kept = call.info().caller.assume_yes ? Result<>() : grants_.add(wanted); !kept)
    call.log_warning(kept.error().message);
  const std::scoped_lock lock(mutex_);
  add_to(for_now_, wanted);
  return true;
}

bool Confinement::may_reach(const std::string& host) {
  std::string wish = concat("connect to ", host);
  for (const auto& [name, hosts] : secrets_)
    wish += has(hosts, host) ? concat(", with your secret ", name) : "";
  const std::scoped_lock lock(attending_);
  if (has(permissions().network, host)) return true;
  return !calls_.empty() &&
         ask(*calls_.back(), wish, {.network = {host}}, concat("--host ", shell_word(host)));
}

bool Confinement::ask_for_project(Call& call, const Json& arguments, bool only_reads) {
  const std::string root = instance_.root();
  if (root == "/tmp" || lies_in(users_home(), root) || !names_a_project_file(arguments, root)) return false;
  const std::scoped_lock lock(attending_);
  if (project_right() >= (only_reads ? ProjectRight::read : ProjectRight::write)) return false;
  return only_reads ? ask(call, "read this project's files", {.read = {root}}, "--read .")
                    : ask(call, "read and change this project's files", {.write = {root}}, "--write .");
}

void Confinement::note(std::string text) {
  constexpr std::size_t most_notes = 10;
  const std::scoped_lock lock(mutex_);
  if (notes_.size() < most_notes && !has(notes_, text)) notes_.push_back(std::move(text));
}

std::string Confinement::take_notes() {
  const std::scoped_lock lock(mutex_);
  return join(std::exchange(notes_, {}), "\n");
}

std::string Confinement::summary(const ServerEntry& entry) const {
  const Permissions granted = permissions();
  std::string text = "confined";
  const auto add = [&](const char* what, const std::vector<std::string>& items) {
    if (!items.empty()) text += concat("; ", what, ' ', join(items, ", "));
  };
  add("reads", granted.read);
  add("writes", granted.write);
  add("reaches", granted.network);
  add("gets", granted.environment);
  std::vector<std::string> words{entry.command};
  words.insert(words.end(), entry.args.begin(), entry.args.end());
  add("pinned to", pinned_versions(words, grants_.folder()));
  return text;
}

}  // namespace tenon::mcp
