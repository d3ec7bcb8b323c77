// The tool `fetch_url`, which is the verb `fetch`.
#include "approved_hosts.hpp"
#include "charset.hpp"
#include "contributions.hpp"
#include "rules.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/image.hpp"
#include "tenon/support/permissions.hpp"
#include "tenon/support/process.hpp"

namespace tenon::fetching {
namespace {

constexpr std::size_t largest_image = std::size_t{5} << 20;
constexpr int most_origins = 11;

struct Wish {
  std::string url;
  std::uint64_t offset = 0;
  std::uint32_t length = 60'000;
  bool raw = false;
  static constexpr auto fields =
      tenon::fields(field("url", &Wish::url, "http or https").positional().not_empty(),
                    field("offset", &Wish::offset, "The byte of the text to start at").defaulted(),
                    field("length", &Wish::length, "Most bytes of text").range(16, 16 << 20).defaulted(),
                    field("raw", &Wish::raw, "Gives HTML as it is, and not as Markdown"));
};

struct Fetched {
  std::string url;
  int status = 0;
  std::string content_type;
  std::optional<std::string> title;
  std::string content;
  std::optional<std::uint64_t> next_offset;
  std::optional<Json> image;
  std::optional<std::string> note;
  static constexpr auto fields = tenon::fields(
      field("url", &Fetched::url, "After redirects"), field("status", &Fetched::status),
      field("contentType", &Fetched::content_type), field("title", &Fetched::title),
      field("content", &Fetched::content), field("nextOffset", &Fetched::next_offset, "Where there is more"),
      field("image", &Fetched::image), field("note", &Fetched::note));
};

struct Limits {
  std::uint64_t max_bytes = 0;
  double timeout_seconds = 0;
  static constexpr auto fields =
      tenon::fields(field("maxBytes", &Limits::max_bytes), field("timeoutSeconds", &Limits::timeout_seconds));
};

/// Gives what the request must keep to.
Result<http::Reach> permit(const std::string& url, const Call& call) {
  TENON_TRY(ruling, rule_on(url, call));
  if (ruling.part.decision == Decision::deny) return fail(ruling.refusal);
  if (ruling.part.decision == Decision::ask) {
    TENON_CHECK(permit_network(call.info().caller));
    TENON_CHECK(ruling.asks_once
                    ? call.state<ApprovedHosts>().obtain(ruling.host, url, call)
                    : call.use(host::approve, {concat("it fetches ", url),
                                               Json{{"setting", "permissions.fetch.decision"}}}));
  }
  return std::move(ruling.reach);
}

Error with_own_hint(Error error) {
  if (error.has_reason(http::address_out_of_reach)) error.hint = listing_hint;
  if (error.has_reason(http::response_too_large))
    error.hint = "Fetch a smaller page. The user can raise fetch.maxBytes.";
  return error;
}

/// A redirect to another origin is judged like the first URL. `judged` gets each.
Result<http::Response> download(const std::string& url, std::vector<std::string>& judged, const Call& call) {
  using Clock = std::chrono::steady_clock;
  TENON_TRY(limits, call.instance().settings<Limits>("fetch"));
  http::Request request{.url = url,
                        .headers = {{"Accept", "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5"}},
                        .max_bytes = limits.max_bytes,
                        .same_origin = true};
  // The time that a person takes to answer does not count.
  std::chrono::duration<double, std::milli> left(limits.timeout_seconds * 1000);
  for (int visited = 0; visited < most_origins; ++visited) {
    TENON_TRY(reach, permit(judged.emplace_back(request.url), call));
    request.reach = std::move(reach);
    request.timeout_ms = static_cast<std::uint32_t>(std::max(left.count(), 1.0));
    const auto began = Clock::now();
    auto response = http::fetch(call, request).map_error(with_own_hint);
    if (!response || !response->next) return response;
    left -= Clock::now() - began;
    request.url = *response->next;
  }
  return fail(Code::conflict, concat("the page redirects more than ", most_origins - 1, " times"),
              "Use the final address. The redirects may go in a circle.");
}

/// Its first line is the title.
Result<std::string> as_markdown(const std::string& url, const std::string& html, Call& call) {
  const Wakeup cancelled;
  const auto watch = call.on_cancel([&] { cancelled.raise(); });
  TENON_TRY(done, run_process({.arguments = {call.instance().folder() / "markdown", url}, .folder = "/"},
                              {.input = html, .timeout = std::chrono::seconds(10), .cancel = &cancelled}));
  TENON_CHECK(call.proceed());
  if (done.status == 0) return std::move(done.out);
  return fail(
      Code::validation,
      done.timed_out ? "the page takes more than ten seconds to read" : "the page's HTML cannot be read",
      "Fetch it with `raw`.");
}

Result<> take_text(bool raw, http::Response& response, Fetched& fetched, Call& call) {
  const std::string& type = fetched.content_type;
  const std::string start =
      lower_case(trim(std::string_view(response.body).substr(0, 512), " \t\r\n\xEF\xBB\xBF"));
  const bool html = contains(type, "html") ||
                    (type.empty() && (start.starts_with("<!doctype html") || start.starts_with("<html")));
  std::string text =
      decode_body(std::move(response.body), response.header("content-type"), html || contains(type, "xml"));
  if (!html && (type == "application/pdf" || contains(std::string_view(text).substr(0, 8000), {"\0", 1}))) {
    fetched.note = "This is no text.";
    return {};
  }
  if (html && !raw) {
    TENON_TRY(page, as_markdown(response.url, text, call));
    if (const auto end = page.find('\n'); end > 0)
      fetched.title = utf8_prefix(page, std::min<std::size_t>(end, 500));
    text = page.substr(page.find('\n') + 1);
    if (trim(text).empty())
      fetched.note = "The page has no text. It may need scripts, which do not run here.";
  }
  fetched.content = std::move(text);
  return {};
}

/// With all of its text.
Result<Fetched> fetch_whole(const Wish& wish, std::vector<std::string>& visited, Call& call) {
  TENON_TRY(response, download(std::string(trim(wish.url)), visited, call));
  const auto type = response.header("content-type");
  Fetched fetched{response.url, response.status, lower_case(trim(type.substr(0, type.find(';'))))};
  if (const auto image = image_media_type(response.body); !image) {
    TENON_CHECK(take_text(wish.raw, response, fetched, call));
  } else if (response.body.size() <= largest_image) {
    fetched.image = Json{{"mediaType", *image}, {"data", base64(response.body)}};
  } else {
    fetched.note = "This image is over 5 MiB.";
  }
  return fetched;
}

/// The last text that had more, so that its next part is of the same version and needs no new request.
struct Unfinished {
  std::mutex mutex;
  std::string key;
  std::chrono::steady_clock::time_point until;
  std::vector<std::string> visited;
  Fetched head;
  std::shared_ptr<const std::string> text;
};

Result<Fetched> fetch_url(const Wish& wish, Call& call) {
  auto& last = call.state<Unfinished>();
  const std::string key = concat(wish.raw ? "raw " : "read ", trim(wish.url));
  std::unique_lock lock(last.mutex);
  const bool goes_on = wish.offset > 0 && last.key == key && std::chrono::steady_clock::now() < last.until;
  auto [visited, fetched, text] = std::tuple(last.visited, last.head, last.text);
  lock.unlock();
  if (goes_on) {
    TENON_CHECK(permit_network(call.info().caller));
    for (const std::string& url : visited) TENON_CHECK(permit(url, call));
  } else {
    visited.clear();
    TENON_TRY(whole, fetch_whole(wish, visited, call));
    text = std::make_shared<std::string>(std::exchange(whole.content, {}));
    fetched = std::move(whole);
  }
  if (fetched.status / 100 != 2) call.set_status(1);
  if (wish.offset > text->size())
    return fail(Code::validation, concat("the text has only ", text->size(), " bytes"),
                "Give a smaller offset.");
  const std::size_t from = utf8_prefix(*text, wish.offset).size();
  const auto part = utf8_prefix(std::string_view(*text).substr(from), wish.length);
  const bool has_more = from + part.size() < text->size();
  lock.lock();
  if (!has_more && last.key == key) std::tie(last.key, last.text) = std::tuple("", nullptr);
  if (has_more && !goes_on) {
    std::tie(last.key, last.visited, last.head, last.text) = std::tie(key, visited, fetched, text);
    last.until = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  }
  fetched.content = part;
  if (has_more) fetched.next_offset = from + part.size();
  return std::move(fetched);
}

std::string fetched_text(const Fetched& it) {
  std::string text = it.status / 100 == 2 ? "" : concat("[status ", it.status, "]\n");
  text += it.content.empty() || it.content.ends_with('\n') ? it.content : it.content + '\n';
  if (it.note || it.image) text += concat('[', it.note.value_or("An image. --json has its data."), "]\n");
  if (it.next_offset) text += concat("[There is more: go on with --offset ", *it.next_offset, ".]\n");
  std::erase(text, '\r');
  return printable(text);
}

}  // namespace

void add_tool(Module& module) {
  module.state<Unfinished>();
  module.verb("fetch", "Fetch a public web page, as Markdown", fetch_url)
      .tool_name("fetch_url")
      .audience(Audience::all)
      .read_only()
      .untrusted()
      .render(fetched_text);
}

}  // namespace tenon::fetching
