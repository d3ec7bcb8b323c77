#include "postgres/confinement.hpp"

#include "common/side_library.hpp"
#include "libraries/parser.h"

namespace tenon::db {
namespace {

/// The parser writes its tree out by recursion, so a long statement could exhaust the stack.
constexpr std::size_t most_confined_statement_bytes = 16 << 10;

// Each list has a space on both sides of each word.

// Left out on purpose: A_Indirection and RangeFunction, through which `x.name` calls any function.
constexpr std::string_view query_nodes =
    " SelectStmt InsertStmt UpdateStmt DeleteStmt CommonTableExpr RangeVar RangeSubselect JoinExpr ResTarget"
    " ColumnRef ParamRef A_Const A_Expr A_Star A_ArrayExpr BoolExpr BooleanTest NullTest CaseExpr CaseWhen"
    " CoalesceExpr MinMaxExpr RowExpr SubLink FuncCall SQLValueFunction TypeCast CollateClause SortBy "
    "WindowDef"
    " LockingClause IndexElem MultiAssignRef SetToDefault List String Integer Float Boolean ";
constexpr std::string_view migration_nodes =
    " CreateStmt ViewStmt IndexStmt AlterTableStmt AlterTableCmd RenameStmt DropStmt ColumnDef Constraint ";
constexpr std::string_view refused_members =
    " schemaname catalogname intoClause partspec partbound tablespacename tableSpace indexspace ";
constexpr std::string_view alterations =
    " AT_AddColumn AT_DropColumn AT_ColumnDefault AT_SetNotNull AT_DropNotNull AT_AlterColumnType"
    " AT_AddConstraint AT_DropConstraint ";
constexpr std::string_view plain_types =
    " int2 int4 int8 serial bigserial float4 float8 numeric bool text varchar bpchar bytea json jsonb uuid "
    "date"
    " time timestamp timestamptz interval tsvector tsquery vector ";
constexpr std::string_view plain_functions =
    " tenon_now now count sum avg min max bool_and bool_or string_agg array_agg json_agg row_number rank"
    " dense_rank lag lead first_value last_value ntile abs ceil ceiling floor round trunc mod power sqrt exp "
    "ln"
    " log sign random length char_length octet_length lower upper substr substring btrim ltrim rtrim replace"
    " position strpos starts_with left right concat concat_ws split_part like_escape md5 encode decode "
    "extract"
    " date_part date_trunc to_char to_timestamp timezone json_build_object jsonb_build_object "
    "json_array_length"
    " jsonb_array_length to_json to_jsonb to_tsvector plainto_tsquery websearch_to_tsquery ts_rank ";

bool listed(std::string_view list, std::string_view word) {
  return !contains(word, " ") && contains(list, concat(' ', word, ' '));
}

/// The parts of a name, joined by dots. pg_catalog, which the parser adds itself, is left out.
std::string dotted(const Json& parts) {
  std::vector<std::string_view> words;
  for (const Json& part : parts) words.push_back(text_of(member(part, "String"), "sval"));
  if (words.size() == 2 && words[0] == "pg_catalog") return std::string(words[1]);
  return join(words, ".");
}

class Inspector {
 public:
  explicit Inspector(Reach& reach) : reach_(reach) {}

  Result<> inspect(const Json& tree) {
    if (!tree.is_structured()) return {};
    const std::size_t outer = common_tables_.size();
    TENON_CHECK(enter_with(member(tree, "withClause")));
    if (tree.is_object()) {
      TENON_CHECK(check_table(tree));
      for (const auto& [key, value] : tree.get_ref<const Json::object_t&>()) {
        if (key == "withClause" || (key == "RangeVar" && is_common_table(value))) continue;
        TENON_CHECK(check_member(key, value));
        TENON_CHECK(inspect(value));
      }
    } else {
      for (const Json& item : tree) TENON_CHECK(inspect(item));
    }
    common_tables_.resize(outer);
    return {};
  }

 private:
  /// Without RECURSIVE, a name means a real table up to the end of its own definition.
  Result<> enter_with(const Json& with) {
    const auto name_of = [](const Json& it) { return text_of(member(it, "CommonTableExpr"), "ctename"); };
    const Json& definitions = member(with, "ctes");
    if (is_true(with, "recursive"))
      std::ranges::transform(definitions, std::back_inserter(common_tables_), name_of);
    for (const Json& definition : definitions) {
      TENON_CHECK(inspect(definition));
      common_tables_.push_back(name_of(definition));
    }
    return {};
  }

