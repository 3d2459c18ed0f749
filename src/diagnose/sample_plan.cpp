#include "sample_plan.hpp"

#include <utility>

#include "datacharter/sql/sql_text.hpp"

namespace datacharter::diagnose {

using Sort = PlannedColumn::Sort;

namespace {

using Origins = std::vector<sql::Origin>;

void add_once(Origins& origins, const sql::Origin& origin) {
  if (!util::has(origins, origin)) origins.push_back(origin);
}

/// With `named`, only those that it names. Otherwise also all that it needs in order to run, as a star does.
Origins columns_read(const QueryParts& parts, bool named) {
  Origins origins;
  sql::walk(parts.outline.query().tree.root(), [&](const sql::Node& node) {
    const sql::Relation* relation = parts.outline.query().relation_at(node);
    if (relation && !named && !node.column_names.empty()) {
      for (const sql::ColumnInfo& column : relation->columns) add_once(origins, {relation, &column});
    }
    for (const sql::Field* field :
         named&& node.kind == sql::Kind::star ? sql::Fields() : parts.outline.names().meant_by(node)) {
      for (const sql::Origin& origin : field->origins) add_once(origins, origin);
    }
    return true;
  });
  return origins;
}

bool reads(const QueryParts& parts, const sql::Relation* relation) {
  return std::ranges::count(parts.tables, relation, &TableUse::relation) > 0;
}

Sort sort_of(const PlannedColumn& column) {
  if (column.info->masked) return Sort::other;
  if (column.kind == record::ValueKind::boolean) return Sort::flag;
  if (is_numeric(column.kind)) return Sort::number;
  if (!column.seen.empty() && std::ranges::all_of(column.seen, starts_with_date)) return Sort::time;
  if (column.seen.empty() && util::contains_any(column.info->type, {"DATE", "TIMESTAMP"})) return Sort::time;
  return column.kind == record::ValueKind::text ? Sort::text : Sort::other;
}

class Planner {
public:
  Planner(const QueryParts& agent, const QueryParts& reference, const engine::Dataset& data, RealRows& real_rows)
      : m_agent(agent), m_reference(reference), m_data(data), m_real_rows(real_rows) {
    const Evaluate evaluate = std::bind_front(&RealRows::value_of, &real_rows);
    m_plan.of_agent = find_mentions(agent, evaluate);
    m_plan.of_reference = find_mentions(reference, evaluate);
  }

  std::optional<SamplePlan> run(bool has_extra_columns) {
    if (!choose_equalities() || !read_tables()) return std::nullopt;
    for (PlannedTable& table : m_plan.tables) {
      find_rules(table, m_data, m_real_rows.constraints_of(*table.relation));
    }
    if (!find_links()) return std::nullopt;
    m_plan.needs_childless = m_agent.outer_conditions() != m_reference.outer_conditions();
    fix_compared_columns();
    note_disputed_repeats(m_agent, m_reference);
    note_disputed_repeats(m_reference, m_agent);
    if (has_looked_up_a_key() || !fix_stand_ins(has_extra_columns)) return std::nullopt;
    add_tests();
    return std::move(m_plan);
  }

private:
  size_t table_index(const sql::Relation* relation) const {
    return std::ranges::find(m_plan.tables, relation, &PlannedTable::relation) - m_plan.tables.begin();
  }

  PlannedColumn& column_of(const sql::Origin& origin) {
    PlannedTable& table = m_plan.tables.at(table_index(origin.relation));
    return table.columns.at(table.index_of(origin.column));
  }

  static bool is_implied(const Equality& equality, const std::vector<Equality>& others) {
    Origins reached = {equality.column};
    for (size_t i = 0; i < reached.size(); ++i) {
      for (const Equality& other : others) {
        if (other.has(reached[i])) add_once(reached, other.column == reached[i] ? other.other_column : other.column);
      }
    }
    return util::has(reached, equality.other_column);
  }

