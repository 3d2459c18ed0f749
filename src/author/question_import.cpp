#include "datacharter/author/question_import.hpp"

#include <set>

#include "datacharter/answer/number_reader.hpp"
#include "datacharter/author/review.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/unicode.hpp"
#include "record_file.hpp"

namespace datacharter::author {

using util::Strings;

namespace {

constexpr size_t k_most_choices = 6;

/// `a b` becomes "a b". This comes first, since such a name may hold what would open a string or a comment.
std::string without_backticks(std::string_view sql) {
  std::string result;
  char open = 0;
  for (const char c : sql) {
    const bool is_backtick = c == '`' && (open == 0 || open == '`');
    if (open == '`' && c == '"') result += '"';
    result += is_backtick ? '"' : c;
    if (open == 0 ? util::has(std::string_view("`'\""), c) : c == open) open = open == 0 ? c : '\0';
  }
  return result;
}

std::string with_standard_strings(const std::string& sql) {
  std::string result;
  std::string previous;
  for (const std::string_view token : sql::tokens_of(sql)) {
    const bool is_string = token.size() >= 2 && token[0] == '"' && util::is_one_of(previous, {"=", "<", ">", "like"});
    result += is_string ? sql::quote_text(util::replace_all(token.substr(1, token.size() - 2), "\"\"", "\""))
                        : std::string(token);
    if (!util::trim(token).empty()) previous = util::lower(token);
  }
  return result;
}

/// `GROUP BY {}` repeats the choice. Braces with a colon are DuckDB's own.
util::Strings expand_choices(const std::string& sql) {
  std::string before;
  std::string after;
  util::Strings columns;
  int depth = 0;
  bool closed = false;
  for (const std::string_view token : sql::tokens_of(sql)) {
    if (closed) {
      after += token;
    } else if (columns.empty()) {
      token == "{" ? columns.emplace_back() : before += token;
    } else if (token == "}" || (token == "," && depth == 0)) {
      closed = token == "}";
      if (!closed) columns.emplace_back();
    } else {
      depth += token == "(" ? 1 : 0;
      depth -= token == ")" ? 1 : 0;
      columns.back() += token;
    }
  }
  if (!closed || util::has(util::replace_all(columns[0], "::", ""), ':')) return {sql};
  if (columns.size() > k_most_choices) throw Error("braces may offer at most {} columns.", k_most_choices);
  util::Strings queries;
  for (unsigned picked = 1; picked < 1U << columns.size(); ++picked) {
    util::Strings chosen;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (((picked >> i) & 1U) != 0) chosen.emplace_back(util::trim(columns[i]));
    }
    queries.push_back(before + util::join(chosen) + util::replace_all(after, "{}", util::join(chosen)));
  }
  return queries;
}

// The names that each field goes by, the likeliest first.
const Strings k_question = {"question", "questions", "prompt", "input", "utterance", "nl"};
const Strings k_sql = {"sql",       "gold-sql",   "reference-sql", "expected-sql",   "golden-sql",
                       "sql-query", "gold-query", "query",         "expected-query", "reference-query"};
const Strings k_answer = {"answer",          "expected-answer", "expected", "expected-output",
                          "expected-result", "gold-answer",     "ideal",    "target"};
const Strings k_hint = {"evidence", "instructions", "hint"};
const Strings k_id = {"id", "question-id", "instance-id"};
const Strings k_database = {"db-id", "db-name", "database"};
const Strings k_tags = {"tags", "tag", "category", "query-category", "difficulty"};

Strings values_of(const FileRecord& record, const Strings& names) {
  for (const auto& name : names) {
    if (record.in_conflict.contains(name))
      throw Error("two columns are named '{}', and their cells differ. Rename one.", name);
    if (const auto found = record.fields.find(name); found != record.fields.end()) return found->second;
  }
  return {};
}

std::string value_of(const FileRecord& record, const Strings& names) {
  return util::join(values_of(record, names));
}

/// What a spreadsheet has in place of an answer is none.
std::string answer_in(const FileRecord& record) {
  const std::string answer = value_of(record, k_answer);
  const bool is_gap =
      util::is_one_of(util::lower(answer), {"n/a", "#n/a", "#ref!", "#value!", "#div/0!", "tbd", "-", "?"});
  return is_gap ? "" : answer;
}

/// The answer as a plain number, if it is nothing but one. Throws when its marks could be read two ways.
std::string number_in(const std::string& answer, bool decimal_comma) {
  static const util::Regex numeric(R"(^[-+−]?\s?[$€£]?\s?[-−]?\d[\d.,\s']*(?:[eE][-+]?\d+)?\s?[%$€£]?$)");
  static const util::Regex ambiguous(R"(^\D*[1-9]\d{0,2}[.,]\d{3}\D*$)");
  static const util::Regex with_comma(R"(^\D*(?:\d+|\d{1,3}(?:[.\s']\d{3})+),(?:\d{1,2}|\d{4,})\D*$|^\D*0,\d+\D*$)");
  // "10, 200" and "555 1234" are lists, and so may "1,2" be where commas part the fields.
  static const util::Regex is_list(R"([.,]\s+\d|\d\s+(?!\d{3}(?!\d))\d|\d{4}\s+\d)");
  if (!numeric.search(answer) || is_list.search(answer) || (!decimal_comma && with_comma.search(answer))) return "";
  if (decimal_comma && ambiguous.search(answer))
    throw Error(
        "in '{}' the mark could be for decimals or thousands. Remove it if it marks thousands, or else add a 0 at the "
        "end.",
        answer);
  std::string text = answer;
  if (with_comma.search(text)) text = util::replace_all(util::replace_all(text, ".", ""), ",", ".");
  for (const char* mark : {" ", "'", "\u202F"}) text = util::replace_all(text, mark, "");
  const auto numbers = answer::numbers_in(text);
  return numbers.size() == 1 ? numbers[0].text() : "";
}

void add_answer(const FileRecord& record, CaseDraft& draft) {
  constexpr size_t k_most_words = 3;
  const std::string answer = answer_in(record);
  // SQL settles the verdict, and an agent may word a date, a list or a sentence in many ways.
  draft.expected_answer = answer;
  if (answer.empty() || !draft.sql.empty()) return;
  const std::string words = util::slug(answer);
  draft.number = number_in(answer, record.decimal_comma);
  const bool is_name = draft.number.empty() && answer.find_first_of("0123456789,;\n") == std::string::npos &&
                       !words.empty() && util::split(words, '-').size() <= k_most_words && !answer.ends_with('.');
  // "no" is in "north" and in "know".
  if (util::is_one_of(words, {"yes", "no"})) {
    // Whichever of the two comes first.
    draft.pattern = fmt::format(R"((?is)^(?:(?!\b(?:yes|no)\b).)*+{}\b)", words);
  } else if (is_name && answer.size() <= 4 && words == util::lower(answer)) {
    draft.pattern = fmt::format(R"((?i)\b{}\b)", answer);
  } else if (is_name) {
    draft.text = answer;
  }
  if (is_name || !draft.pattern.empty() || !draft.number.empty()) draft.expected_answer.clear();
}

CaseDraft draft_of(const FileRecord& record) {
  CaseDraft draft{.id = value_of(record, k_id), .question = value_of(record, k_question)};
  if (draft.question.empty()) throw Error("this row has no question. Give it one, in a field named 'question'.");
  const bool from_spider = record.fields.contains("db-id") && record.fields.contains("query");
  for (const auto& reference : values_of(record, k_sql))
    std::ranges::move(alternatives_in(reference, from_spider), std::back_inserter(draft.sql));
  if (const std::string hint = value_of(record, k_hint); !hint.empty()) draft.question += " " + hint;
  const auto is_sorted = [](const std::string& sql) { return sql::mentions(util::fold(sql), "order by"); };
  draft.ordered = !draft.sql.empty() && std::ranges::all_of(draft.sql, is_sorted) && asks_for_order(draft.question);
  add_answer(record, draft);
  if (draft.sql.empty() && answer_in(record).empty())
    throw Error("this row has neither SQL nor an answer. Give it one, or remove it.");
  for (const auto& name : k_tags) {
    for (const auto& tag : util::split(value_of(record, {name}), ',')) {
      if (!util::trim(tag).empty()) draft.tags.emplace_back(util::trim(tag));
    }
  }
  return draft;
}

void keep_database(std::vector<FileRecord>& records, const std::string& database, const std::string& file,
                   workspace::Diagnostics& diagnostics) {
  std::set<std::string> known;
  for (const FileRecord& record : records) known.insert(value_of(record, k_database));
  known.erase("");
  if (database.empty()) {
    if (known.size() > 1)
      diagnostics.notice(
          {file}, fmt::format("its questions are about {} databases. --db NAME takes those of one.", known.size()));
    return;
  }
  if (!known.contains(database)) {
    throw Error("{}: no question is about the database '{}'. {}", file, database,
                util::suggest(database, {known.begin(), known.end()}));
  }
  std::erase_if(records, [&](const FileRecord& record) { return value_of(record, k_database) != database; });
}

bool names_questions(const Strings& names) {
  const auto has_one_of = [&](const Strings& known) { return std::ranges::find_first_of(names, known) != names.end(); };
  return has_one_of(k_question) && (has_one_of(k_sql) || has_one_of(k_answer));
}

}  // namespace

