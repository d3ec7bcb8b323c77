// Tickets, with numbers that have no gaps.
#include <tenon/contracts/i18n.hpp>
#include <tenon/contracts/sequences.hpp>

#include "helpdesk.hpp"

namespace helpdesk {
namespace {

using namespace tenon;

struct NewTicket {
  std::string subject;
  static constexpr auto fields =
      tenon::fields(field("subject", &NewTicket::subject).positional().not_empty());
};

struct Ticket {
  std::string id;
  std::string address;
  std::string subject;
  static constexpr auto fields = tenon::fields(field("id", &Ticket::id), field("address", &Ticket::address),
                                               field("subject", &Ticket::subject));
};

/// Gives the words for the customer, in their language.
Result<std::string> open_ticket(const NewTicket& wanted, Call& call) {
  TENON_TRY(contact, current_contact(call));
  TENON_TRY(transaction, call.use(db::begin));
  TENON_TRY(ticket, call.use(sequences::next, {.prefix = "TICKET", .transaction = transaction.handle}));
  TENON_TRY(
      results,
      db::run(call,
              {.statements = {{"INSERT INTO helpdesk_tickets VALUES ($1, $2, $3)",
                               {ticket.value, contact.id, wanted.subject}},
                              {"SELECT count(*) FROM helpdesk_tickets WHERE contact = $1", {contact.id}}},
               .transaction = transaction.handle}));
  TENON_CHECK(call.use(db::commit, transaction));
  return call.use(
      i18n::format,
      {"opened", {{"ticket", ticket.value}, {"count", results.at(1).rows.at(0).at(0)}}, contact.language});
}

Result<std::vector<Ticket>> list_tickets(const Nothing& /*input*/, Call& call) {
  TENON_TRY(found, db::query(call,
                             "SELECT t.id, address, subject FROM helpdesk_tickets t JOIN helpdesk_contacts c "
                             "ON c.id = contact ORDER BY t.id"));
  std::vector<Ticket> tickets;
  tickets.reserve(found.rows.size());
  for (const db::Row& row : found.rows) tickets.push_back({row[0], row[1], row[2]});
  return tickets;
}

}  // namespace

void add_tickets(Module& module) {
  module.action("ticket open", "Open a ticket for the customer", open_ticket)
      .audience(Audience::agent)
      .lane(Lane::conversation);
  // It shows other customers, so no conversation gets it.
  module.action("ticket list", "List all tickets", list_tickets)
      .lane(Lane::standalone)
      .read_only()
      .untrusted();
}

}  // namespace helpdesk
