#pragma once

#include "datacharter/record/cause.hpp"
#include "datacharter/sql/splices.hpp"
#include "query_parts.hpp"

namespace datacharter::diagnose {

/// How much of a query a mend changes. A broad mend also cures what a narrow one does, so the narrow are tried first.
enum class Reach : uint8_t { table, word, factor, condition, relation, clause, subquery, item };

/// One way in which the agent's query differs from the reference, and the change that takes it away.
struct Mend {
  Reach reach = Reach::item;
  record::Cause cause;
  sql::Splices splices;
  const Part* wanted = nullptr;
  const Part* found = nullptr;
};

/// The two queries, and the mends that have been found between them.
class MendList {
public:
  MendList(const QueryParts& own_agent, const QueryParts& own_reference) : agent(own_agent), reference(own_reference) {}

  /// Adds a mend that is made in all the places, and then one for each of the first few places alone.
  void add(Reach reach, const record::Cause& cause, const std::vector<sql::Splices>& places,
           const Part* wanted = nullptr, const Part* found = nullptr);
  const Scope& scope_of(const sql::Select& select);
  /// Puts the reference's terms in place of each part. It leaves out the places that lack their columns.
  std::vector<sql::Splices> replacing(const Parts& parts, Terms wanted, bool in_brackets = false);

  const QueryParts& agent;
  const QueryParts& reference;
  std::vector<Mend> mends;

private:
  std::map<const sql::Select*, Scope> m_scopes;
};

/// `summary` has {0} for what is wanted and {1} for what was found.
record::Cause cause_of(record::Cause::Kind kind, std::string_view summary, const Fragment& wanted,
                       const Fragment& found);
/// Parts that have one key, together.
std::vector<Parts> by_key(const Parts& parts);
sql::Splices replacement(sql::Tokens tokens, std::string text);

// Each adds the mends of one part of a query.
void mend_tables(MendList& list);
void mend_joins(MendList& list);
void mend_conditions(MendList& list);
void mend_columns(MendList& list);
void mend_calls(MendList& list);
void mend_factors(MendList& list);
void mend_items(MendList& list);
void mend_distinct(MendList& list);
void mend_groups(MendList& list);
void mend_order(MendList& list);

/// All of them, the narrowest first. Both queries must outlive them.
std::vector<Mend> find_mends(const QueryParts& agent, const QueryParts& reference);

/// Multiplies or divides an item of the agent's query.
Mend rescaling(const Part& item, const std::string& sign, const Term& factor);

/// Whether the SQL gives the right result.
using Accepts = std::function<bool(const std::string& sql)>;

/// The fewest mends after which the query is accepted, within that many tries. Empty when none are found.
std::vector<const Mend*> search_mends(const QueryParts& agent, const std::vector<Mend>& mends, const Accepts& accepts,
                                      size_t most_tries);
std::string mended_sql(const QueryParts& agent, const std::vector<const Mend*>& mends);

}  // namespace datacharter::diagnose
