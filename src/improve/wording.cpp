#include "wording.hpp"

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::improve {

using record::Cause;
using util::Strings;

namespace {

constexpr std::string_view k_cents = "cents";
constexpr size_t k_longest_term = 3;

/// 1,500, 15.00 and 150000 are one amount in different units.
std::string significant_digits(std::string number) {
  std::erase_if(number, std::not_fn(util::is_digit));
  number.erase(0, number.find_first_not_of('0'));
  return number.erase(number.find_last_not_of('0') + 1);
}

bool has_amount(const std::string& question, const std::string& number) {
  return std::ranges::any_of(util::split(question, ' '), [&](const std::string& word) {
    return std::ranges::any_of(word, util::is_digit) && significant_digits(word) == significant_digits(number);
  });
}

/// A date defines a term, as it does a fiscal year, only if the calendar alone cannot give it.
bool is_own_date(const std::string& date, const std::string& question, size_t questions) {
  static const util::Regex calendar(
      R"((?ix)\b( jan(uary)? | feb(ruary)? | mar(ch)? | apr(il)? | may | june? | july? | aug(ust)? | sep(t|tember)?
                | oct(ober)? | nov(ember)? | dec(ember)? | q[1-4] | h[12] | quarter | half | \d+[-/.]\d+ | \d+(st|nd|rd|th)
                | last | past | this | previous | recent(ly)? | ago | today | yesterday )\b)");
  static const util::Regex year(R"((?i)\b(19|20|fy)\d\d)");
  return calendar.search(question) || util::contains_any(date, {"-01-01", "-12-31"}) ||
         (questions < 2 && !year.search(question));
}

bool is_own_value(const std::string& value, const std::vector<const Example*>& examples) {
  static const util::Regex date(R"(^\d{4}-\d\d)");
  return std::ranges::all_of(examples, [&](const Example* example) {
    if (date.search(value)) return is_own_date(value, example->question, examples.size());
    return util::parse_double(value) ? has_amount(example->question, value) : has_words(example->question, value);
  });
}

bool is_plain_word(const std::string& word) {
  static const Strings plain = util::split(
      "a about across all an and any are as at average be been by can count did do does each every for from get give "
      "had has have highest how i in is it its largest least list lowest many maximum me mean minimum more most much "
      "number of on or our out over per return s show smallest sum tell than that the their them there these they "
      "this those through to top total under us was we were what when where which who whose with within",
      ' ');
  return util::has(plain, word);
}

/// Such as `orders.total`, each once and in backticks.
Strings columns_in(const std::string& fragment) {
  Strings columns;
  const auto is_name = [](std::string_view token) {
    return token[0] == '"' || (token[0] != '\'' && !util::is_digit(token[0]) && !util::slug(token).empty());
  };
  const auto tokens = sql::tokens_of(fragment);
  for (size_t i = 0; i < tokens.size(); ++i) {
    std::string path(tokens[i]);
    const size_t first = i;
    for (; is_name(tokens[first]) && i + 2 < tokens.size() && tokens[i + 1] == "."; i += 2)
      path.append(".").append(tokens[i + 2]);
    if (i > first && !util::has(columns, "`" + path + "`")) columns.push_back("`" + path + "`");
  }
  return columns;
}

std::string listed(Strings items) {
  if (items.size() < 2) return util::join(items);
  const std::string last = items.back();
  items.pop_back();
  return util::join(items) + " and " + last;
}

std::string listed_tables(const Strings& tables) {
  return listed(util::map(tables, [](const std::string& table) { return "`" + table + "`"; }));
}

bool differs_in_case_alone(const Cause& cause, const draft::Vocabulary& vocabulary) {
  const auto folds = [](const std::string& sql) {
    return util::contains_any(util::lower(sql), {"lower(", "upper(", "ilike", "~~*"});
  };
  const auto words = [&](const std::string& sql) { return util::map(vocabulary.in_sql(sql).values, util::slug); };
  return cause.kind == Cause::Kind::filter && util::has(cause.found, '\'') &&
         words(cause.wanted) == words(cause.found) && !folds(cause.found) &&
         (folds(cause.wanted) || util::same_name(cause.wanted, cause.found));
}

}  // namespace

bool has_words(const std::string& text, const std::string& words) {
  const std::string wanted = util::slug(words);
  return !wanted.empty() && util::contains("-" + util::slug(text) + "-", "-" + wanted + "-");
}

std::string Wording::key_of(const Cause& cause, const Example& example) const {
  static const util::Regex by_a_hundred(R"(^[^()]+ / 100$)");
  static const util::Regex money(R"((?i)[$€]|\b(dollars?|euros?|usd|eur)\b)");
  if (cause.kind == Cause::Kind::scale && by_a_hundred.search(cause.wanted) && money.search(example.question))
    return std::string(k_cents);
  if (differs_in_case_alone(cause, m_vocabulary)) return "case of " + util::join(columns_in(cause.wanted));
  return fmt::format("{} {}", name_of(cause.kind), cause.wanted.empty() ? "without " + cause.found : cause.wanted);
}

draft::Terms Wording::terms_of(const Example& example) const {
  return m_vocabulary.in_sql(util::join(example.references, "\n"));
}

