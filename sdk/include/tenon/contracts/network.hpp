// The `tenon-broker` module: the only way out of a sandbox, and the rules on hosts.
//
// A confined process has a loopback and no route. Its first process listens there, and sends the listening
// sockets over a link to the broker, which serves them from outside as an HTTP and SOCKS proxy.
#pragma once

#include <map>

#include "tenon/contracts/policy.hpp"

namespace tenon::network {

/// For each secret's name, hosts as HOST, HOST:PORT or *.DOMAIN.
using SecretHosts = std::map<std::string, std::vector<std::string>>;

/// Where a package manager of the user's is set to get its packages.
struct Registry {
  std::string tool;
  std::string url;
  static constexpr auto fields = tenon::fields(field("tool", &Registry::tool), field("url", &Registry::url));
};

struct Attaching {
  std::string name;
  std::int64_t process = 0;
  int link = -1;
  int alarm = -1;
  std::optional<std::vector<std::string>> hosts;
  std::optional<SecretHosts> secrets;
  std::vector<Registry> registries;
  static constexpr auto fields = tenon::fields(
      field("name", &Attaching::name, "For `consult` and `publish`. With `hosts`, the module's, up to any #"),
      field("process", &Attaching::process, "Whose descriptors these are. It must be the host"),
      field("link", &Attaching::link, "It is copied. The broker serves until its other end closes"),
      field("alarm", &Attaching::alarm, "An eventfd, which is raised when `consult` is due. It is copied")
          .defaulted(),
      field("hosts", &Attaching::hosts, "A module's own list. Without `alarm`, nothing else is reached"),
      field("secrets", &Attaching::secrets,
            "Only these, and only for these hosts. Without it, all of the user's"),
      field("registries", &Attaching::registries).defaulted());
};

struct Attached {
  std::vector<std::string> secrets;
  std::string authorities;
  static constexpr auto fields =
      tenon::fields(field("secrets", &Attached::secrets, "The names of those that it may use"),
                    field("authorities", &Attached::authorities,
                          "With secrets: the certificates that it must trust, as PEM. They are the system's, "
                          "and one of its own"));
};

inline constexpr Service<Attaching, Attached> attach{"tenon-broker.attach", "Serves a sandbox's connections"};
/// The same, as a kind through which the host attaches a worker.
inline constexpr std::string_view worker_network_kind = "workerNetwork";

/// How long a yes holds.
enum class Term : std::uint8_t { refused, command, sandbox, project };
constexpr auto names_of(Term /*any*/) {
  return std::array{"refused", "command", "sandbox", "project"};
}

struct Answer {
  std::string host;
  Term term = Term::refused;
  std::string reason;
  static constexpr auto fields =
      tenon::fields(field("host", &Answer::host, "As the question named it"), field("term", &Answer::term),
                    field("reason", &Answer::reason, "Why it is refused").defaulted());
};

struct Consulting {
  std::string name;
  std::optional<std::string> command;
  std::optional<Answer> answer;
  static constexpr auto fields = tenon::fields(
      field("name", &Consulting::name),
      field("command", &Consulting::command, "The one that runs. Without one, a new host is refused"),
      field("answer", &Consulting::answer));
};

struct Question {
  std::string host;
  std::string remark;
  static constexpr auto fields =
      tenon::fields(field("host", &Question::host, "With its port, unless that is 80 or 443"),
                    field("remark", &Question::remark, "What else is known, such as that it is a registry"));
};

struct Notice {
  std::string host;
  bool refused = false;
  std::string message;
  std::string hint;
  static constexpr auto fields = tenon::fields(
      field("host", &Notice::host), field("refused", &Notice::refused, "Otherwise it could not be reached"),
      field("message", &Notice::message), field("hint", &Notice::hint));
};

struct News {
  std::optional<Question> question;
  std::vector<Notice> notices;
  static constexpr auto fields =
      tenon::fields(field("question", &News::question, "Connections wait for its answer"),
                    field("notices", &News::notices, "Since the last time"));
};

/// Call it when a command starts and ends, and when the alarm is raised. Audit entries name its caller.
inline constexpr Service<Consulting, News> consult{"tenon-broker.consult",
                                                   "Exchanges questions and answers on hosts"};

struct Publishing {
  std::string name;
  std::uint16_t port = 0;
  static constexpr auto fields =
      tenon::fields(field("name", &Publishing::name), field("port", &Publishing::port, "Inside the sandbox"));
};

/// Gives the port on this machine's loopback, which is the same one where that is free.
inline constexpr Service<Publishing, std::uint16_t> publish{"tenon-broker.publish",
                                                            "Opens a sandbox's port to this machine"};

struct Destination {
  std::string host;
  std::uint16_t port = 0;
  static constexpr auto fields =
      tenon::fields(field("host", &Destination::host, "In lower case"), field("port", &Destination::port));
};

/// `allow` and `deny` name the entry as `rule`. Where no list has it, the decision is `ask`.
inline constexpr Service<Destination, policy::Part> listing{"tenon-broker.listing",
                                                            "What the lists of hosts say"};

struct Explaining {
  std::string url;
  std::vector<Registry> registries;
  static constexpr auto fields =
      tenon::fields(field("url", &Explaining::url), field("registries", &Explaining::registries).defaulted());
};

inline constexpr Service<Explaining, policy::Part> explain{"tenon-broker.explain",
                                                           "What becomes of a sandbox's connection"};

}  // namespace tenon::network
