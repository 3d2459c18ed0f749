#include "datacharter/govern/detection.hpp"

#include <array>
#include <bit>
#include <unordered_set>

#include "datacharter/sniff/personal_names.hpp"
#include "datacharter/sniff/personal_values.hpp"
#include "datacharter/sniff/personal_words.hpp"
#include "datacharter/sniff/value_shape.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/hash.hpp"

namespace datacharter::govern {

namespace {

using Needs = sniff::NameClue::Needs;

constexpr size_t k_sampled_rows = 2000;
constexpr size_t k_sampled_letters = 4000;
constexpr size_t k_searched_rows = 1'000'000;
constexpr size_t k_sampled_bytes = size_t{64} << 20;
constexpr double k_view_seconds = 15;
constexpr uint32_t k_id_traits = sniff::trait::k_card | sniff::trait::k_id;

bool is_text(const sql::ColumnInfo& column) {
  return util::contains_any(column.type, {"VARCHAR", "JSON", "ENUM", "BLOB", "STRUCT", "MAP", "UNION", "VARIANT"});
}

/// Whether its values are worth a look. A card's number fits an integer, and a phone's may have been read as a double.
bool is_sampled(const sql::ColumnInfo& column, const sniff::NameClue& clue) {
  return is_text(column) || util::is_one_of(column.type, {"BIGINT", "UBIGINT", "HUGEINT"}) ||
         clue.needs == Needs::long_numbers || clue.needs == Needs::dates || clue.needs == Needs::no_flags;
}

bool is_named_so(const sql::ColumnInfo& column, const sniff::NameClue& clue) {
  if (clue.needs == Needs::dates) return column.type == "DATE";
  return clue.needs == Needs::nothing ||
         (clue.needs != Needs::name_like && clue.needs != Needs::street_like && is_text(column));
}

/// How many of a column's values have each trait.
class TraitCounts {
public:
  void add(const std::string& value) {
    if (util::trim(value).empty()) return;
    ++m_values;
    for (uint32_t traits = sniff::trait::of(value); traits != 0; traits &= traits - 1)
      ++m_counts.at(std::countr_zero(traits));
    if (m_field_kind.empty() && m_values <= k_records_read && util::has(value, '{')) read_fields(value);
    // One id that is repeated is no more evidence than one.
    const sniff::IdSigns ids = sniff::ids_in(value);
    if ((ids.valid | ids.lookalike) == 0 || m_with_ids.insert(value).second) m_ids.add(ids, 1);
  }

  sniff::IdKind id_kind(const sql::ColumnInfo& column) const {
    const sniff::IdKind of_whole = m_ids.kind_of_column();
    return of_whole == sniff::IdKind::none && is_text(column) ? m_ids.kind_in_text() : of_whole;
  }

  bool empty() const { return m_values == 0; }

  std::string kind(const sql::ColumnInfo& column, const sniff::NameClue& clue) const {
    if (!clue.kind.empty() && bears_out(column, clue)) return clue.kind;
    uint32_t traits = 0;
    for (const auto& [trait, least] :
         std::initializer_list<std::pair<uint32_t, double>>{{sniff::trait::k_email, 0},
                                                            {sniff::trait::k_phone, 0},
                                                            {sniff::trait::k_local_phone, 0.3},
                                                            {sniff::trait::k_street, 0.3},
                                                            {sniff::trait::k_full_name, 0.3},
                                                            {sniff::trait::k_given_name, 0.5}}) {
      if (share(trait) > least) traits |= trait;
    }
    if (clue.names_a_thing)
      traits &= ~(sniff::trait::k_full_name | sniff::trait::k_given_name | sniff::trait::k_street);
    return traits == 0 ? m_field_kind : sniff::trait::kind_of(traits);
  }

private:
  static constexpr size_t k_records_read = 50;