bool Wording::has_own_condition(const std::string& text, const std::vector<const Example*>& examples) const {
  const auto is_own = [&](const std::string& value) { return has_words(text, value) && is_own_value(value, examples); };
  return std::ranges::any_of(examples,
                             [&](const Example* one) { return std::ranges::any_of(terms_of(*one).values, is_own); });
}

bool Wording::has_whole_reference(const std::string& text) const {
  const auto is_in_text = [&](const std::string& words) { return util::slug(words).empty() || has_words(text, words); };
  const auto has_all_of = [&](const std::string& reference) {
    const draft::Terms terms = m_vocabulary.in_sql(reference);
    const auto is_kept = [&](const char* word) { return !sql::mentions(reference, word) || is_in_text(word); };
    return !terms.empty() && is_in_text("select") && std::ranges::all_of(terms.names, is_in_text) &&
           std::ranges::all_of(terms.values, is_in_text) &&
           std::ranges::all_of(std::array{"from", "sum", "count", "avg", "min", "max"}, is_kept);
  };
  return std::ranges::any_of(m_examples,
                             [&](const Example& one) { return std::ranges::any_of(one.references, has_all_of); });
}

bool Wording::has_lone_constant(const std::string& text, const Mistake& mistake) const {
  std::map<std::string, size_t> references;
  for (const Example& example : m_examples) {
    for (const std::string& value : terms_of(example).values) ++references[value];
  }
  std::set<std::string> constants = m_vocabulary.in_sql(util::join(draft::code_in(text))).values;
  for (const std::string& word : util::split(util::slug(text), '-')) {
    if (!word.empty() && std::ranges::all_of(word, util::is_digit)) constants.insert(word);
  }
  for (const Example* example : mistake.examples) {
    for (const std::string& value : terms_of(*example).values) {
      if (has_words(text, value)) constants.insert(value);
    }
  }
  std::string general = "0 1 100";
  for (const auto& [value, count] : references) general += count > 1 ? " " + value : "";
  if (mistake.examples.size() > 1) general += " " + rule_for(mistake);
  return std::ranges::any_of(
      constants, [&](const std::string& value) { return !util::slug(value).empty() && !has_words(general, value); });
}

double Wording::share_of(const Mistake& mistake) const {
  const draft::Terms tables = m_vocabulary.in_sql(util::join(mistake.causes[0].tables));
  double reading = 0;
  double having = 0;
  for (const Example& example : m_examples) {
    const bool has_it = util::has(mistake.examples, &example) ||
                        analysis::quotes_sql(util::join(example.references, "\n"), mistake.causes[0].wanted);
    having += has_it ? 1 : 0;
    reading += has_it || terms_of(example).includes(tables) ? 1 : 0;
  }
  return having / reading;
}

std::string Wording::term_of(const Mistake& mistake) const {
  const draft::Terms wanted = m_vocabulary.in_sql(mistake.causes[0].wanted);
  const auto marks_it = [&](const std::string& phrase) {
    return std::ranges::all_of(m_examples, [&](const Example& example) {
      if (util::has(mistake.examples, &example)) return has_words(example.question, phrase);
      return !has_words(example.question, phrase) || terms_of(example).includes(wanted);
    });
  };
  const Example& first = *mistake.examples[0];
  const Strings words = util::split(util::slug(first.question), '-');
  const std::string values = util::join(util::map(terms_of(first).values, [](const std::string& value) {
    return value.size() > 4 && util::is_digit(value[0]) ? "" : value;
  }));
  const auto is_unfit = [&](const std::string& word) { return is_plain_word(word) || has_words(values, word); };
  const auto is_of_schema = [&](const std::string& word) {
    return !m_vocabulary.in_prose(word + " " + word + "s " + word.substr(0, word.size() - 1)).empty();
  };
  for (size_t length = std::min(k_longest_term, words.size()); length > 0; --length) {
    for (size_t start = 0; start + length <= words.size(); ++start) {
      const std::span run = std::span(words).subspan(start, length);
      const std::string phrase = util::join({run.begin(), run.end()}, " ");
      if (std::ranges::none_of(run, is_unfit) && !std::ranges::all_of(run, is_of_schema) && marks_it(phrase))
        return phrase;
    }
  }
  return "";
}

std::string Wording::filter_rule(const Mistake& mistake) const {
  static const util::Regex excludes(R"((?i)<>|!=|\bnot\b|\bis null\b|\bdistinct from\b|\bfalse\b)");
  const Cause& cause = mistake.causes[0];
  if (cause.wanted.empty()) {
    const Strings columns = columns_in(cause.found);
    return columns.empty() || has_own_condition(cause.found, mistake.examples)
               ? ""
               : fmt::format("Do not filter on {} unless the question asks for it.", listed(columns));
  }
  if (differs_in_case_alone(cause, m_vocabulary)) {
    return fmt::format("The capitals in {} may not be those of a question, so use `lower()` on both sides to match it.",
                       listed(columns_in(cause.wanted)));
  }
  const std::string term = term_of(mistake);
  const double share = share_of(mistake);
  const bool is_usual = excludes.search(cause.wanted) ? share >= 0.5 || term.empty()
                                                      : mistake.examples.size() > 1 && (share >= 0.75 || term.empty());
  if (is_usual) {
    return fmt::format(
        "Every query of {} needs the filter `{}`, unless the question is about the rows that it leaves out.",
        listed_tables(cause.tables), cause.wanted);
  }
  return term.empty() ? "" : fmt::format(R"(For a question about "{}", filter on `{}`.)", term, cause.wanted);
}