  /// False when the queries join by different paths, which may always lead to the same rows.
  bool choose_equalities() {
    m_equalities = m_plan.of_reference.equalities;
    for (const Equality& own : m_plan.of_agent.equalities) {
      bool is_mistaken = false;
      for (const Equality& theirs : m_plan.of_reference.equalities) {
        if (is_implied(own, m_plan.of_reference.equalities) || is_implied(theirs, m_plan.of_agent.equalities)) continue;
        const auto tables = [](const Equality& one) {
          return std::minmax(one.column.relation, one.other_column.relation);
        };
        is_mistaken = tables(own) == tables(theirs) && (theirs.has(own.column) || theirs.has(own.other_column));
        if (!is_mistaken) return false;
      }
      if (!is_mistaken) m_equalities.push_back(own);
    }
    return true;
  }

  bool read_tables() {
    Origins read = columns_read(m_reference, false);
    for (const sql::Origin& origin : columns_read(m_agent, false)) add_once(read, origin);
    for (const QueryParts* parts : {&m_reference, &m_agent}) {
      if (parts->tables.size() != parts->outline.query().reads.size()) return false;
      for (const TableUse& use : parts->tables) {
        if (table_index(use.relation) == m_plan.tables.size() && !read_table(*use.relation, read)) return false;
      }
    }
    return !m_plan.tables.empty();
  }

  bool read_table(const sql::Relation& relation, const Origins& read) {
    constexpr size_t k_most_ids = 8;
    PlannedTable& table = m_plan.tables.emplace_back(PlannedTable{&relation});
    table.is_disputed = !reads(m_agent, &relation) || !reads(m_reference, &relation);
    std::vector<const sql::ColumnInfo*> wanted;
    for (size_t ids = 0; const sql::ColumnInfo& column : relation.columns) {
      const sql::Origin origin{&relation, &column};
      const bool is_read = util::has(read, origin);
      const bool is_id = !is_read && ids < k_most_ids && looks_like_id(column);
      if (!is_read && !is_id && !wanted.empty()) continue;
      ids += is_id ? 1 : 0;
      const bool is_joined = std::ranges::any_of(m_equalities, [&](const Equality& one) { return one.has(origin); });
      table.columns.push_back({.info = &column, .is_read = is_read, .is_joined = is_joined});
      wanted.push_back(&column);
    }
    const auto head = m_real_rows.head_of(relation, wanted);
    if (!head || head->capped || head->cells.empty()) return false;
    table.real.resize(head->row_count());
    for (PlannedColumn& column : table.columns) {
      const size_t place =
          std::ranges::find(head->columns, column.info->name, &record::Column::name) - head->columns.begin();
      if (place == head->columns.size()) return false;
      std::set<std::string> seen;
      for (size_t row = 0; row < table.real.size(); ++row) {
        const record::Cell& cell = table.real[row].emplace_back(head->at(row, place));
        if (cell) seen.insert(*cell);
        column.has_null = column.has_null || !cell;
      }
      column.seen.assign(seen.begin(), seen.end());
      column.kind = head->columns[place].kind;
      column.sort = sort_of(column);
      if (column.sort == Sort::number)
        std::ranges::sort(column.seen, {},
                          [](const std::string& text) { return util::parse_double(text).value_or(0); });
    }
    return true;
  }

  /// We cannot work out what a computed value matches, so all that it could match is kept. False when that is too much.
  bool keep_matches_of(const Equality& equality) {
    PlannedTable& table = m_plan.tables[table_index(equality.other_column.relation)];
    column_of(equality.column).is_closed = true;
    table.is_kept = table.is_whole();
    return table.is_kept;
  }

