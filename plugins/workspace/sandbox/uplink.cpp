#include "uplink.hpp"

#include "common/broker_link.hpp"
#include "frames.hpp"
#include "shell_memory.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/secrets.hpp"
#include "view/paths.hpp"

namespace tenon::sandbox {
namespace {

std::string command_of(const Job& job) {
  return job.command.empty() ? join(job.arguments, " ") : job.command;
}

network::Answer ask_about(const network::Question& question, const Call& call, const Job& job) {
  if (job.may_reach) {
    return {question.host, job.may_reach(question.host) ? network::Term::sandbox : network::Term::refused,
            "it was not allowed"};
  }
  const std::string command = command_of(job);
  const auto first_line = utf8_prefix(std::string_view(command).substr(0, command.find('\n')), 120);
  const auto answer = call.use(
      host::approve_for_project,
      {concat('`', first_line, first_line.size() < command.size() ? " ...`" : "`", " connects to ",
              question.host, question.remark),
       Json{{"always", concat("connections to ", question.host)}, {"setting", "permissions.network.allow"}},
       true});
  if (!answer) {
    return {question.host, network::Term::refused,
            answer.error().code == Code::approval_required ? "it is not listed, and nobody is there to ask"
                                                           : answer.error().message};
  }
  // A run has an answer of its own for its thread. Elsewhere, as over MCP, a yes holds for the shell's
  // session.
  return {question.host, answer->for_project    ? network::Term::project
                         : run_of(call).empty() ? network::Term::sandbox
                                                : network::Term::command};
}

std::vector<std::string> hosts_of(const std::vector<network::Registry>& registries) {
  std::vector<std::string> entries;
  for (const network::Registry& registry : registries) {
    if (const auto url = url::parse(registry.url); url && url->port)
      entries.push_back(concat(url->host, ':', *url->port));
  }
  return entries;
}

std::vector<std::uint16_t> forwarded_ports(const Instance& instance,
                                           const std::vector<network::Registry>& registries) {
  auto entries = instance.settings<std::vector<std::string>>("permissions.network.allow")
                     .value_or(std::vector<std::string>());
  std::ranges::move(hosts_of(registries), std::back_inserter(entries));
  auto ports = network::machine_ports(entries);
  // The broker then says how to allow it. A port that nothing has on this machine stays the sandbox's own.
  for (const auto port : network::machine_ports(hosts_of(registries_of_project(instance.root())))) {
    if (!has(ports, port) && network::is_taken(port)) ports.push_back(port);
  }
  return ports;
}

/// Those that the user has set, and those that npm, pip and uv use where nothing is.
void add_registries(Reach& reach, std::vector<network::Registry>& registries) {
  if (!reach.registries) return registries.clear();
  registries.insert(registries.end(), {{"npm", "https://registry.npmjs.org"},
                                       {"pip", "https://pypi.org"},
                                       {"pip", "https://files.pythonhosted.org"}});
  for (const network::Registry& registry : registries) {
    if (const auto url = url::parse(registry.url))
      reach.hosts.push_back(concat(url->host, ':', url->effective_port()));
  }
}

/// Where pnpm cannot link from its store, it would make another in the project.
void place_pnpm_store(const Instance& instance, Furnishings& inside) {
  if (!is_present(instance.root() / "package.json")) return;
  const std::string home = home_folder();
  inside.files[home + "/.config/pnpm/rc"] = concat("store-dir=", home, "/.local/share/pnpm/store\n");
}

/// The user's own, where they lie outside the system's folders.
void bring_authorities(Furnishings& inside) {
  for (const char* name : network::authority_variables) {
    const std::string file(variable(name));
    if (!file.starts_with('/')) continue;
    const bool is_shown = file.starts_with("/etc/") || file.starts_with("/usr/");
    const auto& inner = inside.variables[name] = is_shown ? file : concat(runtime_folder, '/', name, ".pem");
    if (!is_shown) inside.files[inner] = network::certificates_in(file);
  }
}

}  // namespace

Result<std::shared_ptr<Uplink>> Uplink::make(const Instance& instance, bool uses_secrets,
                                             std::optional<Reach> reach, Descriptor& inner) {
  auto uplink = std::make_shared<Uplink>();
  TENON_TRY(ends, make_sockets(SOCK_SEQPACKET));
  uplink->link_ = std::move(ends[0]);
  inner = std::move(ends[1]);
  Furnishings& inside = uplink->furnishings_;
  uplink->registries_ = find_registries(inside);
  place_pnpm_store(instance, inside);
  inside.variables.merge(network::proxy_environment());
  if (reach) {
    add_registries(*reach, uplink->registries_);
    uplink->name_ = concat(reach->name, '#', uplink->name_);
    uses_secrets = !reach->secrets.empty();
  }
  uplink->ports_ =
      reach ? network::machine_ports(reach->hosts) : forwarded_ports(instance, uplink->registries_);
  uplink->reach_ = std::move(reach);
  uplink->uses_secrets_ = uses_secrets && !instance.setting("secrets").empty();
  instance.state<Uplinks>().add(uplink);
  if (!uplink->uses_secrets_) {
    bring_authorities(inside);
    return uplink;
  }

  // Programs read the authorities that they trust before they connect.
  TENON_TRY(attached, uplink->attach(instance));
  const auto file = concat(runtime_folder, "/authorities.pem");
  inside.files[file] = std::move(attached.authorities);
  for (const char* name : network::authority_variables) inside.variables[name] = file;
  for (const std::string& name : attached.secrets) inside.variables[name] = secrets::stand_in(name);
  return uplink;
}

Result<network::Attached> Uplink::attach(const Link& link) {
  const std::scoped_lock lock(attaching_);
  if (attached_) return network::Attached();
  network::Attaching wanted{name_, ::getpid(), link_.get(), alarm_.descriptor()};
  wanted.registries = registries_;
  if (reach_) {
    wanted.hosts = reach_->hosts;
    wanted.secrets = reach_->secrets;
  }
  if (!uses_secrets_) wanted.secrets.emplace();
  auto attached = link.use(network::attach, wanted);
  attached_ = attached.has_value();
  return attached;
}

std::array<pollfd, 2> Uplink::watched() const {
  return {{{attached_ || closed_ ? -1 : link_.get(), POLLIN}, {alarm_.descriptor(), POLLIN}}};
}

void Uplink::look(const Link& link, const Job& job) {
  if (attached_ || closed_) return;
  char first = 0;
  const auto waiting = ::recv(link_.get(), &first, 1, MSG_PEEK | MSG_DONTWAIT);
  closed_ = waiting == 0;
  if (waiting <= 0) return;
  const auto attached = attach(link);
  if (attached) return;
  const std::scoped_lock lock(attaching_);
  closed_ = true;
  link_.close();
  job.on_notice(concat("the sandbox has no network: ", attached.error().message), attached.error().hint);
}

Result<network::News> Uplink::consult(const Call& call, const Job& job, network::Consulting given) const {
  if (!attached_) return network::News();
  given.name = name_;
  auto news = call.use(network::consult, given, job.options);
  // Nothing runs beneath a cancelled call, and the broker must still learn that the command is over.
  if (!news && call.cancelled()) news = call.instance().use(network::consult, {name_});
  TENON_CHECK(news);
  for (const network::Notice& notice : news->notices) job.on_notice(notice.message, notice.hint);
  return news;
}

void Uplink::begin(const Call& call, const Job& job) {
  std::ignore = consult(call, job, {.command = command_of(job)});
}

Result<bool> Uplink::attend(const Call& call, const Job& job, const std::function<void(bool)>& pause) {
  look(call.instance(), job);
  alarm_.clear();
  bool refused_anew = false;
  for (network::Consulting given{.command = command_of(job)};;) {
    TENON_TRY(news, consult(call, job, given));
    for (const network::Notice& notice : news.notices)
      refused_anew |= notice.refused && refused_.insert(notice.host).second;
    // A server is one long command, and whoever calls it next may be there to ask.
    if (!news.question && reach_ && given.answer && given.answer->term == network::Term::refused) {
      std::ignore = consult(call, job, {});
      begin(call, job);
    }
    if (!news.question) return refused_anew;
    pause(true);
    given.answer = ask_about(*news.question, call, job);
    pause(false);
  }
}

void Uplink::end(const Call& call, const Job& job) {
  look(call.instance(), job);
  std::ignore = consult(call, job, {});
}

Result<std::uint16_t> Uplink::publish(const Link& link, std::uint16_t port) {
  TENON_CHECK(attach(link));
  return link.use(network::publish, {name_, port});
}

void Uplinks::add(const std::shared_ptr<Uplink>& uplink) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(all_, [](const auto& it) { return it.expired(); });
  all_.push_back(uplink);
}

std::shared_ptr<Uplink> Uplinks::named(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  for (const auto& weak : all_) {
    if (auto uplink = weak.lock(); uplink && uplink->name() == name) return uplink;
  }
  return nullptr;
}

}  // namespace tenon::sandbox
