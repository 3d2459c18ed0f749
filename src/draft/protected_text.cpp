#include "datacharter/draft/protected_text.hpp"

#include "datacharter/govern/masked_values.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::draft {

namespace {

struct SqlToken {
  enum class Kind : uint8_t { mark, word, quoted_name, text, number };

  Kind kind;
  std::string written;
  std::string space_after;
};

/// With each number and each comparison as one token.
std::vector<SqlToken> classified_tokens(const std::string& sql, const sql::Dialect& dialect) {
  using enum SqlToken::Kind;
  const auto kind_of = [quote = dialect.quote_name("")[0]](std::string_view token) {
    if (token[0] == quote && token.size() > 1) return quoted_name;
    if (util::contains_any(token, {"'", "\"", "$"})) return text;
    if (util::is_digit(token[0])) return number;
    return util::slug(token).empty() ? mark : word;
  };
  const auto compares = [](std::string_view token) { return token.find_first_not_of("<>!=") == std::string::npos; };
  std::vector<SqlToken> tokens;
  for (const std::string_view token : dialect.tokens_of(sql)) {
    SqlToken* last = tokens.empty() ? nullptr : &tokens.back();
    if (util::trim(token).empty()) {
      if (last) last->space_after += token;
    } else if (last && last->space_after.empty() &&
               (last->kind == number ? token == "." || kind_of(token) == number
                                     : compares(last->written) && compares(token))) {
      last->written += token;
    } else {
      tokens.push_back({kind_of(token), std::string(token), ""});
    }
  }
  return tokens;
}

/// In lower case. Empty past either end.
std::string token_at(const std::vector<SqlToken>& tokens, size_t index) {
  return index < tokens.size() ? util::lower(tokens[index].written) : "";
}

bool alters_data(const engine::Dataset& data) {
  return std::ranges::any_of(data.catalog().relations(), &sql::Relation::is_altered);
}

/// Those of SQL, of the tables and of the guides.
std::set<std::string> words_shown(const engine::Dataset& data) {
  std::string shown =
      "all and anti any apply array as asc asof at avg between bigint boolean both by case cast char collate columns "
      "count cross cube cumulative current date datetime day days decimal desc distinct double dow doy else end epoch "
      "escape except exclude exists false fetch filter final first float following for from full glob group grouping "
      "groups having hour hours ignore ilike in inner int integer intersect interval is join last lateral leading left "
      "like limit main materialized max mean min minute minutes month months name natural next no not null nulls num "
      "number numeric offset on only or order others outer over partition percent pivot positional preceding precision "
      "public qualify quarter range rank rate ratio real recursive regexp replace respect right rlike rollup row rows "
      "second seconds select semi separator sets share signed similar smallint some string sum text then ties time "
      "timestamp timestamptz tinyint to top total trailing true unbounded union unpivot unsigned using value values "
      "varchar week weeks when where window with within without year years zone";
  for (const sql::Relation& relation : data.catalog().relations()) {
    shown += fmt::format(" {} {} {} {}", relation.name(), relation.schema, util::join(relation.server_path),
                         util::join(util::map(relation.columns, &sql::ColumnInfo::name)));
  }
  for (const workspace::Guide& guide : data.workspace().guides) shown += " " + guide.text;
  const util::Strings words = util::split(util::slug(shown), '-');
  return {words.begin(), words.end()};
}

/// A name before brackets is a function's, unless the brackets name the columns of a subquery.
bool is_function_at(const std::vector<SqlToken>& tokens, size_t index) {
  if (token_at(tokens, index + 1) != "(" || util::is_one_of(token_at(tokens, index - 1), {"as", ")"})) return false;
  while (index < tokens.size() && tokens[index].written != ")") ++index;
  return token_at(tokens, index + 1) != "as" || token_at(tokens, index + 2) != "(";
}

bool is_date_text(const std::string& literal) {
  static const util::Regex date(R"(^'\d{4}-\d\d-\d\d[ T:.\d]*'$)");
  return date.search(literal).has_value();
}

bool is_seen_in(const SqlToken& constant, const sql::RelationRead& read, engine::Engine& data) {
  util::Strings tests;
  for (const sql::ColumnInfo& column : read.relation.columns) {
    if (column.masked || !read.columns.contains(util::lower(column.name))) continue;
    const std::string name = data.dialect().quote_name(column.name);
    const bool is_number = constant.kind == SqlToken::Kind::number;
    if (is_number ? column.type != "INTERVAL" && util::contains_any(column.type, {"INT", "DOUBLE", "FLOAT", "DECIMAL"})
                  : is_date_text(constant.written) && util::contains_any(column.type, {"DATE", "TIMESTAMP"})) {
      tests.push_back(fmt::format("{} = {}", name, constant.written));
    } else if (!is_number && column.type == "VARCHAR") {
      tests.push_back(fmt::format("lower({}) LIKE lower({})", name, constant.written));
    }
  }
  if (tests.empty()) return false;
  const auto count =
      data.query(fmt::format("SELECT count(*) FROM {} WHERE {}", read.relation.sql_name(), util::join(tests, " OR ")))
          .query.table();
  return count && count->row_count() == 1 && count->text(0, 0) != "0";
}

/// Whether a constant is a column of a result, where it can only state a fact that its author knew.
bool is_output_at(const std::vector<SqlToken>& tokens, size_t index) {
  const bool is_typed = util::is_one_of(token_at(tokens, index - 1), {"date", "timestamp", "-"});
  size_t at = index - (is_typed ? 2 : 1);
  if (!util::is_one_of(token_at(tokens, at), {"select", ","})) return false;
  for (int depth = 0; at < tokens.size() && depth >= 0; --at) {
    const std::string token = token_at(tokens, at);
    if (depth == 0 && util::is_one_of(token, {"select", "by", "from", "limit"})) return token == "select";
    depth += (token == ")" ? 1 : 0) - (token == "(" ? 1 : 0);
  }
  return false;
}

}  // namespace

