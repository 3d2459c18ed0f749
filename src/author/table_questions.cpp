#include "table_questions.hpp"

#include "datacharter/sniff/personal_values.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/util/words.hpp"

namespace datacharter::author {

namespace {

constexpr size_t k_most_profiled_columns = 12;
constexpr long long k_most_category_values = 12;
constexpr long long k_fewest_serial_numbers = 10;
constexpr size_t k_longest_asked_value = 40;
constexpr size_t k_question_rounds = 8;

struct AskedColumn {
  std::string name;
  std::string sql;
  long long filled = 0;
  long long distinct = 0;
  bool has_nulls = false;
  std::optional<long long> least;  ///< Of a measure, if it is a whole number.
  std::optional<long long> greatest;
  util::Strings values;  ///< Of a category, the commonest first.
};

bool is_identifier(const sql::ColumnInfo& column) {
  const util::Words words(column.name, util::Words::Syntax::identifier);
  if (column.in_key || words.size() == 0) return true;
  return util::is_one_of(words.letters(words.size() - 1, words.size() - 1),
                         {"id", "uuid", "key", "code", "no", "num", "number", "nr", "zip", "year", "month", "day",
                          "status", "state", "type"});
}

/// Such as an order number, whatever its name. Deleted rows leave gaps.
bool is_serial(const AskedColumn& column) {
  return column.filled >= k_fewest_serial_numbers && column.distinct == column.filled && column.least &&
         column.greatest && *column.least >= 0 && *column.greatest - *column.least < 2 * column.filled;
}

bool can_be_asked(const std::string& value) {
  return !value.empty() && util::trim(value) == value && util::one_line(value, k_longest_asked_value) == value &&
         sniff::trait::spans_in(value).empty();
}

class TableQuestions {
public:
  TableQuestions(const sql::Relation& relation, engine::Engine& data)
      : m_data(data), m_name(relation.name()), m_from("FROM " + relation.sql_name()) {
    static const util::Regex numeric(R"(^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DECIMAL.*|DOUBLE|FLOAT)$)");
    std::vector<AskedColumn> texts;
    for (const sql::ColumnInfo& column : relation.columns) {
      if (column.masked || !column.personal.empty()) continue;
      const AskedColumn asked{column.name, data.dialect().quote_name(column.name)};
      if (column.type == "VARCHAR" && texts.size() < k_most_profiled_columns) texts.push_back(asked);
      if (column.type == "DATE" || column.type == "TIMESTAMP") m_dates.push_back(asked);
      if (numeric.search(column.type) && !is_identifier(column) && m_measures.size() < k_most_profiled_columns)
        m_measures.push_back(asked);
    }
    profile(texts, m_measures);
    find_categories(texts);
    std::erase_if(m_measures, is_serial);
    // One with only a few values may be a code.
    std::ranges::stable_partition(m_measures,
                                  [](const AskedColumn& column) { return column.distinct > k_most_category_values; });
  }

  std::vector<CaseDraft> all() && {
    add("rows", fmt::format("How many rows does the table {} have? Count every row.", m_name), "count(*)");
    for (size_t round = 0; round < k_question_rounds; ++round) {
      const auto pick = [&](const std::vector<AskedColumn>& from) {
        return from.empty() ? nullptr : &from[round % from.size()];
      };
      const AskedColumn* category = pick(m_categories);
      const AskedColumn* measure = pick(m_measures);
      if (category) ask_by(*category, nullptr);
      if (measure) ask_aggregate("sum", "sum", *measure);
      if (category) ask_where(*category, round / m_categories.size(), nullptr);
      if (const AskedColumn* date = pick(m_dates)) ask_aggregate("min", "earliest value", *date);
      if (category && measure) ask_by(*category, measure);
      if (category) ask_distinct(*category);
      if (measure) ask_aggregate("max", "largest value", *measure);
      if (category && measure) ask_where(*category, (round / m_categories.size()) + 1, measure);
      if (const AskedColumn* date = pick(m_dates)) ask_aggregate("max", "latest value", *date);
    }
    return std::move(m_drafts);
  }

private:
  /// Fills in their counts and the measures' bounds, in one scan. They stay unset if it fails.
  void profile(std::vector<AskedColumn>& texts, std::vector<AskedColumn>& measures) {
    if (texts.empty() && measures.empty()) return;
    std::string selected = "count(*)";
    for (const auto* columns : {&texts, &measures}) {
      for (const AskedColumn& column : *columns)
        selected += fmt::format(", count({0}), count(DISTINCT {0})", column.sql);
    }
    for (const AskedColumn& column : measures) selected += fmt::format(", min({0}), max({0})", column.sql);
    const auto figures = m_data.query(fmt::format("SELECT {} {}", selected, m_from)).query.table();
    if (!figures) return;
    size_t cell = 0;
    const auto next = [&] { return util::parse_integer(figures->text(0, cell++)); };
    const long long rows = next().value_or(0);
    for (auto* columns : {&texts, &measures}) {
      for (AskedColumn& column : *columns) {
        column.filled = next().value_or(0);
        column.distinct = next().value_or(0);
        column.has_nulls = column.filled < rows;
      }
    }
    for (AskedColumn& column : measures) {
      column.least = next();
      column.greatest = next();
    }
  }

