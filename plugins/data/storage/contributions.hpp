#pragma once

#include "catalog.hpp"
#include "tenon/module.hpp"

namespace tenon::storage {

/// The space of a name whose key is valid.
Result<std::string> admit(const Name& name, const Call& call);
Result<> check_description(const Put& wanted);

Result<Object> put_object(const Put& wanted, const Source& source, Call& call);
Result<Object> get_object(const Get& wanted, const Sink& sink, Call& call);
Result<std::optional<Row>> find_object(const Name& name, Call& call);
Result<bool> remove_object(const Removal& wanted, Call& call);
Result<Page> list_objects(const Range& wanted, Call& call);
Result<Presigned> presign_object(const Presigning& wanted, Call& call);

/// `length` bytes from `offset` on, which the object has.
Result<> read_content(const Row& row, std::uint64_t offset, std::uint64_t length, const Sink& sink,
                      Call& call);
Error no_such_object(const std::string& key);

void add_object_services(Module& module);
void add_presigning(Module& module);
void add_verbs(Module& module);

}  // namespace tenon::storage
