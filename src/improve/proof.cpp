#include "proof.hpp"

#include "datacharter/util/hash.hpp"

namespace datacharter::improve {

using util::Strings;

namespace {

// A case with three mistakes shows its last only once the others are mended, and the model's turn comes after that.
constexpr int k_most_rounds = 5;
constexpr int k_samples_to_confirm_a_break = 2;
constexpr size_t k_breaks_to_trace = 3;

using Attempts = std::map<std::string, Attempt>;

Rules without(Rules rules, const std::string& key) {
  std::erase_if(rules, [&](const Rule& rule) { return rule.key == key; });
  return rules;
}

analysis::Comparison compare_attempts(const Strings& names, const Attempts& with, const Attempts& before) {
  analysis::Comparison comparison;
  for (const std::string& name : names) comparison.add(name, {with.at(name).verdict}, {before.at(name).verdict});
  comparison.p_value = comparison.raw_p_value();
  return comparison;
}

Attempts ask_cases(Trials& trials, const Rules& rules, const Strings& names, int repeat = 0) {
  std::vector<Trials::Question> questions;
  for (const std::string& name : names) questions.push_back({rules, name, repeat});
  std::vector<Attempt> answers = trials.ask(questions);
  Attempts attempts;
  for (size_t i = 0; i < names.size(); ++i) attempts[names[i]] = std::move(answers[i]);
  return attempts;
}

/// Notes whether a case has ever both passed and failed under the same rules.
class WatchedTrials : public Trials {
public:
  explicit WatchedTrials(Trials& trials) : m_trials(trials) {}

  bool wavers() const { return m_wavers; }

  std::vector<Attempt> ask(const std::vector<Question>& questions) override {
    std::vector<Attempt> attempts = m_trials.ask(questions);
    for (size_t i = 0; i < questions.size(); ++i) {
      if (!attempts[i].passed() && !attempts[i].failed()) continue;
      const std::pair key(util::hash(util::map(questions[i].rules, &Rule::text)), questions[i].name);
      if (m_passes.emplace(key, attempts[i].passed()).first->second != attempts[i].passed()) m_wavers = true;
    }
    return attempts;
  }

private:
  Trials& m_trials;
  std::map<std::pair<std::string, std::string>, bool> m_passes;
  bool m_wavers = false;
};

/// Pairs of fresh samples of the cases that a rule seems to mend: one with all the rules, and one without it alone.
/// One pair settles it for an agent that always answers alike, and any other must pass a sign test.
struct RuleEvidence {
  static constexpr size_t k_most_pairs = 12;
  static constexpr size_t k_most_steady_pairs = 2;

  std::map<std::string, int> repeats;  ///< By case.
  size_t pairs = 0;
  size_t helped = 0;
  size_t harmed = 0;
  size_t covered = 0;  ///< Both passed.

  bool proves(bool wavers) const {
    return wavers ? stats::sign_test_p_value(helped, harmed) < stats::k_significance : helped > 0;
  }
  bool needs_more(bool wavers, size_t cases) const {
    return !proves(wavers) && harmed < 2 && pairs < (wavers ? k_most_pairs : std::min(cases, k_most_steady_pairs));
  }
};

class Search {
public:
  Search(RuleWriter& writer, Trials& trials, const std::function<void(const std::string&)>& say, Strings bystanders)
      : m_writer(writer),
        m_trials(trials),
        m_say(say),
        m_names(util::map(writer.examples(), &Example::name)),
        m_bystanders(std::move(bystanders)) {}

  Proven run() {
    m_before = ask_cases(m_trials, {}, m_names);
    note_failures();
    draft_and_prove();
    for (Rules plain; !(plain = m_writer.in_own_words(m_rules)).empty();) {
      for (const Rule& rule : plain) m_evidence.erase(rule.key);
      note_failures();
      try_rules(plain);
      draft_and_prove();
    }
    const analysis::Comparison effect = compare_attempts(m_names, ask_cases(m_trials, m_rules, m_names), m_before);
    for (const Rule& rule : m_rules) m_writer.finding(rule.key).fate = analysis::RuleFinding::Fate::proven;
    return {m_rules, effect};
  }

private:
  void note_failures() {
    m_failures = ask_cases(m_trials, m_rules, m_names);
    std::erase_if(m_failures, [](const auto& entry) { return !entry.second.failed(); });
  }

