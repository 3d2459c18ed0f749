#pragma once

#include "datacharter/analysis/improvement.hpp"
#include "datacharter/terminal/style.hpp"

namespace datacharter::terminal {

/// The outcome in brief. It quotes no text from a model, a suite or the data.
std::string improvement_headline(const analysis::Improvement& improvement);
/// The lines that a guide gains.
std::string edit_lines(const analysis::GuideEdit& edit);
/// Each mistake, and what became of its rule.
std::string finding_lines(const analysis::Improvement& improvement, const Style& style);
/// The effect on the drafting cases and on the held-out ones, and what was spent.
std::string improvement_summary(const analysis::Improvement& improvement);
/// The whole report, made of the parts above.
std::string improvement_view(const analysis::Improvement& improvement, const Style& style);

}  // namespace datacharter::terminal
