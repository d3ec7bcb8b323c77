// A contact, as two files for the agent and a verb.
#include <tenon/contracts/audit.hpp>
#include <tenon/contracts/workspace.hpp>

#include "helpdesk.hpp"

namespace helpdesk {
namespace {

using namespace tenon;
using Files = std::vector<workspace::VirtualFile>;

/// A run that is about nobody, such as the digest, gets no files.
Result<Files> none_or(const Error& error) {
  return error.code == Code::not_found ? Result<Files>() : fail(error);
}

Result<Files> profile_file(const workspace::Materializing& /*input*/, Call& call) {
  const auto contact = current_contact(call);
  if (!contact) return none_or(contact.error());
  return Files{{concat("/contacts/", contact->id, "/profile.md"),
                concat("Address: ", contact->address, "\nName: ", contact->name,
                       "\nLanguage: ", contact->language, '\n')}};
}

Result<Files> memory_file(const workspace::Materializing& input, Call& call) {
  const std::string path = "/memory/notes.md";
  auto contact = current_contact(call);
  if (!contact) return none_or(contact.error());
  for (const auto& saved : input.save) {
    if (saved.path != path) continue;
    contact->notes = saved.content.value_or("");
    TENON_CHECK(db::query(call, "UPDATE helpdesk_contacts SET notes = $2 WHERE id = $1",
                          {contact->id, contact->notes}));
  }
  return Files{{path, contact->notes}};
}

struct Update {
  std::optional<std::string> name;
  std::optional<std::string> language;
  static constexpr auto fields =
      tenon::fields(field("name", &Update::name), field("language", &Update::language, "Such as de"));
};

Result<> update_contact(const Update& update, Call& call) {
  TENON_TRY(contact, current_contact(call));
  const Json before{{"name", contact.name}, {"language", contact.language}};
  const Json after{{"name", update.name.value_or(contact.name)},
                   {"language", update.language.value_or(contact.language)}};
  TENON_TRY(transaction, call.use(db::begin));
  TENON_CHECK(db::query(call, "UPDATE helpdesk_contacts SET name = $2, language = $3 WHERE id = $1",
                        {contact.id, after["name"], after["language"]}, transaction.handle));
  TENON_CHECK(call.use(audit::record, {"contact", contact.id, before, after, transaction.handle}));
  return call.use(db::commit, transaction);
}

}  // namespace

Result<Contact> current_contact(const Call& call) {
  const Json context = call.info().context;
  const std::string address(
      text_of(member(member(context, "channel"), "event"), "from", text_of(context, "contact")));
  if (address.empty())
    return fail(Code::not_found, "this run is about no contact",
                R"(Give it --context '{"contact": ADDRESS}'.)");
  TENON_TRY(
      results,
      db::run(call,
              {{{"INSERT INTO helpdesk_contacts VALUES ($1, $2, '', 'en', '') ON CONFLICT DO NOTHING",
                 {db::nanoid(12), address}},
                {"SELECT id, name, language, notes FROM helpdesk_contacts WHERE address = $1", {address}}}}));
  const db::Row& row = results.at(1).rows.at(0);
  return Contact{row[0], address, row[1], row[2], row[3]};
}

void add_contacts(Module& module) {
  module.contribute("materializer", "profile", profile_file).set("refreshed", true);
  module.contribute("materializer", "memory", memory_file).set("memory", true);
  module.verb("contact update", "Change the customer's profile", update_contact).audience(Audience::agent);
}

}  // namespace helpdesk
