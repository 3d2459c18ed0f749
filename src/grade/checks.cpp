#include "datacharter/grade/checks.hpp"

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::grade {

using record::Verdict;

static bool reads_results(const workspace::Assertion& assertion) {
  return assertion.as<workspace::ResultScalar>() || assertion.as<workspace::ResultMatches>();
}

void require_verified(const record::Query& query) {
  if (!query.is_unverified()) return;
  if (query.unparsed)
    throw Error("the server may accept this SQL, but datacharter cannot run it, so this cannot be judged: {}",
                util::one_line(query.error, 300));
  throw Error("the SQL that the service reports cannot be run again here, so this cannot be judged: {}",
              util::one_line(query.error, 300));
}

static std::vector<Finding> findings_of(const workspace::Assertion& assertion, const Evidence& evidence) {
  return std::visit([&](const auto& detail) { return std::vector<Finding>{check(detail, evidence)}; },
                    assertion.detail);
}

/// A miss may only mean that the data has changed since the reference ran. So both sides run again, until they agree or
/// the reference stands still around the agent's query.
static std::vector<Finding> findings_on_live_data(const workspace::Assertion& assertion, const Evidence& evidence) {
  constexpr int k_tries = 3;
  std::vector<Finding> findings = findings_of(assertion, evidence);
  std::unique_ptr<References> latest;
  for (int tries = 0; !findings[0].held && tries < k_tries; ++tries) {
    auto fresh = (latest ? *latest : evidence.references).if_moved(evidence.eval_case, assertion, evidence.database);
    if (!fresh) return findings;
    latest = std::move(fresh);
    std::vector<record::Query> queries(evidence.queries.begin(), evidence.queries.end());
    const auto check_with_latest = [&] {
      return findings_of(assertion,
                         {evidence.question, evidence.answer, queries, evidence.eval_case, *latest, evidence.database});
    };
    findings = check_with_latest();
    // An answer in words, or a service's rows, cannot be had again.
    if (findings[0].held || !reads_results(assertion) || std::ranges::any_of(queries, &record::Query::given)) break;
    for (record::Query& query : queries) {
      if (!query.succeeded()) continue;
      // The reference's own SQL is right at any moment.
      const bool is_reference = util::has(assertion.reference_sql(), query.sql);
      query.read_back = [&, is_reference] {
        auto table = is_reference ? latest->of(evidence.eval_case, query.sql).table
                                  : evidence.database.query(query.sql, query.reported).query.result;
        return table ? table : throw Error("the data has changed during the run, and the query now fails.");
      };
    }
    findings = check_with_latest();
  }
  if (findings[0].held) return findings;
  throw Error("the data changed between the reference and the agent's query, so this cannot be judged.");
}

std::vector<record::Check> check_all(const workspace::Ask& ask, const Evidence& evidence) {
  std::vector<record::Check> checks;
  for (const auto& assertion : ask.expect) {
    try {
      // After a write that could not be repeated, the copy is not as the agent left its own.
      const bool reads_copy = assertion.as<workspace::TableBuilt>() || reads_results(assertion);
      for (const record::Query& query : evidence.queries) {
        if (reads_copy && query.writes) require_verified(query);
      }
      const bool may_move = evidence.database.is_live() && !assertion.reference_sql().empty();
      for (Finding& finding :
           may_move ? findings_on_live_data(assertion, evidence) : findings_of(assertion, evidence)) {
        if (!finding.held && !evidence.queries.empty() && evidence.queries.back().unparsed)
          require_verified(evidence.queries.back());
        // What we take for a query may be a write in the service's dialect, as SELECT INTO is.
        if (!finding.held && assertion.as<workspace::TableBuilt>())
          std::ranges::for_each(evidence.queries, require_verified);
        checks.push_back({assertion.type, finding.held ? Verdict::pass : Verdict::fail, std::move(finding.detail),
                          std::move(finding.difference),
                          finding.held ? "" : util::join(assertion.reference_sql(), "\n-- or\n"),
                          std::move(finding.part)});
      }
    } catch (const Error& error) {
      checks.push_back({assertion.type, Verdict::error, assertion.where.say(error.what())});
    }
  }
  return checks;
}

bool needs_results(const workspace::Ask& ask) {
  return std::ranges::any_of(ask.expect, reads_results);
}

Verdict verdict_of(const std::vector<record::Check>& checks) {
  for (const Verdict verdict : {Verdict::fail, Verdict::error, Verdict::pass}) {
    if (std::ranges::count(checks, verdict, &record::Check::verdict) > 0) return verdict;
  }
  return Verdict::skipped;
}

}  // namespace datacharter::grade
