// `tenon acp`. A host has one project, and an editor's sessions each name their own and bring their own
// servers. So this process starts a host for each session, and passes the messages on.
#include <set>
#include <thread>

#include "acp/session.hpp"
#include "acp/wire.hpp"
#include "common/given_flags.hpp"
#include "common/mcp_settings.hpp"
#include "common/replacing.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/process.hpp"
#include "verbs.hpp"

namespace tenon::acp {
namespace {

struct AcpInput : runs::RunFlags {
  std::optional<std::string> session;
  static constexpr auto fields = std::tuple_cat(
      RunFlags::fields,
      tenon::fields(field("session", &AcpInput::session, "For the hosts that this verb starts")));
};

Json introduction() {
  const Json capabilities{
      {"loadSession", true},
      {"promptCapabilities", {{"image", true}, {"embeddedContext", true}}},
      {"mcpCapabilities", {{"http", true}, {"sse", true}}},
      {"sessionCapabilities",
       {{"list", Json::object()}, {"resume", Json::object()}, {"close", Json::object()}}}};
  return {{"protocolVersion", 1},
          {"agentCapabilities", capabilities},
          {"authMethods", Json::array()},
          {"agentInfo", {{"name", "tenon"}, {"title", "Tenon"}, {"version", TENON_VERSION}}}};
}

/// As the setting `mcpServers` has them.
Json servers_in(const Json& listed) {
  Json servers = Json::object();
  for (Json server : listed) {
    if (!server.is_object()) continue;
    for (const char* key : {"env", "headers"}) {
      Json by_name = Json::object();
      for (const Json& it : member(server, key)) by_name[text_of(it, "name")] = text_of(it, "value");
      server[key] = std::move(by_name);
    }
    if (!mcp::starts_tenon(server)) servers[text_of(server, "name")] = server;
  }
  return servers;
}

/// An editor has put in the variables already. What is left is text, which this default spells out.
std::string without_variables(std::string_view text) {
  return replace_all(text, "${", "${:-$}{");
}

/// A session's host. It ends once its input does.
class Child {
 public:
  Child(Wire& wire, Process process, Descriptor input, Descriptor output)
      : wire_(wire),
        process_(std::move(process)),
        input_(std::move(input)),
        reader_([this, output = std::move(output)] { pass_on(output); }) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { input_.close(); }

  void send(const rpc::Message& message, const std::string& line) {
    std::unique_lock lock(mutex_);
    if (message.is_request()) open_.insert(message.id);
    if (has_ended_) return refuse_open();
    lock.unlock();
    std::ignore = write_all(input_.get(), line + '\n', "a session");
  }

  bool has_ended() const { return has_ended_; }

 private:
  void pass_on(const Descriptor& output) {
    rpc::Lines lines;
    std::string buffer(64 << 10, '\0');
    for (ssize_t count = 0;
         (count = TEMP_FAILURE_RETRY(::read(output.get(), buffer.data(), buffer.size()))) > 0;) {
      lines.feed(std::string_view(buffer).substr(0, static_cast<std::size_t>(count)));
      while (auto line = lines.next()) take(std::move(line->text));
    }
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    refuse_open();
  }

  void take(std::string line) {
    const Json message = parse_json(line).value_or(Json());
    std::unique_lock lock(mutex_);
    // A host that cannot start, as with broken settings, says why as any verb does.
    if (!message.contains("jsonrpc"))
      return void(failure_ = message.contains("error") ? error_from_json(message["error"]) : failure_);
    if (!message.contains("method")) open_.erase(member(message, "id"));
    lock.unlock();
    wire_.write_line(std::move(line));
  }

  void refuse_open() {
    for (const Json& id : std::exchange(open_, {})) wire_.write(rpc::response(id, as_fault(failure_)));
  }

  Wire& wire_;
  Process process_;
  Descriptor input_;
  std::mutex mutex_;
  std::set<Json> open_;
  Error failure_{Code::unavailable, "this session's host has ended", "Load the session again."};
  std::atomic<bool> has_ended_ = false;
  std::jthread reader_;
};

class Door {
 public:
  explicit Door(Call& call) : call_(call), wire_(call) {}

  void serve() {
    wire_.read([this](const rpc::Message& message, const std::string& line) {
      const auto outcome = take(message, line);
      if (outcome && message.is_request()) wire_.write(rpc::response(message.id, *outcome));
    });
  }

