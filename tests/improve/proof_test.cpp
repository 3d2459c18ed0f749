#include "../../src/improve/proof.hpp"

#include <random>

#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

using improve::Rules;
using Fate = analysis::RuleFinding::Fate;

record::Cause missing_filter(const std::string& wanted, const std::string& found = "") {
  return {record::Cause::Kind::filter, "leaves out " + wanted, true, {"orders"}, wanted, found};
}

/// An agent that a function plays, with no model and no data.
class PlayedTrials : public improve::Trials {
public:
  using Play = std::function<improve::Attempt(const std::string& rules, const std::string& name)>;

  explicit PlayedTrials(Play play) : m_play(std::move(play)) {}

  std::vector<improve::Attempt> ask(const std::vector<Question>& questions) override {
    std::vector<improve::Attempt> attempts;
    for (const auto& [rules, name, repeat] : questions) {
      const std::string text = util::join(util::map(rules, &improve::Rule::text));
      const auto [known, is_new] = m_known.try_emplace({text, name, repeat});
      if (is_new) known->second = m_play(text, name);
      attempts.push_back(known->second);
    }
    return attempts;
  }

private:
  Play m_play;
  std::map<std::tuple<std::string, std::string, int>, improve::Attempt> m_known;
};

improve::Attempt attempt_of(bool passes, const record::Cause& cause) {
  return passes ? improve::Attempt{record::Verdict::pass} : improve::Attempt{record::Verdict::fail, false, {cause}};
}

struct Bench {
  explicit Bench(std::vector<improve::Example> examples, std::vector<record::Variant::Guide> guides = {})
      : writer({std::move(examples), std::move(guides), catalog, [](const std::string&) { return false; }}) {}

  Rules search(improve::Trials& trials) {
    return improve::find_rules(writer, trials, [](const std::string&) {}).rules;
  }

  workspace::Source source{.name = "orders"};
  workspace::Source other{.name = "depots"};
  sql::Catalog catalog{{{.source = &source, .table = "orders", .columns = {{"status"}, {"region"}, {"day"}, {"total"}}},
                        {.source = &other, .table = "depots", .columns = {{"region"}, {"country"}, {"size"}}}}};
  improve::RuleWriter writer;
};

/// Of 60 cases, each of which fails by one of three causes.
analysis::Improvement improve_with(const std::function<bool(bool is_told)>& passes, const Rules& unproven = {}) {
  const auto cause_of = [](const std::string& name) {
    return missing_filter(fmt::format("orders.status <> 'x{}'", std::stoi(name) % 3));
  };
  std::vector<improve::Example> examples;
  Strings held_out;
  for (int number = 0; number < 60; ++number) {
    const std::string name = std::to_string(number);
    if (improve::is_held_out(name, 3)) {
      held_out.push_back(name);
    } else {
      examples.push_back({name, "How many?"});
    }
  }
  PlayedTrials trials([&](const std::string& rules, const std::string& name) {
    return attempt_of(passes(util::contains(rules, cause_of(name).wanted)), cause_of(name));
  });
  const Rules rules = unproven.empty() ? Bench(examples).search(trials) : unproven;
  return {.held_out = rules.empty() ? analysis::Comparison() : improve::measure(rules, held_out, trials)};
}

}  // namespace

TEST_CASE("on agents that flip coins, a held-out gain is claimed in under one run of twenty") {
  constexpr int k_runs = 300;
  int proposals = 0;
  int claims = 0;
  int claims_without_proof = 0;
  for (int seed = 0; seed < k_runs; ++seed) {
    std::mt19937 random(static_cast<unsigned>(seed));
    const auto flip = [&](bool) { return random() % 10 < std::array{3U, 5U, 7U}.at(static_cast<size_t>(seed % 3)); };
    const analysis::Improvement improvement = improve_with(flip);
    proposals += improvement.held_out.pairs > 0 ? 1 : 0;
    claims += improvement.shows_gain() ? 1 : 0;
    // So few rules get that far that the held-out test must be seen to hold by itself too.
    claims_without_proof += improve_with(flip, {{"key", "Any rule."}}).shows_gain() ? 1 : 0;
  }
  CAPTURE(proposals, claims, claims_without_proof);
  CHECK(proposals < k_runs / 10);
  CHECK(claims < k_runs / 20);
  CHECK(claims_without_proof < k_runs / 20);
}

TEST_CASE("the gain is mostly shown for an agent that follows a rule four times in five, and guesses right once") {
  int claims = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    claims += improve_with([&](bool is_told) { return random() % 5 < (is_told ? 4U : 1U); }).shows_gain() ? 1 : 0;
  }
  CHECK(claims > 50);
}

