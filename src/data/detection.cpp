#include "datacharter/data/detection.hpp"

#include <array>
#include <bit>

#include "datacharter/data/personal_names.hpp"
#include "datacharter/data/personal_values.hpp"
#include "datacharter/data/sql_text.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::data {

namespace {

constexpr size_t k_sampled_rows = 2000;
constexpr size_t k_searched_rows = 1'000'000;
constexpr size_t k_sampled_bytes = size_t{64} << 20;
constexpr double k_view_seconds = 15;

bool is_text(const ColumnInfo& column) {
  return util::contains_any(column.type, {"VARCHAR", "JSON", "ENUM", "BLOB", "STRUCT", "MAP", "UNION", "VARIANT"});
}

/// Whether its values are worth a look. A card's number fits an integer, and a phone's may have been read as a double.
bool is_sampled(const ColumnInfo& column, const NameClue& clue) {
  return is_text(column) || util::is_one_of(column.type, {"BIGINT", "UBIGINT", "HUGEINT"}) ||
         clue.needs == NameClue::Needs::long_numbers;
}

bool is_named_so(const ColumnInfo& column, const NameClue& clue) {
  return clue.needs == NameClue::Needs::nothing || (clue.needs != NameClue::Needs::name_like && is_text(column));
}

/// How many of a column's values have each trait.
class Tally {
public:
  void add(const std::string& value) {
    if (util::trim(value).empty()) return;
    ++m_values;
    for (uint32_t traits = trait::of(value); traits != 0; traits &= traits - 1) ++m_counts.at(std::countr_zero(traits));
    if (m_field_kind.empty() && m_values <= k_records_read && util::has(value, '{')) read_fields(value);
  }

  bool empty() const { return m_values == 0; }

  std::string kind(const ColumnInfo& column, const NameClue& clue) const {
    if (!clue.kind.empty() && bears_out(column, clue)) return clue.kind;
    uint32_t traits = 0;
    for (const auto& [trait, least] : std::initializer_list<std::pair<uint32_t, double>>{{trait::k_email, 0},
                                                                                         {trait::k_phone, 0},
                                                                                         {trait::k_card, 0},
                                                                                         {trait::k_national_id, 0},
                                                                                         {trait::k_local_phone, 0.3},
                                                                                         {trait::k_bare_card, 0.6},
                                                                                         {trait::k_iban, 0.3},
                                                                                         {trait::k_street, 0.3},
                                                                                         {trait::k_full_name, 0.3},
                                                                                         {trait::k_given_name, 0.5}}) {
      if (share(trait) > least) traits |= trait;
    }
    if (clue.names_a_thing) traits &= ~(trait::k_full_name | trait::k_given_name);
    return traits == 0 ? m_field_kind : trait::kind_of(traits);
  }

private:
  static constexpr size_t k_records_read = 50;

  bool bears_out(const ColumnInfo& column, const NameClue& clue) const {
    if (empty()) return is_named_so(column, clue);
    if (clue.needs == NameClue::Needs::name_like) return share(trait::k_capitalised) > 0.5;
    if (clue.needs == NameClue::Needs::text) return is_text(column) && share(trait::k_flag) < 1;
    // Amounts reach seven digits often, and nine seldom.
    return is_text(column) ? share(trait::k_seven_digits) >= 0.2 : share(trait::k_nine_digits) >= 0.5;
  }

  double share(uint32_t trait) const {
    return empty() ? 0 : static_cast<double>(m_counts.at(std::countr_zero(trait))) / static_cast<double>(m_values);
  }

  /// A struct, or JSON in a text, has names of its own.
  void read_fields(std::string_view value) {
    for (size_t colon = value.find(':', 2); colon != std::string_view::npos; colon = value.find(':', colon + 1)) {
      const char quote = value[colon - 1];
      const size_t open = quote == '"' || quote == '\'' ? value.rfind(quote, colon - 2) : std::string_view::npos;
      if (open == std::string_view::npos) continue;
      const NameClue clue = clue_in(value.substr(open + 1, colon - open - 2), false);
      if (!clue.kind.empty() && (clue.needs == NameClue::Needs::text || clue.needs == NameClue::Needs::nothing))
        m_field_kind = clue.kind;
    }
  }