  bool bears_out(const sql::ColumnInfo& column, const sniff::NameClue& clue) const {
    if (empty()) return is_named_so(column, clue);
    if (clue.needs == Needs::name_like) return share(sniff::trait::k_capitalised) > 0.5;
    if (clue.needs == Needs::street_like) return share(sniff::trait::k_words_and_number) > 0.5;
    if (clue.needs == Needs::dates) return share(sniff::trait::k_date) > 0.5;
    if (clue.needs == Needs::no_flags) return share(sniff::trait::k_flag) < 1;
    if (clue.needs == Needs::text)
      return is_text(column) && share(sniff::trait::k_flag) < 1 && share(sniff::trait::k_link) < 1;
    if (share(sniff::trait::k_date) > 0.5) return false;
    // Amounts reach seven digits often, and nine seldom.
    return is_text(column) ? share(sniff::trait::k_seven_digits) >= 0.2 : share(sniff::trait::k_nine_digits) >= 0.5;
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
      const sniff::NameClue clue = sniff::clue_in(value.substr(open + 1, colon - open - 2), sniff::RowSubject::unknown);
      if (!clue.kind.empty() &&
          (clue.needs == Needs::text || clue.needs == Needs::no_flags || clue.needs == Needs::nothing))
        m_field_kind = clue.kind;
    }
  }