  void find_categories(const std::vector<AskedColumn>& texts) {
    for (AskedColumn column : texts) {
      if (column.distinct < 2 || column.distinct > k_most_category_values || column.distinct == column.filled) continue;
      const auto values =
          m_data.query(fmt::format("SELECT {0}, count(*) {1} GROUP BY {0} ORDER BY 2 DESC, 1", column.sql, m_from))
              .query.table();
      for (size_t row = 0; values && row < values->row_count(); ++row) {
        if (can_be_asked(values->text(row, 0))) column.values.push_back(values->text(row, 0));
      }
      m_categories.push_back(std::move(column));
    }
  }

  void add(const std::string& name, std::string question, const std::string& selected, const std::string& rest = "") {
    const std::string id = util::slug(m_name + " " + name);
    if (std::ranges::count(m_drafts, id, &CaseDraft::id) > 0) return;
    m_drafts.push_back({id, std::move(question), {"table"}, {fmt::format("SELECT {} {}{}", selected, m_from, rest)}});
  }

  void ask_aggregate(std::string_view function, std::string_view noun, const AskedColumn& column) {
    add(fmt::format("{} {}", function, column.name),
        fmt::format("Over every row of the table {}, what is the {} of the column {}, as it is stored?", m_name, noun,
                    column.name),
        fmt::format("{}({})", function, column.sql));
  }

  void ask_distinct(const AskedColumn& column) {
    add("distinct " + column.name,
        fmt::format("Over every row of the table {}, how many different values does the column {} have{}?", m_name,
                    column.name, column.has_nulls ? ", apart from NULL" : ""),
        fmt::format("count(DISTINCT {})", column.sql));
  }

  /// Without a measure, the rows are counted.
  void ask_by(const AskedColumn& category, const AskedColumn* measure) {
    add(fmt::format("{} by {}", measure ? measure->name : "rows", category.name),
        fmt::format("For each value of the column {} in the table {}{}, {}? Use {}.", category.name, m_name,
                    category.has_nulls ? ", apart from NULL" : "", asking_for(measure),
                    category.has_nulls ? "all the rows that have a value" : "every row"),
        fmt::format("{}, {}", category.sql, aggregate_of(measure)),
        fmt::format("{} GROUP BY {}", category.has_nulls ? fmt::format(" WHERE {} IS NOT NULL", category.sql) : "",
                    category.sql));
  }

  void ask_where(const AskedColumn& category, size_t rank, const AskedColumn* measure) {
    if (rank >= category.values.size()) return;
    const std::string& value = category.values[rank];
    add(fmt::format("{} where {} {}", measure ? measure->name : "rows", category.name, value),
        fmt::format("In the table {}, where the column {} is '{}', {}? Use every such row.", m_name, category.name,
                    value, asking_for(measure)),
        aggregate_of(measure), fmt::format(" WHERE {} = {}", category.sql, m_data.dialect().quote_text(value)));
  }

  static std::string asking_for(const AskedColumn* measure) {
    return measure ? fmt::format("what is the sum of the column {}, as it is stored", measure->name)
                   : "how many rows are there";
  }
  static std::string aggregate_of(const AskedColumn* measure) {
    return measure ? fmt::format("sum({})", measure->sql) : "count(*)";
  }

  engine::Engine& m_data;
  std::string m_name;
  std::string m_from;
  std::vector<AskedColumn> m_categories;
  std::vector<AskedColumn> m_measures;
  std::vector<AskedColumn> m_dates;
  std::vector<CaseDraft> m_drafts;
};

}  // namespace

std::vector<CaseDraft> questions_about_table(const sql::Relation& relation, engine::Engine& data) {
  return TableQuestions(relation, data).all();
}

}  // namespace datacharter::author
