#pragma once

#include "datacharter/record/trial.hpp"
#include "datacharter/report/style.hpp"

namespace datacharter::report {

/// A trial's SQL, answer and checks: whole, or only the end of it and what went wrong.
std::string trial_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool whole);

/// A trial's checks, one a line: all of them, or only those that did not pass.
std::string check_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool all);

std::string clip(const std::string& text, bool whole);

}  // namespace datacharter::report