  size_t m_values = 0;
  std::array<size_t, 32> m_counts{};
  std::string m_field_kind;
  sniff::IdTally m_ids;
  std::unordered_set<std::string> m_with_ids;
};

struct Suspect {
  sql::ColumnInfo* column;
  sniff::NameClue clue;
  bool has_id = false;  ///< The scan that found its type saw one.
};

/// `values` is a subquery with the column `v`.
sniff::IdKind id_kind_of_all(duck::Connection& connection, const std::string& values, const duck::Limits& limits) {
  const record::Table counts = connection.query(
      fmt::format("SELECT ids_in(v) AS signs, count(DISTINCT v) FROM {} WHERE signs <> 0 GROUP BY 1", values), limits);
  sniff::IdTally tally;
  for (size_t row = 0; row < counts.row_count(); ++row) {
    tally.add(sniff::IdSigns::unpack(std::stoull(counts.text(row, 0))), std::stoull(counts.text(row, 1)));
  }
  return tally.kind_in_text();
}

/// The kind of each suspect, by its values, separated by commas.
std::string kinds_by_value(source::Sources& sources, const sql::Relation& relation,
                           const std::vector<Suspect>& suspects) {
  duck::Connection& connection = sources.connection();
  const duck::Limits limits{.bytes = k_sampled_bytes,
                            .seconds = relation.is_view ? k_view_seconds : duck::Limits().seconds};
  const auto text_of = [](const Suspect& one) {
    return fmt::format("left({}::VARCHAR, {})", sql::quote_name(one.column->name), k_sampled_letters);
  };
  std::optional<record::Table> sample;
  const auto& direct_rows = sources.opened(*relation.source).notes.direct_rows;
  if (const auto direct = direct_rows.find(relation.table); direct != direct_rows.end()) {
    // A letter takes up to four bytes.
    sample = direct->second.head(util::map(suspects, [](const Suspect& one) { return one.column->name; }),
                                 4 * k_sampled_letters, {k_sampled_rows, k_sampled_bytes});
  }
  const record::Table head =
      sample ? std::move(*sample)
             : connection.query(fmt::format("SELECT {} FROM {} LIMIT {}", util::join(util::map(suspects, text_of)),
                                            relation.raw, k_sampled_rows),
                                limits);
  const bool has_more = head.capped || head.row_count() == k_sampled_rows;
  // Files of text were searched whole when their types were found. A server is spared the work.
  const bool search = has_more && !relation.source->is_remote() &&
                      (relation.source->type == workspace::SourceType::parquet ||
                       relation.source->type == workspace::SourceType::duckdb);
  util::Strings kinds;
  for (size_t i = 0; i < suspects.size(); ++i) {
    const sql::ColumnInfo& column = *suspects[i].column;
    // Made only when it is needed, since the SQL of a wide table is long.
    const auto rows = [&] {
      return fmt::format("(SELECT {} AS v FROM {} LIMIT {})", text_of(suspects[i]), relation.raw, k_searched_rows);
    };
    TraitCounts tally;
    for (size_t row = 0; row < head.row_count(); ++row) tally.add(head.text(row, i));
    if (tally.empty() && has_more) {
      for (const auto& later :
           connection.query(fmt::format("FROM {} WHERE v <> '' LIMIT {}", rows(), k_sampled_rows), limits).cells)
        tally.add(later.value_or(""));
    }
    std::string& kind = kinds.emplace_back(tally.kind(column, suspects[i].clue));
    if (!kind.empty()) continue;
    uint32_t traits = 0;
    if (search && is_text(column))
      traits = static_cast<uint32_t>(
          std::stoul(connection
                         .query(fmt::format("SELECT coalesce(bit_or(shape_of(v)) >> {}, 0) FROM {}",
                                            sniff::shape::k_bits_used, rows()),
                                limits)
                         .text(0, 0)));
    sniff::IdKind ids = tally.id_kind(column);
    if (ids == sniff::IdKind::none && (suspects[i].has_id || (traits & k_id_traits) != 0)) {
      const std::string all =
          fmt::format("(SELECT {}::VARCHAR AS v FROM {})", sql::quote_name(column.name), relation.raw);
      ids = id_kind_of_all(connection, search ? rows() : all, limits);
    }
    kind = sniff::trait::kind_of((traits & ~k_id_traits) | sniff::trait::of(ids));
  }
  return util::join(kinds, ",");
}

void apply_findings(sql::Relation& relation) {
  for (sql::ColumnInfo& column : relation.columns) {
    if (column.set_by_charter || column.type == "BOOLEAN") column.personal.clear();
    column.masked = column.masked || !column.personal.empty();
  }
  const auto needs_mask = [&](const sql::ColumnInfo& column) {
    const auto is_input = [&](const sql::ColumnInfo& other) {
      return other.masked && sql::mentions(column.formula, other.name);
    };
    return !column.masked && !column.set_by_charter && !column.formula.empty() && !column.formula.starts_with('\'') &&
           std::ranges::any_of(relation.columns, is_input);
  };
  // One may be made from another that comes after it.
  for (auto column = std::ranges::find_if(relation.columns, needs_mask); column != relation.columns.end();
       column = std::ranges::find_if(relation.columns, needs_mask)) {
    column->masked = true;
    column->personal = sql::k_derived;
  }
}

// `name` beside an unqualified email or birth date is a person's, unless the table is one of stores or the like.
sniff::RowSubject subject_of_rows(const sql::Relation& relation) {
  const sniff::RowSubject named = sniff::subject_of(relation.table);
  const auto implies_people = [](const sql::ColumnInfo& column) {
    return sniff::clue_in(column.name, sniff::RowSubject::unknown).implies_people;
  };
  return named != sniff::RowSubject::premises && std::ranges::any_of(relation.columns, implies_people)
             ? sniff::RowSubject::people
             : named;
}

/// Notes the columns whose names leave no doubt, and gives those whose values must tell.
std::vector<Suspect> suspects_in(sql::Relation& relation) {
  const sniff::RowSubject rows = subject_of_rows(relation);
  std::vector<Suspect> suspects;
  for (sql::ColumnInfo& column : relation.columns) {
    // One checksum may hold by chance, so the rest of the column has its say.
    const bool has_id = util::is_one_of(
        column.personal, {sniff::trait::kind_of(sniff::trait::k_card), sniff::trait::kind_of(sniff::trait::k_id)});
    if (has_id) column.personal.clear();
    if (column.set_by_charter || column.type == "BOOLEAN" || !column.personal.empty()) continue;
    const sniff::NameClue clue = sniff::clue_in(column.name, rows);
    if (clue.needs == Needs::nothing) column.personal = clue.kind;
    if (column.personal.empty() && is_sampled(column, clue)) suspects.push_back({&column, clue, has_id});
  }
  return suspects;
}

/// All that a remembered search of these columns rests on, besides the data and the program's version.
std::string search_key(const sql::Relation& relation, const std::vector<Suspect>& suspects) {
  static const std::string word_lists = util::hash(util::map(sniff::word_files(), &util::EmbeddedFile::content));
  return word_lists + relation.raw + util::join(util::map(suspects, [](const Suspect& one) {
           return fmt::format("{} {} {} {}", one.column->name, one.clue.kind, static_cast<int>(one.clue.needs),
                              one.clue.names_a_thing);
         }));
}

}  // namespace