util::Strings alternatives_in(const std::string& reference, bool sqlite_strings) {
  util::Strings queries;
  for (const auto& statement :
       sql::split_statements(without_backticks(sqlite_strings ? with_standard_strings(reference) : reference)))
    std::ranges::move(expand_choices(statement), std::back_inserter(queries));
  return queries;
}

bool holds_questions(const sql::Relation& relation) {
  return names_questions(util::map(relation.columns, [](const auto& column) { return util::slug(column.name); }));
}

std::vector<CaseDraft> import_questions(const std::filesystem::path& path, const std::string& database,
                                        const std::string& encoding, workspace::Diagnostics& diagnostics) {
  constexpr size_t k_most_errors = 20;
  std::vector<FileRecord> records = read_records(path, encoding, names_questions);
  if (std::ranges::all_of(records, [](const FileRecord& record) { return value_of(record, k_question).empty(); })) {
    throw Error("{}: no questions were found. They need a column named 'question', and one named 'sql' or 'answer'.",
                path.string());
  }
  keep_database(records, database, path.string(), diagnostics);
  std::vector<CaseDraft> drafts;
  std::set<std::string> ids;
  for (const FileRecord& record : records) {
    if (record.has_stray_quote)
      diagnostics.notice(record.where, R"(a cell has a stray quote, which is dropped. To keep it, write it as "".)");
    try {
      const CaseDraft& draft = drafts.emplace_back(draft_of(record));
      if (!draft.id.empty() && !ids.insert(draft.id).second)
        throw Error("an earlier row has the id '{}' too. Change one.", util::one_line(draft.id, 60));
    } catch (const Error& error) {
      diagnostics.error(record.where, error.what());
      if (diagnostics.error_count() == k_most_errors) break;
    }
  }
  return drafts;
}

}  // namespace datacharter::author
