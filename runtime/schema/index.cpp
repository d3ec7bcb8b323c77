#include "schema/index.hpp"

#include "schema/uri.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/number.hpp"

namespace tenon::schema {
namespace {

/// Every reference copies the URI of its resource.
constexpr std::size_t longest_uri = 2048;

/// Extends `pointer` from `value` down to `place`. Only errors need this, so no place stores its path.
bool locate(const Json& value, const Json& place, std::string& pointer) {
  if (&value == &place) return true;
  if (!value.is_structured()) return false;
  const auto size = pointer.size();
  for (const auto& item : value.items()) {
    append_token(pointer, item.key());
    if (locate(item.value(), place, pointer)) return true;
    pointer.resize(size);
  }
  return false;
}

const Json* child_at(const Json& parent, const std::string& token) {
  if (parent.is_object()) return parent.contains(token) ? &parent[token] : nullptr;
  const auto position = parse_number<std::size_t>(token).value_or(0);
  return parent.is_array() && position < parent.size() && concat(position) == token ? &parent[position]
                                                                                    : nullptr;
}

std::string shape_fix(std::string_view keyword, const Json& value) {
  constexpr std::string_view general = "Give the keyword a value of that form, or remove it.";
  if (keyword == "type" && value.is_string()) {
    return did_you_mean(value.get_ref<const std::string&>(), type_names, general);
  }
  if (keyword == "required" && value.is_boolean())
    return "List the key under 'required' in the enclosing object.";
  if (keyword.starts_with("exclusiveM") && value.is_boolean()) return "Give the bound itself as the value.";
  return std::string(general);
}

}  // namespace

tl::unexpected<Error> Index::refuse(const Json& place, std::string_view cause, std::string fix) const {
  std::string where = "#";
  bool found = locate(root_, place, where);
  for (auto other = options_.documents.begin(); !found && other != options_.documents.end(); ++other) {
    where = resolve_uri("", other->first).uri + '#';
    found = locate(other->second, place, where);
  }
  constexpr std::size_t longest_place = 400;
  return fail(Code::validation, concat("invalid schema at ", utf8_prefix(where, longest_place), ": ", cause),
              std::move(fix));
}

Result<> Index::add_root() {
  return add_document("", root_, options_.dialect == Dialect::draft7 ? draft7_keywords : draft2020_keywords);
}

Result<> Index::add_document(const std::string& uri, const Json& document, Vocabularies vocabularies) {
  names_.try_emplace({uri, ""}, sites_.size());
  return add(document,
             {.resource = &program_.resources.emplace_back(Resource{uri}), .vocabularies = vocabularies}, 0);
}

void Index::add_node(Site& site) {
  site.node = &program_.nodes.emplace_back();
  site.node->number = sites_.size();
  site.node->resource = site.resource;
  sites_.push_back(site);
}

Result<> Index::add(const Json& schema, Site site, std::size_t depth) {
  if (!schema.is_object() && !schema.is_boolean()) {
    return refuse(schema, concat("expected ", schema_shape, ", got ", describe(schema)),
                  schema.is_array()
                      ? "Write one schema; 2020-12 lists the items of a tuple under 'prefixItems'."
                      : "Write a schema, such as {\"type\": \"string\"}.");
  }
  if (depth > max_json_depth) {
    return refuse(schema, "it is nested too deeply", "Move inner schemas to '$defs', and use '$ref'.");
  }
  if (!numbers_.try_emplace(&schema, sites_.size()).second) return {};
  site.schema = &schema;
  add_node(site);
  if (schema.is_boolean()) return {};
  TENON_CHECK(identify(site));
  site.node->resource = site.resource;
  sites_.back() = site;

  Result<> result;
  for (const auto& [key, value] : schema.get_ref<const Json::object_t&>()) {
    const Keyword* keyword = find_keyword(key, site.vocabularies);
    if (keyword == nullptr) continue;
    if (const auto wanted = unmet_shape(keyword->shape, value); !wanted.empty()) {
      return refuse(value, concat("expected ", wanted, ", got ", excerpt(value)), shape_fix(key, value));
    }
    const auto add_subschema = [&](const Json& subschema, const auto&... /*step*/) {
      result = add(subschema, site, depth + 1);
      return result.has_value();
    };
    if (!each_subschema(keyword->shape, value, add_subschema)) break;
  }
  return result;
}

/// Applies `$schema`, `$id` and the anchors.
Result<> Index::identify(Site& site) {
  const Json& schema = *site.schema;
  if (const Json& declared = member(schema, "$schema"); declared.is_string()) {
    TENON_TRY(vocabularies, read_dialect(declared));
    site.vocabularies = vocabularies;
  }
  const bool draft7 = site.vocabularies == draft7_keywords;
  if (const auto id = text_of(schema, "$id"); !id.empty() && !(draft7 && schema.contains("$ref"))) {
    Address address = resolve_uri(site.resource->uri, id);
    if (address.uri.size() > longest_uri) {
      return refuse(schema["$id"], concat("the URI is longer than ", longest_uri, " bytes"),
                    "Use a shorter '$id'.");
    }
    if (address.uri != site.resource->uri) {
      site.resource = &program_.resources.emplace_back(Resource{address.uri});
      TENON_CHECK(name(address.uri, "", site));
    }
    if (!address.fragment.empty() && !address.fragment.starts_with('/')) {
      TENON_CHECK(name(std::move(address.uri), std::move(address.fragment), site));
    }
  }
  if (draft7) return {};
  for (const std::string_view keyword : {"$anchor", "$dynamicAnchor"}) {
    const std::string anchor(text_of(schema, keyword));
    if (anchor.empty()) continue;
    TENON_CHECK(name(site.resource->uri, anchor, site));
    if (keyword == "$dynamicAnchor") site.resource->dynamic_anchors[anchor] = site.node;
  }
  return {};
}

Result<> Index::name(std::string uri, std::string anchor, const Site& site) {
  const auto [entry, added] = names_.try_emplace({std::move(uri), std::move(anchor)}, site.node->number);
  const Json* holder = sites_[entry->second].schema;
  std::size_t work = 0;
  if (holder == site.schema || (holder != nullptr && compare(*holder, *site.schema, work) == 0)) return {};
  return refuse(
      *site.schema,
      concat("another schema is named ", quote(concat(entry->first.first, '#', entry->first.second))),
      "Give each schema an '$id' or an anchor of its own.");
}

Result<Vocabularies> Index::read_dialect(const Json& declared) const {
  constexpr std::string_view official_vocabulary = "https://json-schema.org/draft/2020-12/vocab/";
  const std::string uri = resolve_uri("", declared.get_ref<const std::string&>()).uri;
  if (const Vocabularies official = meta_schema_at(uri); official != 0) return official;
  if (const Json* meta = find_document(uri); meta != nullptr) {
    const Vocabularies base = meta_schema_at(resolve_uri("", text_of(*meta, "$schema")).uri);
    const Json& listed = member(*meta, "$vocabulary");
    if (base != 0 && (base == draft7_keywords || !listed.is_object())) return base;
    if (listed.is_object()) {
      Vocabularies vocabularies = core_vocabulary;
      for (const auto& [key, needed] : listed.get_ref<const Json::object_t&>()) {
        const Vocabularies known = key.starts_with(official_vocabulary)
                                       ? vocabulary_named(key.substr(official_vocabulary.size()))
                                       : 0;
        if (known == 0 && is_true(listed, key)) {
          return refuse(needed, concat("the vocabulary ", quote(key), " is not supported"),
                        "Mark it as optional with false, or use another meta-schema.");
        }
        vocabularies |= known;
      }
      return vocabularies;
    }
  }
  return refuse(
      declared, concat("the dialect ", excerpt(declared), " is not supported"),
      "Use https://json-schema.org/draft/2020-12/schema or http://json-schema.org/draft-07/schema#.");
}

const Json* Index::find_document(std::string_view uri) const {
  for (const auto& [key, document] : options_.documents) {
    if (resolve_uri("", key).uri == uri) return &document;
  }
  return nullptr;
}

/// Makes the document at `uri` known, if there is one.
Result<> Index::load(const std::string& uri, Vocabularies vocabularies) {
  if (names_.contains({uri, ""})) return {};
  if (const Json* document = find_document(uri); document != nullptr) {
    return add_document(uri, *document, vocabularies);
  }
  if (const Vocabularies covered = meta_schema_at(uri); covered != 0) {
    Site site{.resource = &program_.resources.emplace_back(Resource{uri})};
    add_node(site);
    site.node->meta_schema = covered;
    names_[{uri, ""}] = site.node->number;
    if (covered != draft7_keywords) {
      names_[{uri, "meta"}] = site.node->number;
      site.resource->dynamic_anchors["meta"] = site.node;
    }
  }
  return {};
}

Result<const Node*> Index::follow(const Site& from, const Json& reference) {
  const Address address = resolve_uri(from.resource->uri, reference.get_ref<const std::string&>());
  TENON_CHECK(load(address.uri, from.vocabularies));
  const auto document = names_.find({address.uri, ""});
  if (document == names_.end()) {
    return refuse(reference, concat(excerpt(reference), " names a document that is not known"),
                  "References are never fetched: copy the schema into '$defs' and refer to it there.");
  }
  const Site site = sites_[document->second];
  if (address.fragment.empty()) return site.node;
  if (address.fragment.starts_with('/') && site.schema != nullptr) {
    return follow_pointer(site, address.fragment, reference);
  }
  const auto anchor = names_.find({site.resource->uri, address.fragment});
  if (anchor != names_.end()) return sites_[anchor->second].node;
  return refuse(reference, concat(excerpt(reference), " names no schema"),
                site.schema == nullptr ? "Refer to an official meta-schema as a whole."
                                       : "Declare the anchor, or use a pointer such as \"#/$defs/name\".");
}

Result<const Node*> Index::follow_pointer(Site site, std::string_view pointer, const Json& reference) {
  const Json* place = site.schema;
  for (const std::string& token : pointer_tokens(pointer)) {
    const Json* child = child_at(*place, token);
    if (child == nullptr) {
      std::vector<std::string> keys;
      for (const auto& item : place->items()) keys.push_back(item.key());
      return refuse(reference, concat(excerpt(reference), " names no schema: there is no ", quote(token)),
                    did_you_mean(token, keys, "Add the schema there, or correct the reference."));
    }
    place = child;
    if (const auto known = numbers_.find(place); known != numbers_.end()) site = sites_[known->second];
  }
  // A pointer may lead below an unknown keyword, where nothing has been read as a schema yet.
  TENON_CHECK(add(*place, site, 0));
  return node_of(*place);
}

}  // namespace tenon::schema
