#include "datacharter/data/database.hpp"

namespace datacharter::data {

RelationReads Database::reads_of(const std::string& sql) {
  RelationReads found;
  try {
    inspect(sql, [&](Statement& statement, const Reads& reads, Connection& /*connection*/) {
      found = column_reads(statement.root(), reads);
    });
  } catch (const Refusal&) {
    return {};
  }
  return found;
}

}  // namespace datacharter::data
