// What `tenon doctor` says of the broker, and of the certificates that the system trusts.
#include "broker.hpp"
#include "common/broker_link.hpp"
#include "common/certificates.hpp"
#include "contributions.hpp"
#include "tenon/contracts/doctor.hpp"

namespace tenon::network {
namespace {

/// Attaches as a sandbox does, and greets the proxy as a client of SOCKS. So it reaches no host.
Result<> try_the_proxy(Broker& broker) {
  TENON_TRY(link, make_sockets(SOCK_SEQPACKET));
  TENON_TRY(connection, make_sockets(SOCK_STREAM | SOCK_NONBLOCK));
  TENON_CHECK(broker.attach({.name = "doctor",
                             .process = ::getpid(),
                             .link = link[0].get(),
                             .hosts = std::vector<std::string>(),
                             .secrets = SecretHosts()}));
  std::uint16_t port = proxy_port;
  send_with_descriptor(link[1].get(), {&port, sizeof port}, connection[1].get());
  TENON_CHECK(write_all(connection[0].get(), {"\5\1\0", 3}, "the broker"));
  std::array<pollfd, 1> watched{{{connection[0].get(), POLLIN}}};
  wait_for_any(watched, Deadline(std::chrono::seconds(20)));
  std::array<char, 2> reply{};
  if (::read(connection[0].get(), reply.data(), reply.size()) == 2 && reply == std::array{'\5', '\0'})
    return {};
  return fail(Code::unavailable, "the broker does not answer",
              "Check the limits on open files and threads, with `ulimit -a`.");
}

Result<std::vector<doctor::Finding>> check_broker(const Nothing& /*input*/, Call& call) {
  TENON_CHECK(try_the_proxy(call.state<Broker>()));
  std::vector<doctor::Finding> findings{{doctor::Health::ok, "the broker answers"}};
  if (const std::string file = authorities_file(); !certificates_in(file).empty()) {
    findings.push_back({doctor::Health::ok, concat("HTTPS trusts the authorities in ", file)});
  } else if (environment_variable("SSL_CERT_DIR").empty()) {
    findings.push_back(
        {doctor::Health::warning,
         concat("HTTPS does not work: there is no certificate authority in ", file.empty() ? "/etc" : file),
         "Install the package ca-certificates, or name a file of them in SSL_CERT_FILE."});
  }
  return findings;
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "broker", check_broker);
}

}  // namespace tenon::network
