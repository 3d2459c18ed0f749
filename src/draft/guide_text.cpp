#include "datacharter/draft/guide_text.hpp"

#include "datacharter/sql/sql_text.hpp"

namespace datacharter::draft {

bool Terms::includes(const Terms& part) const {
  return std::ranges::includes(names, part.names) && std::ranges::includes(values, part.values);
}

Vocabulary::Vocabulary(const sql::Catalog& catalog) {
  for (const sql::Relation& relation : catalog.relations()) {
    m_names.insert(util::lower(relation.table));
    for (const sql::ColumnInfo& column : relation.columns) m_names.insert(util::lower(column.name));
  }
}

Terms Vocabulary::in_sql(std::string_view sql) const {
  Terms terms;
  const std::string code = util::lower(sql::without_comments(sql));
  const std::vector<std::string_view> tokens = sql::tokens_of(code);
  for (size_t i = 0; i < tokens.size(); ++i) {
    std::string token(tokens[i]);
    const bool is_quoted = token.size() > 1 && (token[0] == '\'' || token[0] == '"');
    if (util::is_digit(token[0])) {
      if (i + 2 < tokens.size() && tokens[i + 1] == ".") token.append(".").append(tokens[i += 2]);
      const auto number = util::parse_double(token);
      terms.values.insert(number ? fmt::format("{}", *number) : token);
    } else if (is_quoted && token[0] == '\'') {
      terms.values.insert(util::replace_all(token.substr(1, token.size() - 2), "''", "'"));
    } else if (const std::string name = is_quoted ? token.substr(1, token.size() - 2) : token;
               m_names.contains(name) && (i + 1 == tokens.size() || tokens[i + 1] != "(")) {
      terms.names.insert(name);
    }
  }
  return terms;
}

Terms Vocabulary::in_prose(std::string_view text) const {
  Terms terms{sql::words_in(text)};
  std::erase_if(terms.names, [&](const std::string& word) { return !m_names.contains(word); });
  return terms;
}

util::Strings code_in(const std::string& text) {
  const util::Strings parts = util::split(util::replace_all(util::replace_all(text, "```sql", "`"), "```", "`"), '`');
  util::Strings code;
  for (size_t i = 1; i + 1 < parts.size(); i += 2) code.emplace_back(util::trim(parts[i]));
  return code;
}

}  // namespace datacharter::draft
