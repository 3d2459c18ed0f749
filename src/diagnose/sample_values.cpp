// The values that a sample's cells are changed to.
#include <chrono>
#include <cmath>

#include "sample_plan.hpp"

namespace datacharter::diagnose {

namespace {

using ValueSort = PlannedColumn::Sort;
using Cells = std::vector<record::Cell>;

constexpr size_t k_date_length = 10;
constexpr int k_most_decimals = 4;
// Past this, a double does not hold every whole number.
constexpr double k_largest_exact = 1e14;

int decimals_of(const PlannedColumn& column) {
  size_t most = 0;
  for (const std::string& value : column.seen) {
    if (const size_t point = value.find('.'); point != std::string::npos)
      most = std::max(most, value.find_last_not_of('0') - point);
  }
  return std::min(static_cast<int>(most), k_most_decimals);
}

record::Cell moved_date(const std::string& value, long long steps) {
  using namespace std::chrono;
  const auto part = [&](size_t begin, size_t size) { return std::stoi(value.substr(begin, size)); };
  const year_month_day written = year(part(0, 4)) / part(5, 2) / part(8, 2);
  const year_month_day date = sys_days(written) + days(steps);
  if (!written.month().ok() || date.year() < year(1) || date.year() > year(9999)) return std::nullopt;
  return fmt::format("{:04}-{:02}-{:02}{}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()), value.substr(k_date_length));
}

/// The days that a date, a month or a year starts and ends on, at midnight and at a time of day that the column has.
util::Strings times_near(const PlannedColumn& column, const std::string& constant) {
  util::Strings dates;
  if (starts_with_date(constant)) dates = {constant.substr(0, k_date_length)};
  if (constant.size() == 7 && starts_with_date(constant + "-01")) dates = {constant + "-01", constant + "-28"};
  if (constant.size() == 4 && starts_with_date(constant + "-01-01")) dates = {constant + "-01-01", constant + "-12-31"};
  const std::string time = column.seen.empty() ? "" : column.seen[column.seen.size() / 2].substr(k_date_length);
  std::string midnight = time;
  std::ranges::replace_if(midnight, util::is_digit, '0');
  const bool has_times = std::ranges::any_of(column.seen, [](const std::string& one) {
    return one.substr(0, 19).find_first_of("123456789", k_date_length) != std::string::npos;
  });
  util::Strings times;
  for (const std::string& date : dates) {
    times.push_back(date + (has_times ? midnight : time));
    if (has_times) times.push_back(date + time);
  }
  return times;
}

bool is_in_range(const PlannedColumn& column, const std::string& value) {
  if (column.seen.empty()) return false;
  return Mention{.test = Mention::Test::between, .values = {column.seen.front(), column.seen.back()}}.accepts(value);
}

/// The constants themselves, and their neighbours as far as the column's own values reach. `beyond` gets the others.
void add_bounds(const PlannedColumn& column, const Mention& test, Cells& edges, Cells& beyond) {
  for (const std::string& constant : test.values) {
    for (const std::string& bound :
         column.sort == ValueSort::time ? times_near(column, constant) : util::Strings{constant}) {
      for (const int steps : {0, 1, -1}) {
        const record::Cell value = moved(column, bound, steps);
        const bool keeps_sign = !value || !value->starts_with('-') || constant.starts_with('-') ||
                                (!column.seen.empty() && column.seen[0].starts_with('-'));
        if (value && keeps_sign) (steps == 0 || is_in_range(column, *value) ? edges : beyond).push_back(value);
      }
    }
  }
}

/// For a test of the month alone, a day of that month in each of the column's years and the years beside them.
void add_months(const PlannedColumn& column, const Mention& test, Cells& edges) {
  if (column.sort != ValueSort::time || column.seen.empty() || !test.values[0].starts_with("____-")) return;
  const int first = std::stoi(column.seen.front().substr(0, 4));
  const int last = std::stoi(column.seen.back().substr(0, 4));
  for (int year = std::max({first - 1, last - 5, 1}); year <= last; ++year)
    edges.emplace_back(
        fmt::format("{:04}{}15{}", year, test.values[0].substr(4, 4), column.seen.front().substr(k_date_length)));
}

/// An agent may guard against what the data does not have: another spelling, an empty text or a day yet to come. That
/// is no mistake, so no such value is made up for it.
bool is_only_a_guard(const PlannedColumn& column, size_t index) {
  const Mention& test = column.tests[index];
  if (index < column.reference_tests) return false;
  const bool is_of_text = column.sort == ValueSort::text && test.test <= Mention::Test::like;
  return test.moves || (is_of_text && (column.reference_tests > 0 || test.values[0].empty()));
}

/// What could pass or fail the test, if nothing that the column has does.
Cells made_up_for(const PlannedColumn& column, const Mention& test) {
  if (column.sort == ValueSort::flag) return {"true", "false"};
  if (test.test == Mention::Test::is_null) {
    if (column.sort == ValueSort::other) return {};
    return {column.sort == ValueSort::time ? "2020-01-01" : "1"};
  }
  if (column.sort != ValueSort::text || test.test > Mention::Test::like) return {};
  std::string text = test.values[0];
  if (test.test == Mention::Test::like) std::erase(text, '%');
  return {text, "other"};
}

}  // namespace

record::Cell moved(const PlannedColumn& column, const std::string& value, long long steps) {
  if (column.sort == ValueSort::time) return starts_with_date(value) ? moved_date(value, steps) : std::nullopt;
  const auto number = column.sort == ValueSort::number ? util::parse_double(value) : std::nullopt;
  if (!number || std::abs(*number) > k_largest_exact) return std::nullopt;
  const int decimals = decimals_of(column);
  return fmt::format("{:.{}f}", *number + (static_cast<double>(steps) / std::pow(10, decimals)), decimals);
}

void choose_values(PlannedColumn& column) {
  if (column.tests.empty()) return;
  Cells known(column.seen.begin(), column.seen.end());
  if (column.has_null) known.emplace_back();
  const auto is_open = [&](const Mention& test) {
    return !column.is_closed && !column.is_fixed && !is_only_a_guard(column, &test - column.tests.data());
  };
  Cells beyond;
  for (const Mention& test : column.tests) {
    if (!is_open(test)) continue;
    if (test.test == Mention::Test::like) add_months(column, test, column.edges);
    add_bounds(column, test, column.edges, beyond);
    for (const std::string& value : test.values) {
      const Mention alone{.values = {value}};
      const auto same = std::ranges::find_if(known, [&](const record::Cell& cell) { return alone.accepts(cell); });
      if (column.sort == ValueSort::text && test.test == Mention::Test::one_of)
        column.edges.push_back(same == known.end() ? value : *same);
    }
  }
  known.insert(known.end(), column.edges.begin(), column.edges.end());
  for (const Mention& test : column.tests) {
    Cells candidates = known;
    if (is_open(test)) {
      candidates.insert(candidates.end(), beyond.begin(), beyond.end());
      std::ranges::copy(made_up_for(column, test), std::back_inserter(candidates));
    }
    for (const bool passes : {true, false}) {
      const auto found = std::ranges::find_if(candidates, [&](const record::Cell& cell) {
        return test.accepts(cell) == passes && (cell || test.test == Mention::Test::is_null);
      });
      if (found == candidates.end()) continue;
      column.edges.push_back(*found);
      if (!util::has(known, *found)) known.push_back(*found);
    }
  }
  size_t most = 0;
  for (const record::Cell& cell : known) {
    const size_t passed = column.tests_passed(cell);
    if (passed > most) column.passing.clear();
    most = std::max(most, passed);
    if (passed == most) column.passing.push_back(cell);
    const auto passes = [&](const Mention& test) { return test.accepts(cell); };
    const auto of_agent = column.tests.begin() + column.reference_tests;
    const bool counts = cell || std::ranges::count(column.tests, Mention::Test::is_null, &Mention::test) > 0;
    if (counts &&
        std::all_of(column.tests.begin(), of_agent, passes) != std::all_of(of_agent, column.tests.end(), passes))
      column.telling.push_back(cell);
  }
  std::ranges::sort(column.edges);
  column.edges.erase(std::ranges::unique(column.edges).begin(), column.edges.end());
}

}  // namespace datacharter::diagnose
