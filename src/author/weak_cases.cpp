#include "datacharter/author/review.hpp"
#include "datacharter/diagnose/diagnoser.hpp"
#include "datacharter/util/parallel.hpp"

namespace datacharter::author {

util::Strings find_weak_cases(const std::vector<const workspace::Case*>& cases, const grade::References& references,
                              engine::Dataset& data) {
  constexpr size_t k_queries_on_a_server = 200;
  const bool is_bounded = data.charter().runs_on_server();
  size_t server_queries = k_queries_on_a_server;
  std::vector<util::Strings> found(cases.size());
  const auto examine = [&](size_t i) {
    size_t local_queries = SIZE_MAX;
    size_t& queries_left = is_bounded ? server_queries : local_queries;
    if (cases[i]->writes || queries_left == 0) return;
    std::set<util::Strings> tried;
    for (const workspace::Ask* ask : cases[i]->asks()) {
      for (const workspace::Assertion& assertion : ask->expect) {
        if (!tried.insert(assertion.reference_sql()).second) continue;
        const util::Strings changes = diagnose::find_weak_spots(*cases[i], assertion, references, data, queries_left);
        if (changes.empty()) continue;
        found[i].push_back(
            assertion.where.say(fmt::format("the reference gives the same result {}, so this case cannot test that. "
                                            "Ask about rows on which it matters.",
                                            util::join(changes, ", and "))));
      }
    }
    if (queries_left == 0) {
      found[i].push_back(cases[i]->where.say(fmt::format(
          "the search for weak cases stopped here, at its limit of {} queries on a server.", k_queries_on_a_server)));
    }
  };
  util::in_parallel(cases.size(), examine, is_bounded ? 1 : 0);
  util::Strings warnings;
  for (util::Strings& own : found) std::ranges::move(own, std::back_inserter(warnings));
  return warnings;
}

}  // namespace datacharter::author