  bool find_links() {
    std::map<std::pair<const sql::Node*, const sql::Node*>, size_t> places;
    std::vector<Link> joins;
    for (Equality one : m_equalities) {
      if (one.column == one.other_column) continue;
      if (one.is_computed && !keep_matches_of(one)) return false;
      if (one.is_computed) continue;
      if (places.contains({one.other_table, one.table}))
        one = {one.other_table, one.other_column, one.table, one.column};
      const auto [place, is_new] = places.try_emplace({one.table, one.other_table}, joins.size());
      if (is_new)
        joins.push_back({.child = table_index(one.column.relation), .parent = table_index(one.other_column.relation)});
      Link& join = joins[place->second];
      join.child_columns.push_back(m_plan.tables[join.child].index_of(one.column.column));
      join.parent_columns.push_back(m_plan.tables[join.parent].index_of(one.other_column.column));
    }
    for (const Link& join : joins) {
      add_link(join);
      add_link({join.parent, join.parent_columns, join.child, join.child_columns});
    }
    return true;
  }

  bool is_tested_against(const sql::Relation& relation, const sql::Relation& other) const {
    const auto means = [&](const std::string& name, const sql::Relation& one) {
      const sql::Relation* found = name.empty() ? nullptr : m_data.catalog().find_written(name);
      return found && found->name() == one.name();
    };
    return std::ranges::any_of(m_data.charter().tests, [&](const workspace::DataTest& test) {
      return (sql::mentions(test.expression, other.table) || means(test.to, other)) && means(test.relation, relation);
    });
  }

  void add_link(Link link) {
    PlannedTable& child = m_plan.tables[link.child];
    PlannedTable& parent = m_plan.tables[link.parent];
    const bool to_key = is_unique(parent, link.parent_columns);
    const bool from_key = is_unique(child, link.child_columns);
    if (to_key && !util::has(parent.keys, link.parent_columns)) parent.keys.push_back(link.parent_columns);
    link.has_orphans = parent.is_whole() && !std::ranges::includes(values_in(parent, link.parent_columns),
                                                                   values_in(child, link.child_columns));
    // That each parent has a child is no rule, even when it is so today, unless a data test says so.
    link.is_only_checked = from_key && !to_key;
    if ((link.is_only_checked && !is_tested_against(*child.relation, *parent.relation)) ||
        (link.has_orphans && (from_key || !to_key)))
      return;
    const auto is_same = [&](const Link& other) {
      return std::tie(other.child, other.child_columns, other.parent, other.parent_columns) ==
             std::tie(link.child, link.child_columns, link.parent, link.parent_columns);
    };
    if (std::ranges::any_of(m_plan.links, is_same)) return;
    parent.is_parent = parent.is_parent || (to_key && !from_key && link.parent != link.child);
    m_plan.links.push_back(std::move(link));
  }

  /// An agent may find a row's id with one query, and use it in the next.
  bool has_looked_up_a_key() {
    return std::ranges::any_of(m_plan.of_agent.tests, [&](const Mention& own) {
      const PlannedColumn& column = column_of(own.column);
      return own.test == Mention::Test::one_of && !own.negated && (column.is_joined || looks_like_id(*column.info)) &&
             std::ranges::count(m_plan.of_reference.tests, own.column, &Mention::column) == 0;
    });
  }

  Origins only_in(const QueryParts& parts, const QueryParts& other) {
    Origins own = columns_read(parts, true);
    const Origins others = columns_read(other, true);
    std::erase_if(own, [&](const sql::Origin& origin) {
      const PlannedColumn& column = column_of(origin);
      return util::has(others, origin) || column.is_joined || (column.is_key && looks_like_id(*column.info));
    });
    return own;
  }

