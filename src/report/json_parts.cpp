#include "datacharter/report/json_parts.hpp"

namespace datacharter::report {

Json usage_json(const record::Usage& usage) {
  return {{"input_tokens", usage.input},
          {"cached_tokens", usage.cached},
          {"output_tokens", usage.output},
          {"cost", or_null(usage.cost)}};
}

static Json check_json(const record::Check& check) {
  return {{"type", check.type},
          {"passed", check.verdict == record::Verdict::pass},
          {"verdict", name_of(check.verdict)},
          {"detail", check.detail}};
}

Json trial_json(const record::Trial& trial) {
  return {{"variant", trial.variant},
          {"sample", trial.sample},
          {"verdict", name_of(trial.verdict)},
          {"ending", name_of(trial.transcript.ending)},
          {"answer", trial.transcript.answer},
          {"queries", array_of(trial.transcript.queries, &record::Query::sql)},
          {"checks", array_of(trial.checks, check_json)},
          {"reused", trial.reused},
          {"usage", usage_json(trial.usage)},
          {"seconds", trial.seconds}};
}

}  // namespace datacharter::report
