#include "helpdesk.hpp"

TENON_MODULE(module) {
  module.data("migration", "tables", tenon::encode(tenon::db::Migration{1, R"(
CREATE TABLE helpdesk_contacts (
  id TEXT PRIMARY KEY, address TEXT NOT NULL UNIQUE, name TEXT NOT NULL, language TEXT NOT NULL, notes TEXT NOT NULL);
CREATE TABLE helpdesk_tickets (
  id TEXT PRIMARY KEY, contact TEXT NOT NULL REFERENCES helpdesk_contacts (id), subject TEXT NOT NULL))"}));
  helpdesk::add_contacts(module);
  helpdesk::add_tickets(module);
}
