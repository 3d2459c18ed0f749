#include "datacharter/sql/constraints.hpp"

#include "datacharter/sql/outline.hpp"

namespace datacharter::sql {

namespace {

using TokenTexts = std::vector<std::string_view>;

/// What stands in the first brackets from `at` on, without quotes. With `leading`, only each member's first word.
util::Strings bracketed(const TokenTexts& tokens, size_t at, bool leading) {
  util::Strings words;
  at = std::find(tokens.begin() + at, tokens.end(), "(") - tokens.begin();
  for (int depth = 1; ++at < tokens.size();) {
    if (!leading || (depth == 1 && util::is_one_of(tokens[at - 1], {"(", ","}))) words.push_back(unquoted(tokens[at]));
    depth += tokens[at] == "(" ? 1 : (tokens[at] == ")" ? -1 : 0);
    if (depth == 0) break;
  }
  return words;
}

}  // namespace

Constraints constraints_in(const util::Strings& declarations, const Dialect& dialect) {
  Constraints found;
  for (const std::string& declaration : declarations) {
    const util::Strings statements = dialect.split_statements(declaration);
    TokenTexts tokens = statements.empty() ? TokenTexts() : dialect.tokens_of(statements[0]);
    std::erase_if(tokens, [](std::string_view token) { return util::trim(token).empty(); });
    size_t member = 0;  // Where the present column or constraint starts.
    int depth = 0;
    for (size_t at = 0; at < tokens.size(); ++at) {
      const std::string word = util::lower(tokens[at]);
      depth += word == "(" ? 1 : (word == ")" ? -1 : 0);
      if (depth == 1 && util::is_one_of(word, {"(", ","}) && at + 1 < tokens.size()) member = at + 1;
      if (word == "check") found.checks.push_back(util::join(bracketed(tokens, at, false), " "));
      if (word == "collate" && depth == 1 && at + 1 < tokens.size())
        found.collations.emplace(util::lower(unquoted(tokens[member])), unquoted(tokens[at + 1]));
      if (word != "unique") continue;
      const bool lists_columns = depth == 0 || at == member || util::same_name(tokens[member], "constraint");
      found.unique.push_back(lists_columns ? bracketed(tokens, at, true) : util::Strings{unquoted(tokens[member])});
    }
  }
  return found;
}

}  // namespace datacharter::sql
