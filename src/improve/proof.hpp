#pragma once

#include "rule_writer.hpp"

namespace datacharter::improve {

/// Whether a case is held out, of one in so many. It depends on the id alone, so a case never changes sides.
bool is_held_out(const std::string& id, size_t one_in);

struct Proven {
  Rules rules;
  analysis::Comparison effect;  ///< On the cases that they were drafted from.
};

/// Drafts rules round by round from the writer's examples. It keeps those that a case needs in order to pass and that
/// break no example and no bystander, and notes each one's fate with the writer.
Proven find_rules(RuleWriter& writer, Trials& trials, const std::function<void(const std::string&)>& say,
                  const util::Strings& bystanders = {});

/// The rules' effect on some cases, from fresh samples on both sides.
analysis::Comparison measure(const Rules& rules, const util::Strings& names, Trials& trials);

}  // namespace datacharter::improve