  size_t m_values = 0;
  std::array<size_t, 32> m_counts{};
  std::string m_field_kind;
};

struct Suspect {
  ColumnInfo* column;
  NameClue clue;
};

/// The kind of each suspect, by its values, separated by commas.
std::string kinds_by_value(Connection& connection, const Relation& relation, const std::vector<Suspect>& suspects) {
  const Limits limits{.bytes = k_sampled_bytes, .seconds = relation.is_view ? k_view_seconds : Limits().seconds};
  const auto text_of = [](const Suspect& one) {
    return fmt::format("left({}::VARCHAR, 4000)", quote_name(one.column->name));
  };
  const record::Table head = connection.query(
      fmt::format("SELECT {} FROM {} LIMIT {}", util::join(util::map(suspects, text_of)), relation.raw, k_sampled_rows),
      limits);
  const bool has_more = head.capped || head.row_count() == k_sampled_rows;
  // Files of text were searched whole when their types were found. A server is spared the work.
  const bool search = has_more && !relation.source->is_remote() &&
                      (relation.source->type == workspace::SourceType::parquet ||
                       relation.source->type == workspace::SourceType::duckdb);
  util::Strings kinds;
  for (size_t i = 0; i < suspects.size(); ++i) {
    const ColumnInfo& column = *suspects[i].column;
    const std::string rows =
        fmt::format("(SELECT {} AS v FROM {} LIMIT {})", text_of(suspects[i]), relation.raw, k_searched_rows);
    Tally tally;
    for (size_t row = 0; row < head.row_count(); ++row) tally.add(head.text(row, i));
    if (tally.empty() && has_more) {
      for (const auto& later :
           connection.query(fmt::format("FROM {} WHERE v <> '' LIMIT {}", rows, k_sampled_rows), limits).cells)
        tally.add(later.value_or(""));
    }
    std::string& kind = kinds.emplace_back(tally.kind(column, suspects[i].clue));
    if (kind.empty() && search && is_text(column))
      kind = trait::kind_of(static_cast<uint32_t>(std::stoul(
          connection.query("SELECT coalesce(bit_or(shape_of(v)) >> 32, 0) FROM " + rows, limits).text(0, 0))));
  }
  return util::join(kinds, ",");
}

void apply_findings(Relation& relation) {
  for (ColumnInfo& column : relation.columns) {
    if (column.ruled || column.type == "BOOLEAN") column.personal.clear();
    column.masked = column.masked || !column.personal.empty();
  }
  const auto needs_mask = [&](const ColumnInfo& column) {
    const auto is_input = [&](const ColumnInfo& other) { return other.masked && mentions(column.formula, other.name); };
    return !column.masked && !column.ruled && !column.formula.empty() && !column.formula.starts_with('\'') &&
           std::ranges::any_of(relation.columns, is_input);
  };
  // One may be made from another that comes after it.
  for (auto column = std::ranges::find_if(relation.columns, needs_mask); column != relation.columns.end();
       column = std::ranges::find_if(relation.columns, needs_mask)) {
    column->masked = true;
    column->personal = k_derived;
  }
}

// `name` beside an unqualified email or birth date is a person's.
bool holds_people(const Relation& relation) {
  return names_people(relation.table) || std::ranges::any_of(relation.columns, [](const ColumnInfo& column) {
           return util::is_one_of(util::lower(column.name), {"email", "e-mail", "email_address", "dob", "birth_date",
                                                             "date_of_birth", "ssn", "surname"});
         });
}

}  // namespace

void mask_personal_names(Relation& relation) {
  const bool of_people = holds_people(relation);
  for (ColumnInfo& column : relation.columns) {
    if (const NameClue clue = clue_in(column.name, of_people); column.personal.empty() && is_named_so(column, clue))
      column.personal = clue.kind;
  }
  apply_findings(relation);
}

void mask_personal_columns(Sources& sources, Relation& relation) {
  const bool of_people = holds_people(relation);
  std::vector<Suspect> suspects;
  for (ColumnInfo& column : relation.columns) {
    if (column.ruled || column.type == "BOOLEAN" || !column.personal.empty()) continue;
    const NameClue clue = clue_in(column.name, of_people);
    if (clue.needs == NameClue::Needs::nothing) column.personal = clue.kind;
    if (column.personal.empty() && is_sampled(column, clue)) suspects.push_back({&column, clue});
  }
  if (!suspects.empty()) {
    const auto find = [&] { return kinds_by_value(sources.connection(), relation, suspects); };
    const std::string key =
        relation.raw +
        util::join(util::map(suspects, [](const Suspect& one) { return one.column->name + one.clue.kind; }));
    const bool repeatable = !relation.is_view || !sources.has_outside_views(*relation.source);
    const util::Strings kinds =
        util::split(repeatable ? sources.opened(*relation.source).scans->text(key, find) : find(), ',');
    for (size_t i = 0; i < suspects.size(); ++i) suspects[i].column->personal = kinds.at(i);
  }
  apply_findings(relation);
}

util::Strings detected_columns(const std::vector<Relation>& relations) {
  util::Strings found;
  for (const Relation& relation : relations) {
    for (const ColumnInfo& column : relation.columns) {
      if (relation.exposed && !column.personal.empty())
        found.push_back(fmt::format("{}.{} ({})", relation.table, column.name, column.personal));
    }
  }
  return found;
}

}  // namespace datacharter::data