void mask_personal_names(sql::Relation& relation) {
  const sniff::RowSubject rows = subject_of_rows(relation);
  for (sql::ColumnInfo& column : relation.columns) {
    if (const sniff::NameClue clue = sniff::clue_in(column.name, rows);
        column.personal.empty() && is_named_so(column, clue))
      column.personal = clue.kind;
  }
  apply_findings(relation);
}

void mask_personal_columns(source::Sources& sources, sql::Relation& relation) {
  const std::vector<Suspect> suspects = suspects_in(relation);
  if (!suspects.empty()) {
    const auto find = [&] { return kinds_by_value(sources, relation, suspects); };
    const bool repeatable = !relation.is_view || !sources.has_outside_views(*relation.source);
    const util::Strings kinds = util::split(
        repeatable ? sources.opened(*relation.source).scans->text(search_key(relation, suspects), find) : find(), ',');
    for (size_t i = 0; i < suspects.size(); ++i) suspects[i].column->personal = kinds.at(i);
  }
  apply_findings(relation);
}

void mask_personal_sample(sql::Relation& relation, const Sampler& sample) {
  const std::vector<Suspect> suspects = suspects_in(relation);
  if (!suspects.empty()) {
    const record::Table head = sample(util::map(suspects, [](const Suspect& one) { return one.column->name; }),
                                      k_sampled_rows, k_sampled_bytes);
    for (size_t i = 0; i < suspects.size(); ++i) {
      TraitCounts tally;
      for (size_t row = 0; row < head.row_count(); ++row) tally.add(head.text(row, i));
      sql::ColumnInfo& column = *suspects[i].column;
      column.personal = tally.kind(column, suspects[i].clue);
      if (column.personal.empty()) column.personal = sniff::trait::kind_of(sniff::trait::of(tally.id_kind(column)));
    }
  }
  apply_findings(relation);
}

void announce_detected(const std::vector<sql::Relation>& relations, util::Strings& notices) {
  const util::Strings detected = detected_columns(relations);
  if (detected.empty()) return;
  constexpr size_t k_listed_bytes = 700;
  util::Strings listed;
  for (size_t bytes = 0; listed.size() < detected.size() && bytes < k_listed_bytes;)
    bytes += listed.emplace_back(detected[listed.size()]).size() + 2;
  notices.push_back(fmt::format(
      "masked, as personal data that the charter does not declare: {}{}. To show one, give its source agent_access: "
      "{{columns: {{table.column: true}}}}. Listing it under pii ends this note.",
      util::join(listed),
      listed.size() < detected.size()
          ? fmt::format(" and {} more, which `datacharter check --verbose` lists", detected.size() - listed.size())
          : ""));
}

util::Strings detected_columns(const std::vector<sql::Relation>& relations) {
  util::Strings found;
  for (const sql::Relation& relation : relations) {
    for (const sql::ColumnInfo& column : relation.columns) {
      if (relation.exposed && !column.personal.empty())
        found.push_back(fmt::format("{}.{} ({})", relation.table, column.name, column.personal));
    }
  }
  return found;
}

}  // namespace datacharter::govern
