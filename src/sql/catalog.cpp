#include "datacharter/sql/catalog.hpp"

#include <fmt/core.h>

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::sql {

namespace {

constexpr size_t k_ambiguous = std::string::npos;

std::string key_of(const util::Strings& path) {
  return util::lower(quote_path(path));
}

util::Strings own_path(const Relation& relation) {
  if (relation.schema.empty()) return {relation.table};
  if (relation.in_default_schema) return {relation.source->name, relation.table};
  return relation.home();
}

util::Strings short_names(const Relation& relation) {
  return {relation.source->name + "__" + relation.table, relation.table};
}

}  // namespace

std::string Relation::name() const {
  return util::join(own_path(*this), ".");
}

std::string Relation::sql_name() const {
  return spelling.empty() ? util::join(util::map(own_path(*this), spell_name), ".") : spelling;
}

util::Strings Relation::home() const {
  if (schema.empty()) return {"memory", "main", table};
  return {source->name, schema, table};
}

std::vector<util::Strings> Relation::second_homes() const {
  if (!in_default_schema || schema == "main") return {};
  return {{source->name, "main", table}};
}

bool Relation::answers_to(std::string_view written) const {
  if ((dbt && written == dbt->call) || (dbt_twin && written == dbt_twin->call)) return true;
  if (written.size() < table.size() || !util::same_name(written.substr(written.size() - table.size()), table))
    return false;
  const std::string prefix = util::lower(written.substr(0, written.size() - table.size()));
  const std::string in_source = util::lower(source->name);
  const std::string in_schema = util::lower(schema);
  return util::is_one_of(prefix,
                         {"", in_source + ".", in_source + "__", in_schema + ".", in_source + "." + in_schema + "."}) ||
         (!server_path.empty() && prefix == util::lower(server_path[0]) + "." + in_schema + ".");
}

bool Relation::has_masks() const {
  return std::ranges::any_of(columns, &ColumnInfo::masked);
}

Catalog::Catalog(std::vector<Relation> relations) : m_relations(std::move(relations)) {
  for (size_t i = 0; i < m_relations.size(); ++i) {
    for (const auto& name : short_names(m_relations[i])) {
      const auto [entry, is_new] = m_by_spelling.emplace(key_of({name}), i);
      if (!is_new) entry->second = k_ambiguous;
    }
  }
  // A relation's own name always means it.
  for (size_t i = 0; i < m_relations.size(); ++i) {
    m_by_spelling[key_of(own_path(m_relations[i]))] = i;
    m_by_spelling[key_of(m_relations[i].home())] = i;
    for (const workspace::DbtNode* node : {m_relations[i].dbt, m_relations[i].dbt_twin}) {
      if (node) m_by_spelling[node->call] = i;
    }
  }
  // A server's own names come before ours, and their exact spelling before any other.
  for (size_t i = 0; i < m_relations.size(); ++i) {
    util::Strings path = m_relations[i].server_path;
    for (; path.size() > (m_relations[i].in_search_path ? 0U : 1U); path.erase(path.begin())) {
      m_by_spelling[key_of(path)] = i;
      m_by_spelling["=" + quote_path(path)] = i;
    }
  }
}

Catalog Catalog::exposed() const {
  std::vector<Relation> shown;
  std::ranges::copy_if(m_relations, std::back_inserter(shown), &Relation::exposed);
  return Catalog(std::move(shown));
}

const Relation* Catalog::find(const util::Strings& path) const {
  if (const auto exact = m_by_spelling.find("=" + quote_path(path)); exact != m_by_spelling.end())
    return &m_relations[exact->second];
  const bool in_default_schema = path.size() == 2 && util::same_name(path[0], "main");
  const auto found = m_by_spelling.find(in_default_schema ? key_of({path[1]}) : key_of(path));
  return found == m_by_spelling.end() || found->second == k_ambiguous ? nullptr : &m_relations[found->second];
}

const Relation* Catalog::find_written(std::string_view name) const {
  if (const auto call = m_by_spelling.find(std::string(name)); name.ends_with(')') && call != m_by_spelling.end())
    return &m_relations[call->second];
  const std::string plain = util::replace_all(util::trim(name), "\"", "");
  if (const Relation* relation = find(util::split(plain, '.'))) return relation;
  const auto found = std::ranges::find(m_relations, plain, &Relation::name);
  return found == m_relations.end() ? nullptr : &*found;
}

std::string Catalog::explain_unknown(const std::string& name) const {
  util::Strings meant;
  for (const Relation& relation : m_relations) {
    if (relation.answers_to(name)) meant.push_back(relation.sql_name());
  }
  if (!meant.empty()) return fmt::format("Write the table '{}' as {}.", name, util::join(meant, " or "));
  return fmt::format("There is no table '{}'. {}", util::excerpt(name, 200),
                     util::suggest(name, util::map(m_relations, &Relation::sql_name)));
}

}  // namespace datacharter::sql