 private:
  /// It gives nothing where a session answers.
  std::optional<rpc::Outcome> take(const rpc::Message& message, const std::string& line) {
    const auto& method = message.method;
    if (method == "initialize") greeting_ = dump(rpc::notification(method, message.params));
    if (method == "initialize") return introduction();
    if (method == "authenticate") return Json::object();
    if (method == "session/list") return list(message.params);
    const bool opens = has(std::array{"session/new", "session/load", "session/resume"}, method);
    if (!opens &&
        !has(std::array{"", "session/prompt", "session/cancel", "session/set_mode", "session/close"}, method))
      return rpc::refuse(rpc::method_not_found, concat("Tenon has no method '", method, "'"));
    const std::string asker = message.id.is_string() ? message.id : "";
    const std::string id(method == "session/new" ? random_token().substr(0, 12)
                         : method.empty()        ? asker.substr(0, asker.rfind(':'))
                                                 : text_of(message.params, "sessionId"));
    if (const auto started = opens ? start(id, message.params) : Result<>(); !started)
      return as_fault(started.error());
    const auto found = sessions_.find(id);
    if (found == sessions_.end())
      return rpc::refuse(resource_not_found, concat("no session '", id, "' is open"));
    if (method == "session/close") return sessions_.erase(found), Json::object();
    found->second.send(message, line);
    return std::nullopt;
  }

  /// It has this process's own flags.
  Result<> start(const std::string& id, const Json& params) {
    const std::string folder(text_of(params, "cwd"));
    if (!folder.starts_with('/') || id.empty())
      return fail(Code::validation, "a session needs an id, and an absolute path as its cwd",
                  "Name the project's folder.");
    sessions_.erase(id);
    TENON_TRY(words, own_command_line(call_.instance()));
    Launch launch{.arguments = std::move(words), .environment = current_environment()};
    launch.arguments.front() = call_.instance().host_folder("prefix") / "bin/tenon";
    launch.arguments.insert(launch.arguments.end(), {"--json", "-C", folder, "--session=" + id});
    if (const Json servers = servers_in(member(params, "mcpServers")); !servers.empty())
      launch.environment.insert(launch.environment.begin(),
                                concat(mcp::servers_variable, '=', without_variables(dump(servers))));
    TENON_TRY(input, make_pipe());
    TENON_TRY(output, make_pipe());
    launch.descriptors = {input.reader.get(), output.writer.get(), STDERR_FILENO};
    TENON_TRY(process, Process::start(launch));
    sessions_.try_emplace(id, wire_, std::move(process), std::move(input.writer), std::move(output.reader))
        .first->second.send({}, greeting_);
    return {};
  }

  rpc::Outcome list(const Json& params) const {
    const auto listed = call_.use(agent::list, {.all = true, .limit = 1000});
    if (!listed) return as_fault(listed.error());
    std::error_code absent;
    const std::string folder = std::filesystem::canonical(text_of(params, "cwd"), absent);
    Json sessions = Json::array();
    std::map<std::string, std::size_t> places;
    for (const agent::Summary& run : listed->runs) {
      if (run.parent || (!text_of(params, "cwd").empty() && !lies_in(folder, run.root))) continue;
      if (places.emplace(run.thread, sessions.size()).second)
        sessions.push_back({{"sessionId", run.thread}, {"cwd", run.root}, {"updatedAt", run.started}});
      // The oldest comes last.
      sessions[places[run.thread]]["title"] = run.task;
    }
    return Json{{"sessions", std::move(sessions)}};
  }

  Call& call_;
  Wire wire_;
  std::string greeting_;
  std::map<std::string, Child> sessions_;
};

Result<> serve(const AcpInput& input, Call& call) {
  TENON_CHECK(input.task(""));
  if (input.session) return serve_session(*input.session, input, call);
  if (call.info().caller.transport != "terminal")
    return fail(Code::forbidden, "acp is for an editor that starts Tenon", "Have it run `tenon acp`.");
  Door(call).serve();
  return {};
}

}  // namespace
}  // namespace tenon::acp

void tenon::runs::add_acp_verb(Module& module) {
  module.verb("acp", "Be an editor's agent, by the Agent Client Protocol", acp::serve).output(Output::raw);
}
