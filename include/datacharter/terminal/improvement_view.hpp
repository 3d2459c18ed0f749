#pragma once

#include "datacharter/analysis/improvement.hpp"
#include "datacharter/terminal/style.hpp"

namespace datacharter::terminal {

/// What it comes to, in our own words and figures alone.
std::string improvement_headline(const analysis::Improvement& improvement);
/// The lines that a guide gains.
std::string edit_lines(const analysis::GuideEdit& edit);
/// Each mistake, and what became of its rule.
std::string finding_lines(const analysis::Improvement& improvement, const Style& style);
/// The effect on the drafting cases and on the held-out ones, and what was spent.
std::string improvement_summary(const analysis::Improvement& improvement);
/// All of those.
std::string improvement_view(const analysis::Improvement& improvement, const Style& style);

}  // namespace datacharter::terminal
