// The two ways to a link: the server's start, and the verb.

#include "contributions.hpp"
#include "servers.hpp"
#include "tenon/contracts/announcement.hpp"
#include "tenon/support/url.hpp"
#include "tokens.hpp"

namespace tenon::console {
namespace {

struct LinkInput {
  std::optional<std::string> url;
  static constexpr auto fields = tenon::fields(
      field("url", &LinkInput::url,
            "Where your browser reaches the server, as through a proxy. By default where it listens"));
};

struct OneTimeLink {
  std::string link;
  std::string expires;
  static constexpr auto fields = tenon::fields(field("link", &OneTimeLink::link, "It works once"),
                                               field("expires", &OneTimeLink::expires, "In UTC"));
};

/// A browser sends the fragment to no server, neither in a request nor as a referrer.
Result<OneTimeLink> link_to(const Call& call, std::string_view server) {
  TENON_TRY(made, mint_link_token(call));
  return OneTimeLink{concat(server, "/console/#", made.token), std::move(made.expires)};
}

Result<std::string> checked_url(std::string_view written) {
  if (!url::parse(written) || written.find_first_of("?#") != std::string_view::npos) {
    return fail(Code::validation, concat("'", written, "' is no server's URL"),
                "Write it like http://127.0.0.1:7420 or https://tenon.example.");
  }
  return std::string(trim(written, "/"));
}

Result<OneTimeLink> make_link(const LinkInput& input, Call& call) {
  TENON_TRY(server, input.url ? checked_url(*input.url) : running_server(call.instance()));
  TENON_TRY(made, link_to(call, server));
  if (call.wants_text()) call.print_error(concat("This link works once, until ", made.expires, ".\n"));
  return std::move(made);
}

/// A server that listens on every address is opened on loopback.
std::string for_a_browser(const std::string& url) {
  const auto port = url.substr(url.rfind(':'));
  if (url.starts_with("http://0.0.0.0:")) return "http://127.0.0.1" + port;
  return url.starts_with("http://[::]:") ? "http://[::1]" + port : url;
}

Result<std::string> announce(const server::Started& started, Call& call) {
  const std::string url = for_a_browser(started.url);
  TENON_CHECK(call.state<OwnServers>().record(call.instance(), url));
  if (!started.at_terminal) return "`tenon console` makes a link to the console.";
  TENON_TRY(made, link_to(call, url));
  return concat("The console opens once with this link, and `tenon console` makes another:\n  ", made.link);
}

}  // namespace

void add_links(Module& module) {
  module.state<OwnServers>();
  module.contribute(std::string(server::announcement_kind), "link", announce).audience(Audience::staff);
  module.verb("console", "Make a one-time link to the console of a running server", make_link)
      .render([](const OneTimeLink& made) { return made.link + '\n'; });
}

}  // namespace tenon::console