  void draft_and_prove() {
    for (int round = 0; round < k_most_rounds && try_rules(m_writer.draft(m_failures)); ++round) {
    }
    if (!m_rules.empty())
      m_say(fmt::format("proving {}, and checking that no case breaks.", util::count_of(m_rules.size(), "rule")));
    // Without one rule the prompt is another, so the rest must hold again. Looking for breaks may show that the agent
    // wavers, which calls for more evidence.
    while (!m_rules.empty() && (drop_needless() || drop_harmful() || drop_needless())) {
    }
  }

  const Strings& cases_of(const Rule& rule) { return m_writer.finding(rule.key).cases; }

  Strings cases_of(const Rules& rules) {
    std::set<std::string> names;
    for (const Rule& rule : rules) names.insert(cases_of(rule).begin(), cases_of(rule).end());
    return {names.begin(), names.end()};
  }

  /// False when there are none.
  bool try_rules(const Rules& fresh) {
    if (fresh.empty()) return false;
    const Rules earlier = m_rules;
    for (const Rule& rule : fresh) {
      m_rules = without(m_rules, rule.key);
      m_rules.push_back(rule);
    }
    Strings targets = cases_of(fresh);
    std::erase_if(targets, [&](const std::string& name) { return !m_failures.contains(name); });
    m_say(
        fmt::format("trying {} on {}.", util::count_of(fresh.size(), "rule"), util::count_of(targets.size(), "case")));
    const Attempts tried = ask_cases(m_trials, m_rules, targets);
    bool is_any_followed = false;
    for (const Rule& rule : fresh) {
      const auto follows = [&](const std::string& name) {
        return tried.contains(name) && tried.at(name).verdict != record::Verdict::error &&
               !m_writer.repeats(rule, name, tried.at(name));
      };
      // New words for an earlier rule stand or fall with it, later.
      if (std::ranges::any_of(cases_of(rule), follows) || std::ranges::count(earlier, rule.key, &Rule::key) > 0) {
        is_any_followed = true;
      } else {
        m_rules = without(m_rules, rule.key);
      }
    }
    if (!is_any_followed) return true;
    std::erase_if(m_failures,
                  [&](const auto& entry) { return tried.contains(entry.first) && tried.at(entry.first).passed(); });
    m_failures = ask_cases(m_trials, m_rules, util::map(m_failures, [](const auto& entry) { return entry.first; }));
    std::erase_if(m_failures, [](const auto& entry) { return !entry.second.failed(); });
    return true;
  }

  /// A pass could be chance, or the doing of another rule.
  void gather_evidence() {
    while (true) {
      std::vector<Trials::Question> questions;
      std::vector<RuleEvidence*> waiting;
      for (const Rule& rule : m_rules) {
        const Strings& mended = m_writer.finding(rule.key).mended;
        RuleEvidence& evidence = m_evidence[rule.key];
        if (!evidence.needs_more(m_trials.wavers(), mended.size())) continue;
        const std::string& name = mended[evidence.pairs++ % mended.size()];
        const int repeat = ++evidence.repeats[name];
        questions.insert(questions.end(), {{m_rules, name, repeat}, {without(m_rules, rule.key), name, repeat}});
        waiting.push_back(&evidence);
      }
      if (waiting.empty()) return;
      const std::vector<Attempt> attempts = m_trials.ask(questions);
      for (size_t i = 0; RuleEvidence * evidence : waiting) {
        const Attempt& with = attempts[i++];
        const Attempt& lacking = attempts[i++];
        evidence->helped += with.passed() && lacking.failed() ? 1 : 0;
        evidence->covered += with.passed() && lacking.passed() ? 1 : 0;
        evidence->harmed += with.failed() && lacking.passed() ? 1 : 0;
      }
    }
  }

