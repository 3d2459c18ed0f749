#include "datacharter/sql/write_statement.hpp"

#include "datacharter/sql/column_uses.hpp"
#include "datacharter/sql/errors.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::sql {

using util::is_one_of;

namespace {

/// A statement's words outside brackets. A bracket stands as "(" and the first word in it.
class TopLevelWords {
public:
  explicit TopLevelWords(std::string_view statement) : m_statement(statement) {
    int depth = 0;
    for (const std::string_view token : tokens_of(statement)) {
      if (util::trim(token).empty()) continue;
      if (depth == 0) {
        m_words.push_back({util::lower(token), static_cast<size_t>(token.data() - statement.data())});
      } else if (m_words.back().text == "(" && token != "(") {
        m_words.back().text += util::lower(token);
      }
      depth += token == "(" ? 1 : 0;
      depth -= token == ")" && depth > 0 ? 1 : 0;
    }
  }

  size_t size() const { return m_words.size(); }
  std::string_view word(size_t index) const { return index < size() ? std::string_view(m_words[index].text) : ""; }

  size_t find(std::initializer_list<std::string_view> words, size_t from = 0) const {
    while (from < size() && !is_one_of(word(from), words)) ++from;
    return from;
  }

  /// The index of the verb, past any WITH clause.
  size_t verb() const { return word(0) == "with" ? find({"insert", "update", "delete", "merge"}) : 0; }

  /// The SQL from one word up to another.
  std::string text(size_t first, size_t end) const {
    const auto offset = [&](size_t index) { return index < size() ? m_words[index].offset : m_statement.size(); };
    return first < end ? std::string(m_statement.substr(offset(first), offset(end) - offset(first))) : "";
  }

private:
  struct Word {
    std::string text;
    size_t offset;
  };

  std::string_view m_statement;
  std::vector<Word> m_words;
};

/// The target, what is joined to it from the word `more` on, and the WHERE clause.
std::string from_clause(const TopLevelWords& outline, const std::string& target, size_t more, size_t end) {
  return fmt::format(
      "FROM {}{}", target,
      outline.word(more) == "where" || more >= end ? outline.text(more, end) : ", " + outline.text(more + 1, end));
}

}  // namespace

bool begins_as_query(const std::string& statement) {
  const TopLevelWords outline(statement);
  if (outline.word(0) == "with") return outline.find({"insert", "update", "delete", "merge"}) == outline.size();
  return outline.word(0).starts_with('(') ||
         is_one_of(outline.word(0), {"select", "from", "values", "table", "describe", "show", "summarize", "pivot"});
}

void check_write(const std::string& statement) {
  const TopLevelWords outline(statement);
  const std::string_view verb = outline.word(0);
  // A macro could stand in for a function that grading calls.
  const size_t kind =
      outline.find({"table", "view", "schema", "index", "sequence", "type", "macro", "function", "secret"});
  const bool allowed = verb == "create" ? !is_one_of(outline.word(kind), {"macro", "function", "secret", ""})
                                        : is_one_of(verb, {"insert", "update", "delete", "merge", "with", "truncate",
                                                           "drop", "alter", "comment", "begin", "commit", "rollback"});
  if (allowed) return;
  throw Refusal(
      "This statement cannot run here. Use CREATE, ALTER or DROP on tables, views and schemas, or INSERT, UPDATE, "
      "DELETE or MERGE. There are no files, macros, settings or other databases.");
}

std::string with_target_resolved(const std::string& statement,
                                 const std::function<util::Strings(const util::Strings&)>& resolve) {
  const TopLevelWords outline(statement);
  size_t first = outline.verb() + 1;
  while (is_one_of(outline.word(first),
                   {"or", "replace", "ignore", "into", "from", "table", "view", "if", "not", "exists"}))
    ++first;
  const bool names_table =
      !is_one_of(outline.word(0), {"create", "drop", "alter", "comment"}) || outline.find({"table", "view"}) < first;
  util::Strings path;
  size_t end = first;
  for (; end == first || outline.word(end) == "."; ++end)
    path.push_back(util::replace_all(outline.word(end == first ? end : ++end), "\"", ""));
  const util::Strings home = names_table && first < outline.size() ? resolve(path) : util::Strings();
  return home.empty()
             ? statement
             : fmt::format("{}{} {}", outline.text(0, first), quote_path(home), outline.text(end, outline.size()));
}

std::optional<std::string> reading_part(const std::string& statement) {
  const TopLevelWords outline(statement);
  const std::string_view verb = outline.word(0);
  if (verb == "with") {
    const auto rest = reading_part(outline.text(outline.verb(), outline.size()));
    return rest && !rest->empty()
               ? std::optional(fmt::format("{} SELECT 1 FROM ({})", outline.text(0, outline.verb()), *rest))
               : std::nullopt;
  }
  // A write may have these, and a SELECT may not.
  const auto is_for_writes = [](std::string_view token) {
    return util::same_name(token, "default") || util::same_name(token, "nextval");
  };
  if (verb != "create" && std::ranges::any_of(tokens_of(statement), is_for_writes)) return std::nullopt;
  const size_t conflict = outline.find({"conflict"});
  const size_t end = outline.word(conflict - 1) == "on" ? conflict - 1 : outline.find({"returning"});
  if (verb == "create") return outline.text(outline.find({"as"}) + 1, end);
  if (verb == "insert")
    return outline.text(outline.find({"select", "with", "from", "values", "(select", "(with", "(from"}), end);
  if (verb == "delete") {
    const size_t more = std::min(outline.find({"using", "where"}), end);
    return "SELECT 1 " + from_clause(outline, outline.text(2, more), more, end);
  }
  if (verb == "update") {
    const size_t set = outline.find({"set"});
    const size_t more = std::min(outline.find({"from", "where"}, set), end);
    return fmt::format("SELECT {} {}", outline.text(set + 1, more),
                       from_clause(outline, outline.text(1, set), more, end));
  }
  return verb == "merge" ? std::nullopt : std::optional<std::string>("");
}

void check_words(const std::string& statement, const Catalog& catalog) {
  static const util::Regex looks_inside(
      R"re((?i)\b(query|query_table|duckdb_\w+|pragma_\w+|current_setting|json_execute_serialized_sql)"?\s*\(|\b(information_schema|pg_catalog|duckdb_databases)\b)re");
  if (const auto found = looks_inside.search(statement))
    throw Refusal("{}{} is not available.", (*found)[1], (*found)[2]);
  for (const RelationRead& read : named_reads(statement, catalog)) {
    for (const ColumnInfo& column : read.relation.columns) {
      if (column.masked && read.columns.contains(util::lower(column.name)))
        throw Refusal(
            "{}.{} is masked, and a statement of this form cannot name it. Leave it out, or use a plain INSERT ... "
            "SELECT.",
            read.relation.table, column.name);
    }
  }
}

}  // namespace datacharter::sql
