#pragma once

#include "datacharter/duck/duck.hpp"
#include "datacharter/worker/channel.hpp"

// What a worker and its parent say to each other.
//
// A worker ends when its control socket is closed. The first socket that is posted there brings its options, and each
// later one is a connection. A number alone interrupts the request of that number.
// A request is an operation, its number and its arguments. The reply is a status, and then any result or message.

namespace datacharter::worker {

// The exit statuses of a worker that ends itself.
constexpr int k_past_memory_limit = 10;
constexpr int k_disk_nearly_full = 11;
// The fork server gives this one for a worker that it could not start.
constexpr int k_not_forked = 12;

/// One for each function of Connection::Driver.
enum class Operation : uint8_t { execute, query, call, read, append };

enum class Status : uint8_t { done, chunk, sql_error, interrupted, outage };

template <typename Enum>
void put(Channel& channel, Enum value) {
  channel.put_number(static_cast<uint64_t>(value));
}

template <typename Enum>
Enum get(Channel& channel) {
  return static_cast<Enum>(channel.get_number());
}

void put_table(Channel& channel, const record::Table& table);
record::Table get_table(Channel& channel);

}  // namespace datacharter::worker
