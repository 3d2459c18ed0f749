#include "datacharter/util/version.hpp"

namespace datacharter::util {

std::string_view version() {
  return DATACHARTER_VERSION;
}

}  // namespace datacharter::util
