#include "datacharter/sql/splices.hpp"

namespace datacharter::sql {

void Splices::surround(Tokens tokens, std::string before, std::string after) {
  replace({tokens.begin, tokens.begin}, std::move(before));
  replace({tokens.end, tokens.end}, std::move(after));
}

void Splices::add(const Select& select, Clause::Kind clause, std::string text) {
  m_additions.push_back({&select, clause, std::move(text)});
}

void Splices::remove(const Outline& outline, const Clause& clause, size_t index) {
  const std::vector<Tokens> members = outline.list_in(clause.body);
  if (members.size() == 1) return replace(clause.whole, "");
  replace(index == 0 ? Tokens{members[0].begin, members[1].begin} : Tokens{members[index - 1].end, members[index].end},
          "");
}

void Splices::join(const Splices& other) {
  m_replacements.insert(m_replacements.end(), other.m_replacements.begin(), other.m_replacements.end());
  m_additions.insert(m_additions.end(), other.m_additions.begin(), other.m_additions.end());
}

bool Splices::overlaps(const Splices& other) const {
  return std::ranges::any_of(m_replacements, [&](const Replacement& one) {
    return std::ranges::any_of(other.m_replacements, [&](const Replacement& two) {
      return one.tokens.begin < two.tokens.end && two.tokens.begin < one.tokens.end;
    });
  });
}

std::string Splices::apply(const Outline& outline) const {
  using enum Clause::Kind;
  std::map<std::pair<Clause::Kind, const Select*>, util::Strings> additions;
  for (const Addition& one : m_additions) additions[{one.clause, one.select}].push_back(one.text);
  Splices all = *this;
  for (const auto& [place, texts] : additions) {
    const auto [kind, select] = place;
    const Tokens body = (*select)[kind].body;
    if (kind == where || kind == having || kind == qualify) {
      const std::string conditions = "(" + util::join(texts, ") AND (") + ")";
      const char* keyword = kind == where ? "WHERE " : (kind == having ? "HAVING " : "QUALIFY ");
      all.surround(body, body.empty() ? keyword : "(", body.empty() ? conditions : ") AND " + conditions);
    } else if (kind == from || kind == limit) {
      all.replace({body.end, body.end}, util::join(texts, " "));
    } else {
      const char* keyword = kind == group ? "GROUP BY " : "ORDER BY ";
      all.replace({body.end, body.end}, (body.empty() ? keyword : ", ") + util::join(texts));
    }
  }
  std::ranges::stable_sort(all.m_replacements, {},
                           [](const Replacement& one) { return std::pair(one.tokens.begin, one.tokens.end); });
  std::string text;
  size_t done = 0;
  for (const auto& [tokens, replacement] : all.m_replacements) {
    const Span span = outline.span_of(tokens);
    if (span.begin < done) continue;
    text.append(outline.text(), done, span.begin - done).append(" " + replacement + " ");
    done = span.end;
  }
  return text.append(outline.text(), done);
}

}  // namespace datacharter::sql