  /// Where each query reads a column that the other does not, one may stand for the other, as a total does for a price
  /// and a quantity. Within a table, whole real rows keep any such rule. Between tables, nothing does.
  bool fix_stand_ins(bool has_extra_columns) {
    Origins own = only_in(m_agent, m_reference);
    const Origins theirs = only_in(m_reference, m_agent);
    std::erase_if(own, [&](const sql::Origin& origin) {
      const auto is_used_in = [&](const Part& part) {
        const bool is_shown = part.clause == ClauseKind::items && part.fragment.terms.size() == 1;
        return !is_shown && std::ranges::count(part.fragment.columns(), origin, &Term::origin) > 0;
      };
      return has_extra_columns && std::ranges::none_of(m_agent.conditions, is_used_in) &&
             std::ranges::none_of(m_agent.items, is_used_in) && std::ranges::none_of(m_agent.sorts, is_used_in);
    });
    const auto lacks_a_table_of = [](const QueryParts& parts, const QueryParts& other) {
      return std::ranges::any_of(other.tables, [&](const TableUse& use) { return !reads(parts, use.relation); });
    };
    const bool agent_lacks = lacks_a_table_of(m_agent, m_reference);
    const bool reference_lacks = lacks_a_table_of(m_reference, m_agent);
    if ((agent_lacks && (reference_lacks || !own.empty())) || (reference_lacks && !theirs.empty())) return false;
    for (const sql::Origin& one : own) {
      for (const sql::Origin& other : theirs) {
        if (one.relation != other.relation) return false;
        for (PlannedColumn& column : m_plan.tables[table_index(one.relation)].columns) column.is_fixed = true;
      }
    }
    return true;
  }

  void note_disputed_repeats(const QueryParts& parts, const QueryParts& other) {
    for (const Part* call : surplus(parts.calls, other.calls)) {
      for (const Term* column : call->fragment.columns())
        column_of(column->origin).repeats |= call->fragment.has("DISTINCT");
    }
  }

  /// A query may count on one time in a row being after another.
  void fix_compared_columns() {
    for (const Part* condition : surplus(m_agent.conditions, m_reference.conditions)) {
      const std::vector<Term>& terms = condition->fragment.terms;
      if (terms.size() != 3 || !terms[0].table || terms[0].table != terms[2].table) continue;
      column_of(terms[0].origin).is_fixed = column_of(terms[2].origin).is_fixed = true;
    }
  }

  void add_tests() {
    for (const Part& sort : m_reference.sorts) {
      if ((*sort.select)[ClauseKind::limit].body.empty()) continue;
      if (const Term& first = sort.fragment.terms[0]; first.origin.column) column_of(first.origin).is_ranked = true;
    }
    for (const Mentions* mentions : {&m_plan.of_reference, &m_plan.of_agent}) {
      for (const Mention& test : mentions->tests) {
        column_of(test.column).tests.push_back(test);
        // A test for NULL where there is none looks for rows without a match.
        m_plan.needs_childless |=
            test.test == Mention::Test::is_null && !test.negated && !column_of(test.column).has_null;
        for (const Equality& one : m_equalities) {
          if (one.has(test.column) && !one.is_computed && test.test != Mention::Test::is_null &&
              one.column != one.other_column)
            column_of(one.column == test.column ? one.other_column : one.column).tests.push_back(test);
        }
      }
      for (PlannedTable& table : m_plan.tables) {
        for (PlannedColumn& column : table.columns)
          column.reference_tests = mentions == &m_plan.of_reference ? column.tests.size() : column.reference_tests;
      }
    }
    for (PlannedTable& table : m_plan.tables) std::ranges::for_each(table.columns, choose_values);
  }

  const QueryParts& m_agent;
  const QueryParts& m_reference;
  const engine::Dataset& m_data;
  RealRows& m_real_rows;
  std::vector<Equality> m_equalities;
  SamplePlan m_plan;
};

}  // namespace

size_t PlannedColumn::tests_passed(const record::Cell& cell) const {
  return std::ranges::count_if(tests, [&](const Mention& test) { return test.accepts(cell); });
}

size_t PlannedTable::index_of(const sql::ColumnInfo* info) const {
  return std::ranges::find(columns, info, &PlannedColumn::info) - columns.begin();
}

Row cells_of(const Row& row, const std::vector<size_t>& columns) {
  Row cells;
  for (const size_t column : columns) cells.push_back(row[column]);
  return cells;
}

std::optional<SamplePlan> plan_samples(const QueryParts& agent, const QueryParts& reference, bool has_extra_columns,
                                       const engine::Dataset& data, RealRows& real_rows) {
  return Planner(agent, reference, data, real_rows).run(has_extra_columns);
}

}  // namespace datacharter::diagnose
