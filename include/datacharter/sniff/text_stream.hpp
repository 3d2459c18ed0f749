#pragma once

#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace datacharter::sniff {

/// A file's bytes as UTF-8, a piece at a time, without a byte-order mark. Nothing is guessed: bytes that are not of the
/// encoding stay in the text as something that `first_undecoded` finds.
class TextStream {
public:
  /// `encoding` is "" for UTF-8. Throws unless iconv knows it.
  TextStream(std::unique_ptr<std::istream> bytes, const std::string& encoding);

  /// Appends what about so many bytes hold. False once there are no more.
  bool read(std::string& text, size_t bytes);

private:
  void decode(std::string& text, bool is_last);

  std::unique_ptr<std::istream> m_bytes;
  std::shared_ptr<void> m_converter;  ///< Null for UTF-8.
  std::string m_undecoded;
  bool m_started = false;
};

bool is_utf8(std::string_view encoding);

/// The offset of the first byte that is not UTF-8, or npos.
size_t first_undecoded(std::string_view text);

}  // namespace datacharter::sniff
