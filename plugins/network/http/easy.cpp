#include "easy.hpp"

#include <sys/socket.h>

#include "common/certificates.hpp"

namespace tenon::http {

Easy::Easy() : handle_(curl_easy_init(), curl_easy_cleanup) {
  if (!handle_) throw std::bad_alloc();
  set(CURLOPT_NOSIGNAL, 1L);
  // Otherwise a cancellation would wait for a name's look-up to end.
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* /*self*/, curlsocktype /*purpose*/, curl_sockaddr* peer) {
        return ::socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
      });
  const auto authorities = [&](const std::string& place, CURLoption for_server, CURLoption for_proxy) {
    if (place.empty()) return;
    set(for_server, place.c_str());
    set(for_proxy, place.c_str());
  };
  authorities(authorities_file(), CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO);
  authorities(environment_variable("SSL_CERT_DIR"), CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH);
}

void Easy::set_list(CURLoption option, const std::vector<std::string>& items) {
  auto& list = lists_.emplace_back(nullptr, curl_slist_free_all);
  for (const auto& item : items) {
    curl_slist* first = curl_slist_append(list.get(), item.c_str());
    if (first == nullptr) throw std::bad_alloc();
    if (!list) list.reset(first);
  }
  set(option, list.get());
}

Result<CURLcode> Easy::perform(CURLM* line, Call& call, const Patience& patience) {
  const auto watch = call.on_cancel([&] { curl_multi_wakeup(line); });
  curl_multi_add_handle(line, get());
  const auto detach = [&](CURL* easy) { curl_multi_remove_handle(line, easy); };
  const std::unique_ptr<CURL, decltype(detach)> attached(get(), detach);
  while (true) {
    TENON_CHECK(call.proceed());
    int count = 0;
    if (curl_multi_perform(line, &count) != CURLM_OK) return CURLE_FAILED_INIT;
    if (const CURLMsg* ended = curl_multi_info_read(line, &count)) return ended->data.result;
    TENON_TRY(wait, patience());
    if (curl_multi_poll(line, nullptr, 0, static_cast<int>(wait.count()), nullptr) != CURLM_OK)
      return CURLE_FAILED_INIT;
  }
}

}  // namespace tenon::http
