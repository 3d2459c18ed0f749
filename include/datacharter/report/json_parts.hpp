#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>

#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/record/trial.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::report {

inline Json or_null(std::optional<double> number) {
  return number ? Json(*number) : Json();
}

inline Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

template <typename Range, typename ToJson>
Json array_of(const Range& range, ToJson to_json) {
  Json array = Json::array();
  for (const auto& item : range) array.push_back(std::invoke(to_json, item));
  return array;
}

/// Keys are picked, not dropped, so that one added to the JSON report stays private until it is listed here.
inline Json pick(const Json& from, std::initializer_list<const char*> keys) {
  Json picked = Json::object();
  for (const char* key : keys) picked[key] = util::member(from, key);
  return picked;
}

Json usage_json(const record::Usage& usage);
Json trial_json(const record::Trial& trial);
Json moved_json(const record::MovedValue& one);

// What the page and the HTML report draw from. src/report/web/types.d.ts has the shapes.

/// Evidence is any text that could quote an answer, SQL or rows.
enum class Disclosure : uint8_t { scores, evidence };

/// A run's scores, and each case's verdict and named checks. The commands that it suggests name `workspace`.
Json run_view(const record::Run& run, const analysis::Scorecard& card, Disclosure disclosure,
              const std::string& workspace);

/// The expected values that moved. The values themselves are evidence, so without that it names only their cases.
Json values_view(const record::ValueChanges& values, Disclosure disclosure);

/// A whole trial. All of it is evidence.
Json transcript_json(const record::Trial& trial);
Json turn_json(const record::Turn& turn);

/// A regression as the JSON report has it, and in plain sentences too.
Json explained_json(const record::RunHeader& run, const record::Regression& regression, const std::string& workspace);

}  // namespace datacharter::report
