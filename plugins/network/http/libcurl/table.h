/* The functions of libcurl that the module uses, without their prefix. */
#ifndef TENON_HTTP_LIBCURL_TABLE_H
#define TENON_HTTP_LIBCURL_TABLE_H

#include <curl/curl.h>

/* clang-format off */
#define TENON_CURL_FUNCTIONS(X) \
  X(global_init) X(free) X(slist_append) X(slist_free_all) \
  X(easy_init) X(easy_cleanup) X(easy_setopt) X(easy_getinfo) X(easy_strerror) \
  X(multi_init) X(multi_cleanup) X(multi_setopt) X(multi_add_handle) X(multi_remove_handle) \
  X(multi_perform) X(multi_poll) X(multi_wakeup) X(multi_info_read) \
  X(url) X(url_cleanup) X(url_get) X(url_set) X(url_strerror)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared */
#define TENON_CURL_MEMBER(name) __typeof__(curl_##name)* name;

struct Libcurl {
  TENON_CURL_FUNCTIONS(TENON_CURL_MEMBER)
};

#endif
