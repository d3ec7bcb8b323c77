#pragma once

#include "tenon/contracts/channels.hpp"

namespace tenon::channels {

Result<Entry> send_message(const Send& wanted, Call& call);

void add_log(Module& module);
void add_inbound(Module& module);
void add_outbound(Module& module);
void add_verbs(Module& module);
void add_webhook_adapter(Module& module);
void add_smtp_adapter(Module& module);

}  // namespace tenon::channels
