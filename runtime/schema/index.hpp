// Finds every subschema, checks its form, gives it an empty node, and resolves references to it.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "schema/program.hpp"
#include "schema/schema.hpp"

namespace tenon::schema {

/// A subschema and the context that it is read in.
struct Site {
  const Json* schema = nullptr;  ///< Null for a built-in meta-schema.
  Node* node = nullptr;
  Resource* resource = nullptr;
  Vocabularies vocabularies = 0;
};

class Index {
 public:
  Index(const Json& root, const Options& options, Program& program)
      : root_(root), options_(options), program_(program) {}

  Result<> add_root();

  /// In the order of the program's nodes. Following a reference can add more.
  const std::vector<Site>& sites() const { return sites_; }
  const Node* node_of(const Json& subschema) const { return sites_[numbers_.at(&subschema)].node; }

  Result<const Node*> follow(const Site& from, const Json& reference);

  /// An error that names where `place` lies in the schema or in one of the other documents.
  tl::unexpected<Error> refuse(const Json& place, std::string_view cause, std::string fix) const;

 private:
  Result<> add_document(const std::string& uri, const Json& document, Vocabularies vocabularies);
  Result<> add(const Json& schema, Site site, std::size_t depth);
  void add_node(Site& site);
  Result<> identify(Site& site);
  Result<> name(std::string uri, std::string anchor, const Site& site);
  Result<Vocabularies> read_dialect(const Json& declared) const;
  const Json* find_document(std::string_view uri) const;
  Result<> load(const std::string& uri, Vocabularies vocabularies);
  Result<const Node*> follow_pointer(Site site, std::string_view pointer, const Json& reference);

  const Json& root_;
  const Options& options_;
  Program& program_;
  std::vector<Site> sites_;
  std::unordered_map<const Json*, std::size_t> numbers_;
  std::map<std::pair<std::string, std::string>, std::size_t> names_;  ///< By URI and anchor.
};

}  // namespace tenon::schema
