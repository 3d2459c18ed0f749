#include "datacharter/agent/prompt.hpp"

#include <fmt/core.h>

#include "datacharter/agent/docs.hpp"
#include "datacharter/govern/policy_guard.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::agent {

namespace {

constexpr size_t k_catalog_bytes = 12'000;
constexpr size_t k_docs_bytes = 24'000;
constexpr size_t k_summary_bytes = 200;

constexpr std::string_view k_task =
    "You answer questions about a company's data. Call the query tool with one {} SQL SELECT, read its result, and "
    "then answer in a sentence or two that state the figures. Never guess a figure. Let the SQL do all the arithmetic, "
    "so "
    "that your last query returns just what was asked: one cell when the question asks for one value. If a query "
    "fails, "
    "read the error and call query again with corrected SQL. Once you have the result, call no more tools.";

/// Further lines are indented, so that a description cannot pass for a table or a heading.
std::string note_line(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("\n  {}: {}", label, util::replace_all(text, "\n", "\n    "));
}

std::string name_in_sql(const sql::ColumnInfo& column) {
  return column.spelling.empty() ? sql::spell_name(column.name) : column.spelling;
}

std::string table_note(const sql::Relation& relation, const record::Docs& docs) {
  return note_line("Note", record::text_in(docs, subject_of(relation)));
}

std::string table_summary(const sql::Relation& relation, const record::Docs& docs) {
  const std::string_view text = record::text_in(docs, subject_of(relation));
  const std::string paragraph = util::replace_all(text.substr(0, text.find("\n\n")), "\n", " ");
  return text.empty() ? "" : fmt::format("\n{}: {}", relation.sql_name(), util::excerpt(paragraph, k_summary_bytes));
}

std::string column_notes(const sql::Relation& relation, const record::Docs& docs) {
  const std::string subject = subject_of(relation);
  std::string text;
  for (const sql::ColumnInfo& column : relation.columns) {
    if (!column.masked) text += note_line("- " + name_in_sql(column), record::text_in(docs, subject, column.name));
  }
  return text;
}

std::string with_notes(const sql::Relation& relation, const std::string& notes) {
  const auto describe_column = [](const sql::ColumnInfo& column) {
    return fmt::format("{} {}", name_in_sql(column),
                       column.masked ? "MASKED" : (column.spelling.empty() ? column.type : column.server_type));
  };
  return fmt::format("{}({}){}{}", relation.sql_name(), util::join(util::map(relation.columns, describe_column)), notes,
                     relation.policy.any() ? "\n  Policy: " + govern::describe(relation.policy) : "");
}

/// The texts joined, or nothing once they pass the budget.
template <typename Describe>
std::optional<std::string> within_budget(const sql::Catalog& catalog, Describe describe, std::string_view separator) {
  std::string text;
  for (const auto& relation : catalog.relations()) {
    text.append(text.empty() ? "" : separator).append(std::invoke(describe, relation));
    if (text.size() > k_catalog_bytes) return std::nullopt;
  }
  return text;
}

struct Notes {
  std::string shown;
  bool has_more = false;
};

/// Each part for each relation in turn, as far as the budget goes.
std::map<const sql::Relation*, Notes> fit_notes(const sql::Catalog& catalog, const record::Docs& docs,
                                                std::initializer_list<decltype(&table_note)> parts) {
  std::vector<const sql::Relation*> ranked;
  for (const auto& relation : catalog.relations()) ranked.push_back(&relation);
  std::ranges::stable_sort(ranked, {}, rank_of);
  std::map<const sql::Relation*, Notes> notes;
  size_t left = k_docs_bytes;
  for (const auto part : parts) {
    for (const sql::Relation* relation : ranked) {
      const std::string text = part(*relation, docs);
      if (text.size() > left) {
        notes[relation].has_more = true;
      } else {
        notes[relation].shown += text;
        left -= text.size();
      }
    }
  }
  return notes;
}

std::string catalog_section(const sql::Catalog& catalog, const record::Docs& docs) {
  if (catalog.relations().empty()) return "There are none.";
  if (within_budget(catalog, [](const sql::Relation& one) { return with_notes(one, ""); }, "\n")) {
    const auto notes = fit_notes(catalog, docs, {table_note, column_notes});
    const auto describe = [&](const sql::Relation& relation) {
      const auto& [shown, has_more] = notes.at(&relation);
      return with_notes(relation,
                        has_more ? shown + "\n  It has more notes: call describe_table before you query it." : shown);
    };
    return util::join(util::map(catalog.relations(), describe), "\n");
  }
  if (auto names = within_budget(catalog, &sql::Relation::sql_name, ", ")) {
    const auto notes = fit_notes(catalog, docs, {table_summary});
    for (const auto& relation : catalog.relations()) *names += notes.at(&relation).shown;
    return *names + "\nCall describe_table for a table's columns before you query it.";
  }
  return fmt::format(
      "There are {}. Find those you need with list_tables, and call describe_table before you query one.",
      util::count_of(catalog.relations().size(), "table"));
}

}  // namespace

std::string describe_relation(const sql::Relation& relation, const record::Docs& docs) {
  return with_notes(relation, table_note(relation, docs) + column_notes(relation, docs));
}

std::string describe_relation(const sql::Relation& relation) {
  return describe_relation(relation, docs_of(relation));
}

std::string system_prompt(const engine::Dataset& data, const std::vector<record::Variant::Guide>& guides,
                          const record::Docs& docs) {
  std::string text = fmt::format("{}\n\n# Tables\n{}", fmt::format(k_task, data.dialect().name()),
                                 catalog_section(data.catalog(), docs));
  if (std::ranges::any_of(data.catalog().relations(), &sql::Relation::has_masks)) {
    text += fmt::format("\nA MASKED column always reads {}. Do not filter, join, group, sort or compute on one.",
                        sql::k_mask);
  }
  if (!data.metrics().empty())
    text += "\n\nThe team has defined metrics. See them with list_metrics, and prefer query_metric where one fits.";
  if (!guides.empty()) text += "\n\n# Guides\nThe data team wrote these. Follow those that bear on the question.";
  for (const auto& guide : guides) text += "\n\n" + guide.text;
  // Small models act on what they read last, and would send a guide's snippet as their query.
  return text +
         "\n\n# Your task\nPick the table that the user's question is about, and call query with a complete SELECT "
         "statement.";
}

std::string write_prompt(const sql::Catalog& catalog) {
  const bool is_of_server = !catalog.relations().empty() && !catalog.relations()[0].server_path.empty();
  util::Strings left_out;
  for (const auto& relation : catalog.relations()) {
    if (!engine::is_copied(relation)) left_out.push_back(relation.sql_name());
  }
  return fmt::format(
      "\n\n# This task changes data\nYou have a private copy of the data, whose tables may differ from those above; "
      "list_tables and describe_table show it as it stands.{} A SELECT alone changes nothing: call execute to create, "
      "fill or change tables. Then say in a sentence what you did.",
      (is_of_server ? " The copy is a DuckDB database, so write DuckDB's SQL in this task." : "") +
          (left_out.empty() ? "" : fmt::format(" It lacks the tables under a policy: {}.", util::join(left_out))));
}

std::string guides_text(const std::vector<record::Variant::Guide>& guides) {
  return util::join(util::map(guides, &record::Variant::Guide::text), "\n\n");
}

}  // namespace datacharter::agent
