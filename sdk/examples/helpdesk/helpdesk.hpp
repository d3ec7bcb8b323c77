#pragma once

#include <tenon/contracts/db.hpp>
#include <tenon/tenon.hpp>

namespace helpdesk {

struct Contact {
  std::string id;
  std::string address;
  std::string name;
  std::string language;
  std::string notes;
};

/// Whoever's message woke the run, or the address under "contact" in its context. So the model cannot name
/// another.
tenon::Result<Contact> current_contact(const tenon::Call& call);

void add_contacts(tenon::Module& module);
void add_tickets(tenon::Module& module);

}  // namespace helpdesk