std::string without_masked_values(const std::string& text, engine::Dataset& data) {
  record::Trial quoting;
  quoting.transcript.answer = text;
  data.masked_values().note_quotes(quoting);
  return govern::for_sharing(std::move(quoting)).transcript.answer;
}

std::string with_neutral_aliases(const std::string& sql, const engine::Dataset& data) {
  if (!alters_data(data)) return sql;
  const std::set<std::string> shown = words_shown(data);
  const auto is_shown = [&](const std::string& word) { return word.size() <= 2 || shown.contains(word); };
  const std::vector<SqlToken> tokens = classified_tokens(sql, data.dialect());
  std::map<std::string, size_t> numbers;
  std::string neutral;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto& [kind, written, space_after] = tokens[i];
    const std::string name = util::slug(written);
    const bool is_name =
        kind == SqlToken::Kind::quoted_name || (kind == SqlToken::Kind::word && !is_function_at(tokens, i));
    if (is_name && !std::ranges::all_of(util::split(name, '-'), is_shown)) {
      neutral += fmt::format("alias_{}", numbers.try_emplace(name, numbers.size() + 1).first->second);
    } else {
      neutral += written;
    }
    neutral += space_after;
  }
  return neutral;
}

bool may_quote_protected_data(const std::string& sql, engine::Dataset& data) {
  static const util::Regex says_nothing(R"((?i)^(\d|'((\d+ )?(hour|day|week|month|quarter|year)s?|(%\w|\W)*)')$)");
  static const util::Regex of_calendar(R"(^((19|20)\d\d|365|86400)$)");
  // What people choose as a bound or a factor: a number of two digits and zeros, or a month's first or last day.
  static const util::Regex is_round(R"(^((0\.0*)?\d\.?\d?0*(\.0*)?|'\d{4}-(\d\d-(01|30|31)|02-2[89])[ T:.0]*')$)");
  if (!alters_data(data)) return false;
  const bool hides_rows =
      std::ranges::any_of(data.catalog().relations(), [](const auto& one) { return !one.row_filter.empty(); });
  const sql::RelationReads reads = data.would_read(sql);
  const std::vector<SqlToken> tokens = classified_tokens(sql, data.dialect());
  std::string unseen;
  bool in_list = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const SqlToken& token = tokens[i];
    const bool is_typed = util::is_one_of(token_at(tokens, i - 1), {"date", "timestamp"});
    const std::string before = token_at(tokens, i - (is_typed ? 2 : 1));
    in_list = token.written == "(" ? before == "in" : in_list && token.written != ")" && before != "select";
    const bool is_number = token.kind == SqlToken::Kind::number;
    if ((!is_number && token.kind != SqlToken::Kind::text) || says_nothing.search(token.written)) continue;
    // A masked number may be too short to be looked for.
    const bool is_output = is_output_at(tokens, i);
    if (is_output && is_number) return true;
    const bool is_pinned = is_output || in_list || util::is_one_of(before, {"=", "==", "<>", "!="});
    if (of_calendar.search(token.written) || (!is_pinned && is_round.search(token.written))) continue;
    if (std::ranges::any_of(reads, [&](const auto& read) { return is_seen_in(token, read, data); })) continue;
    if (hides_rows) return true;
    unseen += token.written + "\n";
  }
  return may_quote_masked_value(unseen, data);
}

}  // namespace datacharter::draft
