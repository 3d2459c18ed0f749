#pragma once

#include <string>

#include "datacharter/record/table.hpp"
#include "datacharter/workspace/suite.hpp"

namespace datacharter::grade {

/// One value, from a result or from a suite.
struct Scalar {
  record::ValueKind kind = record::ValueKind::text;
  record::Cell value;
};

bool is_numeric(record::ValueKind kind);

/// What `equals:` means.
Scalar written_scalar(const workspace::Literal& literal);

/// For a message: bounded, with text in quotes.
std::string show(const Scalar& scalar);
/// " ± 1%", or nothing.
std::string show(const workspace::Tolerance& tolerance);

// Each of these gives one spelling to all the texts of one value. The result is in `text` or in `scratch`.

std::string_view canonical_number(const std::string& text, std::string& scratch);
/// A date stands for its midnight in UTC.
std::string_view canonical_time(const std::string& text, record::ValueKind kind, std::string& scratch);

/// Of a list of numbers. `floating`: each is rounded to 12 digits.
std::string_view canonical_list(const std::string& text, bool floating, std::string& scratch);
std::optional<bool> truth_of(record::ValueKind kind, const std::string& text);
/// For two numbers, exactly.
bool is_less(const std::string& a, const std::string& b);

/// Integers and decimals compare exactly, apart from the tolerance. A float is allowed its noise as well.
bool same_scalar(const Scalar& expected, const Scalar& actual, const workspace::Tolerance& tolerance);

}  // namespace datacharter::grade
