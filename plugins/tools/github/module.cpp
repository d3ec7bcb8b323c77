#include "api.hpp"

TENON_MODULE(module) {
  tenon::github::add_issues(module);
  tenon::github::add_pull_requests(module);
}
