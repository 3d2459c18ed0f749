#pragma once

#include <string>
#include <string_view>

namespace datacharter::report {

/// Untrusted text for XML or HTML, in an element or a quoted attribute. Control characters are spelt out, and nothing
/// is left that a CI runner would obey or that would mention anyone.
std::string escape_markup(std::string_view text);

/// Untrusted text as a short span of code in GitHub's Markdown, where nothing is formatted, linked or mentioned.
std::string markdown_code(std::string_view text);
/// The same for whole lines. `language` is ours, and chooses the colours.
std::string markdown_block(std::string_view text, std::string_view language = "");
/// A sentence with untrusted parts, on one line. Ordinary words and numbers stay prose. Any other word is set as code,
/// as is what stands in backticks.
std::string markdown_text(std::string_view text);

}  // namespace datacharter::report