std::string Wording::scale_rule(const Mistake& mistake) const {
  const Cause& cause = mistake.causes[0];
  if (mistake.key == k_cents) {
    const Strings columns = columns_in(util::join(util::map(mistake.causes, &Cause::wanted)));
    // One column may be an exception. Several show a habit, which the held-out cases then put to the test.
    return fmt::format(
        fmt::runtime(columns.size() > 1
                         ? "Amounts of money are stored in cents, {} among them. Divide by 100 in the SQL, as in `{}`."
                         : "{} is stored in cents. Divide by 100 in the SQL, as in `{}`."),
        listed(columns), cause.wanted);
  }
  const Strings columns = columns_in(cause.wanted);
  if (columns.empty()) return "";
  if (m_vocabulary.in_sql(cause.wanted).values.empty())
    return fmt::format("Use {} as it is stored, without scaling it.", listed(columns));
  const std::string term = share_of(mistake) < 0.5 ? term_of(mistake) : "";
  return term.empty() ? fmt::format("Convert {} in the SQL, as in `{}`.", listed(columns), cause.wanted)
                      : fmt::format(R"(For a question about "{}", write `{}`.)", term, cause.wanted);
}

std::string Wording::join_rule(const Mistake& mistake) const {
  const Cause& cause = mistake.causes[0];
  if (cause.wanted.empty() || cause.tables.empty()) return "";
  if (!columns_in(cause.wanted).empty())
    return fmt::format("To join {}, use `{}`.", listed_tables(cause.tables), cause.wanted);
  // A whole table is missing, so the rule says which columns it is needed for.
  const sql::Relation* missing = m_catalog.find_written(cause.tables[0]);
  if (!missing) return "";
  const draft::Terms used = terms_of(*mistake.examples[0]);
  Strings columns;
  for (const sql::ColumnInfo& column : missing->columns) {
    const auto has_namesake = [&](const sql::Relation& other) {
      return &other != missing && used.names.contains(util::lower(other.table)) &&
             std::ranges::any_of(other.columns,
                                 [&](const auto& one) { return util::same_name(one.name, column.name); });
    };
    if (used.names.contains(util::lower(column.name)) && std::ranges::none_of(m_catalog.relations(), has_namesake))
      columns.push_back("`" + column.name + "`");
  }
  return columns.empty() ? "" : fmt::format("For {}, join the table `{}`.", listed(columns), missing->sql_name());
}

std::string Wording::expression_rule(const Mistake& mistake) const {
  const Cause& cause = mistake.causes[0];
  // What is simply left out of one query is what its question asked for.
  if (cause.wanted.empty() || cause.tables.empty() || (cause.found.empty() && mistake.examples.size() < 2)) return "";
  // An outside agent's values may be of the raw data.
  const bool can_quote = !cause.found.empty() && !util::has(cause.found, '\'') &&
                         m_vocabulary.in_sql(cause.wanted).includes({{}, m_vocabulary.in_sql(cause.found).values});
  const std::string advice =
      fmt::format("use `{}`{}.", cause.wanted, can_quote ? fmt::format(" and not `{}`", cause.found) : "");
  if (const std::string term = term_of(mistake); !term.empty())
    return fmt::format(R"(For a question about "{}", {})", term, advice);
  if (cause.kind == Cause::Kind::table) return fmt::format("Read `{}`, and not `{}`.", cause.wanted, cause.found);
  Strings others = cause.tables;
  std::erase_if(others, [&](const std::string& table) { return sql::mentions(cause.found, table); });
  if (can_quote && !others.empty()) return fmt::format("In a query that needs {}, {}", listed_tables(others), advice);
  const bool is_of_data = cause.kind == Cause::Kind::distinct || mistake.examples.size() > 1;
  return is_of_data ? fmt::format("In a query of {}, {}", listed_tables(cause.tables), advice) : "";
}

std::string Wording::rule_for(const Mistake& mistake) const {
  static const util::Regex picks_rows(R"((?i)\bid"? (= |in \()\d|id"? in \(\d+,)");
  const Cause& cause = mistake.causes[0];
  if (mistake.examples.size() < 2 && picks_rows.search(cause.wanted)) return "";
  switch (cause.kind) {
    case Cause::Kind::filter: return filter_rule(mistake);
    case Cause::Kind::scale: return scale_rule(mistake);
    case Cause::Kind::join: return join_rule(mistake);
    case Cause::Kind::distinct:
    case Cause::Kind::aggregate:
    case Cause::Kind::column:
    case Cause::Kind::table: return expression_rule(mistake);
    default: return "";  // A grouping or an order is what one question asks for.
  }
}

}  // namespace datacharter::improve