TEST_CASE("a filter becomes a rule only when it is not the question's own condition") {
  const auto [question, wanted, rule] = GENERATE(table<std::string, std::string, std::string>({
      {"How many orders from Oslo?", "orders.region = 'Oslo'", ""},
      {"How many from New York?", "orders.region LIKE '%new york%'", ""},
      {"How many orders in March 2025?", "orders.day BETWEEN '2025-03-01' AND '2025-03-31'", ""},
      {"How many orders in 2025?", "orders.day >= '2025-01-01' AND orders.day < '2026-01-01'", ""},
      {"How many orders last week?", "orders.day >= '2025-06-09'", ""},
      {"How many orders since launch?", "orders.day >= '2025-06-09'", ""},
      {"How many big orders, above $1,500?", "orders.total > 150000", ""},
      {"How many orders?", "orders.status = 'P'", ""},
      {"How many orders in fiscal 2026?", "orders.day BETWEEN '2025-04-01' AND '2026-03-31'", "about \"fiscal 2026\""},
      {"How many big orders?", "orders.total > 150000", "about \"big orders\""},
      {"How many orders from Oslo?", "orders.status <> 'void'", "Every query of `orders` needs"},
  }));
  CAPTURE(question, wanted);
  Bench bench({{"one", question, {"SELECT count(*) FROM orders WHERE " + wanted}}});
  const Rules rules = bench.writer.draft({{"one", attempt_of(false, missing_filter(wanted))}});
  if (rule.empty()) {
    CHECK(rules.empty());
    CHECK(bench.writer.findings().at(0).fate == Fate::one_case_only);
  } else {
    CHECK_THAT(rules.at(0).text, says(rule) && says(wanted));
  }
}

TEST_CASE("a table that was not joined is named with the columns that it alone has") {
  Bench bench(
      {{"one", "Sales by country?", {"SELECT country, sum(total) FROM orders JOIN depots USING (region) GROUP BY 1"}}});
  const record::Cause cause{record::Cause::Kind::join, "does not join depots", true, {"depots"}, "depots"};
  CHECK(bench.writer.draft({{"one", attempt_of(false, cause)}}).at(0).text ==
        "For `country`, join the table `depots`.");
}

TEST_CASE("a guide that has the rule, or the agent's mistake, is named, and no rule is added beside it") {
  const auto [guide, fate] = GENERATE(table<std::string, Fate>({
      {"Use `status != 'void'`.", Fate::already_said},
      {"Leave out void orders.", Fate::already_said},
      {"Use `status <> 'dead'`.", Fate::contradicted},
      {"Ignore orders whose status is dead.", Fate::contradicted},
  }));
  Bench bench({{"one", "How many?", {"SELECT count(*) FROM orders WHERE status <> 'void'"}}},
              {{"a.md", "Be brief."}, {"b.md", "# Orders\n\n" + guide}});
  record::Cause cause = missing_filter("orders.status <> 'void'", "orders.status <> 'dead'");
  cause.terms = {"void"};
  CHECK(bench.writer.draft({{"one", attempt_of(false, cause)}}).empty());
  const analysis::RuleFinding finding = bench.writer.findings().at(0);
  CHECK(finding.fate == fate);
  CHECK(finding.guide == "b.md");
  CHECK(finding.passage == guide);
}

TEST_CASE("of several rules, those go that break a case, that another covers, or that only bring luck") {
  const std::map<std::string, record::Cause> causes = {{"good", missing_filter("orders.status <> 'good'")},
                                                       {"harmful", missing_filter("orders.status <> 'harmful'")},
                                                       {"lucky", missing_filter("orders.status <> 'lucky'")},
                                                       {"twin", missing_filter("orders.status <> 'twin'")}};
  PlayedTrials trials([&](const std::string& rules, const std::string& name) {
    if (name == "bystander")
      return improve::Attempt{util::contains(rules, "harmful") ? record::Verdict::fail : record::Verdict::pass};
    improve::Attempt attempt = attempt_of(util::contains(rules, name == "twin" ? "good" : name), causes.at(name));
    attempt.lucky = name == "lucky" && attempt.passed();
    return attempt;
  });
  Bench bench({{"bystander", "A?"}, {"good", "B?"}, {"harmful", "C?"}, {"lucky", "D?"}, {"twin", "E?"}});
  const Rules rules = bench.search(trials);
  REQUIRE(rules.size() == 1);
  CHECK_THAT(rules[0].text, says("'good'"));
  const auto findings = bench.writer.findings();
  CHECK(findings.at(1).fate == Fate::breaks_cases);
  CHECK(findings[1].cases == Strings{"harmful"});
  CHECK(findings[1].broken == Strings{"bystander"});
}

}  // namespace datacharter::test
