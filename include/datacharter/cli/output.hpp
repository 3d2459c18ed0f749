#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace datacharter::cli {

/// A reader that has gone away, as `head` does, is no reason to fail.
void print(std::FILE* stream, std::string_view text);

/// One line for each line of the message, on standard error.
void print_error(std::string_view message);
void print_notice(std::string_view message);

/// To the file, or to standard output for "-".
void write_output(const std::string& destination, std::string_view text);
/// Throws now if `write_output` could not succeed later.
void check_output(const std::string& destination);

}  // namespace datacharter::cli
