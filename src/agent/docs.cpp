#include "datacharter/agent/docs.hpp"

#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::agent {

namespace {

void add_description(record::Docs& docs, std::string subject, const std::string& column, std::string_view text) {
  // As it will be stored, so that it compares equal.
  std::string plain = util::printable(util::replace_all(util::trim(text), "\r\n", "\n"));
  if (!plain.empty()) docs.push_back({std::move(subject), column, std::move(plain)});
}

}  // namespace

record::Docs docs_of(const sql::Relation& relation) {
  // With persist_docs, a comment is dbt's description as of the last build.
  const auto described = [&](auto part_of, const std::string& comment) {
    for (const workspace::DbtNode* node : {relation.dbt, relation.dbt_twin}) {
      if (const auto* part = node ? part_of(node) : nullptr; part && !part->description.empty())
        return part->description;
    }
    return std::string(util::trim(comment));
  };
  record::Docs docs;
  add_description(docs, subject_of(relation), "",
                  described(std::identity(), relation.comment) + "\n" + relation.context);
  for (const sql::ColumnInfo& column : relation.columns) {
    // A masked column is of no use to the agent, and its description may quote a value.
    if (column.masked) continue;
    add_description(
        docs, subject_of(relation), column.name,
        described([&](const workspace::DbtNode* node) { return node->column(column.name); }, column.comment));
  }
  std::ranges::sort(docs);
  return docs;
}

record::Docs docs_of(const engine::Dataset& data) {
  record::Docs docs;
  for (const sql::Relation& relation : data.catalog().relations())
    std::ranges::move(docs_of(relation), std::back_inserter(docs));
  for (const workspace::Metric& metric : data.metrics())
    add_description(docs, subject_of(metric), "", metric.description);
  std::ranges::sort(docs);
  return docs;
}

int rank_of(const sql::Relation* relation) {
  if (!relation->dbt) return 1;
  if (relation->dbt->kind != workspace::DbtNode::Kind::model) return 3;
  if (relation->dbt->layer == "marts") return 0;
  return relation->dbt->layer == "other" ? 1 : 2;
}

std::string subject_of(const sql::Relation& relation) {
  return relation.dbt_label.empty() ? relation.name() : relation.dbt_label;
}

std::string subject_of(const workspace::Metric& metric) {
  return "metric " + metric.name;
}

}  // namespace datacharter::agent