  bool is_common_table(const Json& table) const {
    return !table.contains("schemaname") && has(common_tables_, text_of(table, "relname"));
  }

  Result<> own(std::string_view name) const {
    if (reach_.names.contains(name)) return {};
    return fail(sql_not_allowed(concat("'", name, "' is none of the module's tables")));
  }

  Result<> create(std::string_view name) {
    // The catalog's names come first in every search, also those that it gains later.
    if (!name.empty() && !name.starts_with("pg_") && !reach_.existing.contains(name))
      reach_.names.emplace(name);
    return own(name);
  }

  Result<> check_table(const Json& node) const {
    if (!node.contains("relname")) return {};
    if (text_of(node, "relpersistence") != "p") return fail(sql_not_allowed("a temporary or unlogged table"));
    return own(text_of(node, "relname"));
  }

  Result<> check_definition(std::string_view kind, const Json& node) {
    if (!reach_.may_create || !listed(migration_nodes, kind))
      return fail(sql_not_allowed(concat("it has a ", kind)));
    if (kind == "CreateStmt") return create(text_of(member(node, "relation"), "relname"));
    if (kind == "ViewStmt") return create(text_of(member(node, "view"), "relname"));
    if (kind == "IndexStmt" && node.contains("idxname")) return create(text_of(node, "idxname"));
    if (kind == "AlterTableCmd" && !listed(alterations, text_of(node, "subtype")))
      return fail(sql_not_allowed("this change of a table"));
    if (kind == "RenameStmt" && text_of(node, "renameType") != "OBJECT_COLUMN") {
      if (text_of(node, "renameType") != "OBJECT_TABLE") return fail(sql_not_allowed("this renaming"));
      return create(text_of(node, "newname"));
    }
    if (kind != "DropStmt") return {};
    if (!listed(" OBJECT_TABLE OBJECT_VIEW OBJECT_INDEX ", text_of(node, "removeType")))
      return fail(sql_not_allowed("it drops what is no table, view or index"));
    for (const Json& object : member(node, "objects")) {
      const Json& parts = member(member(object, "List"), "items");
      if (parts.size() != 1) return fail(sql_not_allowed("it names a schema"));
      TENON_CHECK(own(dotted(parts)));
    }
    return {};
  }

  Result<> check_member(const std::string& key, const Json& value) {
    if (key[0] >= 'A' && key[0] <= 'Z')
      return listed(query_nodes, key) ? Result<>() : check_definition(key, value);
    if (listed(refused_members, key)) return fail(sql_not_allowed(concat("it has a ", key)));
    if (key == "behavior" && value == "DROP_CASCADE") return fail(sql_not_allowed("CASCADE"));
    if (key == "funcname" && !listed(plain_functions, dotted(value)))
      return fail(sql_not_allowed(concat("the function ", dotted(value))));
    if (key == "names" && !listed(plain_types, dotted(value)))
      return fail(sql_not_allowed(concat("the type ", dotted(value))));
    return {};
  }

  Reach& reach_;
  /// The names of WITH that are in scope.
  std::vector<std::string_view> common_tables_;
};

}  // namespace

Result<> check_reach(const Instance& instance, std::string_view statement, Reach& reach) {
  if (statement.size() > most_confined_statement_bytes) {
    return fail(Code::validation, "SQL: a confined module's statement may have 16 KiB",
                "Pass values as parameters, and split the rest over a batch.");
  }
  TENON_TRY(parser,
            load_side_library<SqlParser>(instance, "libdb_parser.so", "tenon_sql_parser",
                                         "Install libpg_query, which checks a confined module's SQL."));
  const PgQueryParseResult parsed = parser->parse(std::string(statement).c_str());
  const Result<Json> tree =
      parsed.error != nullptr
          ? fail(Code::validation, concat("SQL: ", parsed.error->message), "Correct the statement.")
          : parse_json(parsed.parse_tree);
  const bool too_deep = parsed.error == nullptr && !tree;
  parser->release(parsed);
  if (too_deep) return fail(sql_not_allowed("it is nested too deeply"));
  TENON_CHECK(tree);
  if (member(*tree, "stmts").size() != 1) return fail(not_one_statement());
  return Inspector(reach).inspect(*tree);
}

}  // namespace tenon::db
