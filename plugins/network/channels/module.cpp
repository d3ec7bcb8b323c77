#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::channels::add_log(module);
  tenon::channels::add_inbound(module);
  tenon::channels::add_outbound(module);
  tenon::channels::add_verbs(module);
  tenon::channels::add_webhook_adapter(module);
  tenon::channels::add_smtp_adapter(module);
}
