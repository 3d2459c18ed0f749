#pragma once

#include "datacharter/sql/outline.hpp"

namespace datacharter::sql {

/// Changes to a query's text. Two sets of them can be joined, as long as they do not overlap.
class Splices {
public:
  void replace(Tokens tokens, std::string text) { m_replacements.push_back({tokens, std::move(text)}); }
  void surround(Tokens tokens, std::string before, std::string after);
  /// Adds a condition or a member of a list, and the clause too if there is none.
  void add(const Select& select, Clause::Kind clause, std::string text);
  /// Takes out a member of a list, and the clause too if it is the only one.
  void remove(const Outline& outline, const Clause& clause, size_t index);
  void join(const Splices& other);

  bool empty() const { return m_replacements.empty() && m_additions.empty(); }
  bool overlaps(const Splices& other) const;
  std::string apply(const Outline& outline) const;

private:
  struct Replacement {
    Tokens tokens;
    std::string text;
  };
  struct Addition {
    const Select* select;
    Clause::Kind clause;
    std::string text;
  };

  std::vector<Replacement> m_replacements;
  std::vector<Addition> m_additions;
};

}  // namespace datacharter::sql