  bool drop_needless() {
    const Attempts now = ask_cases(m_trials, m_rules, cases_of(m_rules));
    for (const Rule& rule : m_rules) {
      Strings& mended = m_writer.finding(rule.key).mended;
      mended = cases_of(rule);
      std::erase_if(mended, [&](const std::string& name) { return !now.at(name).passed() || now.at(name).lucky; });
    }
    if (std::erase_if(m_rules, [&](const Rule& rule) { return m_writer.finding(rule.key).mended.empty(); }) > 0)
      return true;
    gather_evidence();
    // Rules that say the same each seem needless, so only the last of those goes, and the rest are tried afresh.
    Rules kept;
    bool is_cover_gone = false;
    for (size_t i = m_rules.size(); i-- > 0;) {
      const Rule& rule = m_rules[i];
      RuleEvidence& evidence = m_evidence.at(rule.key);
      if (!evidence.proves(m_trials.wavers())) {
        if (2 * evidence.covered <= evidence.pairs || !std::exchange(is_cover_gone, true)) continue;
        evidence = {.repeats = evidence.repeats};
      }
      kept.insert(kept.begin(), rule);
    }
    return std::exchange(m_rules, kept).size() > kept.size();
  }

  /// The cases that pass every time without the rules, and fail every time with them.
  Strings confirmed_breaks() {
    m_before.merge(ask_cases(m_trials, {}, m_bystanders));
    Strings broken = m_names;
    broken.insert(broken.end(), m_bystanders.begin(), m_bystanders.end());
    std::erase_if(broken, [&](const std::string& name) { return !m_before.at(name).passed(); });
    for (int repeat = 0; repeat <= k_samples_to_confirm_a_break; ++repeat) {
      const Attempts with = ask_cases(m_trials, m_rules, broken, repeat);
      std::erase_if(broken, [&](const std::string& name) { return !with.at(name).failed(); });
      const Attempts before = ask_cases(m_trials, {}, broken, repeat);
      std::erase_if(broken, [&](const std::string& name) { return before.at(name).failed(); });
    }
    return broken;
  }

  /// The rules without which the case passes; or else those that break it alone; or else all.
  Strings culprits_for(const std::string& name) {
    for (const bool alone : {false, true}) {
      std::vector<Trials::Question> questions;
      for (const Rule& rule : m_rules) questions.push_back({alone ? Rules{rule} : without(m_rules, rule.key), name});
      Strings keys;
      for (size_t i = 0; const Attempt& attempt : m_trials.ask(questions)) {
        if (alone ? attempt.failed() : attempt.passed()) keys.push_back(m_rules[i].key);
        ++i;
      }
      if (!keys.empty()) return keys;
    }
    return util::map(m_rules, &Rule::key);
  }

  bool drop_harmful() {
    Strings broken = confirmed_breaks();
    broken.resize(std::min(broken.size(), k_breaks_to_trace));
    Rules kept = m_rules;
    for (const std::string& name : broken) {
      for (const std::string& key : culprits_for(name)) {
        m_writer.finding(key).fate = analysis::RuleFinding::Fate::breaks_cases;
        m_writer.finding(key).broken.push_back(name);
        kept = without(kept, key);
      }
    }
    m_rules = kept;
    return !broken.empty();
  }

  RuleWriter& m_writer;
  WatchedTrials m_trials;
  const std::function<void(const std::string&)>& m_say;
  Strings m_names;
  Strings m_bystanders;
  Attempts m_before;
  Attempts m_failures;
  Rules m_rules;
  std::map<std::string, RuleEvidence> m_evidence;
};

}  // namespace

bool is_held_out(const std::string& id, size_t one_in) {
  return one_in > 0 && util::hash_number(id) % one_in == 0;
}

Proven find_rules(RuleWriter& writer, Trials& trials, const std::function<void(const std::string&)>& say,
                  const Strings& bystanders) {
  return Search(writer, trials, say, bystanders).run();
}

// Not the first samples, which --reuse may take from the very run whose failures were selected.
analysis::Comparison measure(const Rules& rules, const Strings& names, Trials& trials) {
  const Attempts with = ask_cases(trials, rules, names, 1);
  return compare_attempts(names, with, ask_cases(trials, {}, names, 1));
}

}  // namespace datacharter::improve
