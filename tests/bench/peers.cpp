#include "bench/peers.hpp"

#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fstream>
#include <system_error>

#include "datacharter/util/error.hpp"

namespace datacharter::bench {

namespace {

namespace fs = std::filesystem;

const fs::path k_installed = DATACHARTER_SOURCE_DIR "/build/peers";
const fs::path k_harness = DATACHARTER_SOURCE_DIR "/tests/bench/peers";

/// A peer that runs in a copy of our harness for it, and reads the cases from `cases.csv`.
Contender with_harness(const std::string& name, const util::Strings& command) {
  const auto prepare = [command](const test::Folder& folder, const std::vector<Case>& cases) {
    fs::copy(k_harness, folder.path(), fs::copy_options::recursive | fs::copy_options::skip_existing);
    if (const fs::path modules = folder.path("node_modules"); !fs::is_symlink(modules))
      fs::create_directory_symlink(k_installed / "promptfoo/node_modules", modules);
    std::string csv = "question,total\n";
    for (const Case& one : cases) csv += one.question + "," + one.total + "\n";
    folder.write("cases.csv", csv);
    util::Strings words = {"env", "-C", folder.path().string()};
    words.insert(words.end(), command.begin(), command.end());
    return words;
  };
  return {name, prepare};
}

Contender promptfoo(const std::string& name, const util::Strings& flags) {
  util::Strings command = {k_installed / "node/bin/node",
                           "node_modules/.bin/promptfoo",
                           "eval",
                           "--no-cache",
                           "--no-table",
                           "--no-progress-bar"};
  command.insert(command.end(), flags.begin(), flags.end());
  Contender contender = with_harness(name, command);
  contender.environment = {
      {"PROMPTFOO_DISABLE_TELEMETRY", "1"}, {"PROMPTFOO_DISABLE_UPDATE", "1"}, {"PROMPTFOO_DISABLE_DEBUG_LOG", "1"}};
  return contender;
}

void require(bool done, const char* step) {
  if (!done)
    throw Error("the peers run only without a network. Cannot {}: {}", step, std::generic_category().message(errno));
}

}  // namespace

std::vector<Contender> peers(const test::Folder& home) {
  if (!fs::exists(k_installed)) throw Error("the peers are not installed. Run scripts/setup.sh --peers");
  // 100 slow cases take two waves at -j 64, and one at -j 100. A third of that one's time is less than the
  // endpoint's own, so it is only shown.
  Contender one_wave = promptfoo("promptfoo-j100", {"-j", "100"});
  one_wave.only_for = {"latency", "latency-again"};
  one_wave.sets_target = false;
  std::vector<Contender> all = {
      promptfoo("promptfoo", {}),
      promptfoo("promptfoo-j64", {"-j", "64"}),
      one_wave,
      with_harness("inspect", {k_installed / "inspect/bin/python", "task.py"}),
      datacharter_at("python-datacharter", k_installed / "datacharter/bin/datacharter"),
  };
  for (Contender& peer : all) {
    fs::create_directory(home.path(peer.name));
    peer.environment["HOME"] = home.path(peer.name);
    peer.most_seconds = k_peer_most_seconds;
  }
  return all;
}

void leave_the_network() {
  const uid_t user = geteuid();
  // Anyone but root needs a user namespace to own the network's, and stays the same user in it.
  require(unshare(CLONE_NEWNET | (user == 0 ? 0 : CLONE_NEWUSER)) == 0, "make a network namespace");
  if (user != 0) std::ofstream("/proc/self/uid_map") << fmt::format("{0} {0} 1\n", user);
  ifreq loopback{};
  std::string_view("lo").copy(loopback.ifr_name, IFNAMSIZ - 1);
  loopback.ifr_flags = IFF_UP;
  const int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  require(ioctl(handle, SIOCSIFFLAGS, &loopback) == 0, "bring up loopback");
  close(handle);
}

}  // namespace datacharter::bench
