#include <atomic>

#include "datacharter/duck/time_allowance.hpp"
#include "datacharter/worker/worker.hpp"
#include "worker_protocol.hpp"

namespace datacharter::worker {

namespace {

// How long a statement has to stop after an interrupt. One that takes longer is stuck in a call that ignores it.
constexpr double k_grace_seconds = 0.25;
// Under a very short time limit, a busy machine would otherwise fail to parse sound SQL.
constexpr double k_least_call_seconds = 2;

std::atomic<uint64_t> g_requests;

[[noreturn]] void throw_interruption() {
  util::throw_if_cancelled();
  throw duck::TimedOut();
}

}  // namespace

/// Sends a connection's statements to the worker, and holds each to its time limit.
class Worker::Driver : public duck::Connection::Driver {
public:
  explicit Driver(Worker& worker) : m_worker(worker), m_channel(worker.open_socket(), [this] { supervise(); }) {}

  void execute(const std::string& sql, const duck::Limits& limits) override {
    exchange(Operation::execute, limits, [&] {
      m_channel.put_text(sql);
      await_reply();
    });
  }

  record::Table query(const std::string& sql, const duck::Limits& limits) override {
    record::Table table;
    exchange(Operation::query, limits, [&] {
      m_channel.put_text(sql);
      for (const size_t most : {limits.rows, limits.bytes, limits.row_bytes}) m_channel.put_number(most);
      await_reply();
      table = get_table(m_channel);
    });
    return table;
  }

  std::string call(const std::string& function, const std::string& argument) override {
    std::string value;
    exchange(Operation::call, {.seconds = std::max(m_worker.m_options.call_seconds, k_least_call_seconds)}, [&] {
      m_channel.put_text(function);
      m_channel.put_text(argument);
      await_reply();
      value = m_channel.get_text();
    });
    return value;
  }

  void read(const std::string& sql, const duck::Limits& limits, const TakeChunk& take) override {
    exchange(Operation::read, limits, [&] {
      m_channel.put_text(sql);
      while (await_reply() == Status::chunk) take(m_channel.get_text());
    });
  }

  void append(const util::Strings& table, const std::function<void(const TakeChunk&)>& feed) override {
    exchange(Operation::append, {}, [&] {
      // The statement that feeds this one is charged for the time of both.
      m_request->allowance.reset();
      m_channel.put_number(table.size());
      for (const auto& name : table) m_channel.put_text(name);
      feed([&](std::string_view chunk) {
        put(m_channel, Status::chunk);
        m_channel.put_text(chunk);
      });
      put(m_channel, Status::done);
      await_reply();
    });
  }

private:
  struct Request {
    explicit Request(const duck::Limits& limits) : allowance(std::in_place, limits) {}

    uint64_t number = ++g_requests;
    std::optional<duck::TimeAllowance> allowance;
    util::Clock::time_point supervised = util::Clock::now();
    std::optional<util::Clock::time_point> interrupted;
    bool refused = false;  ///< The worker has said that it failed, and is ready for another.
  };

  void exchange(Operation operation, const duck::Limits& limits, const std::function<void()>& talk) {
    const Request& request = m_request.emplace(limits);
    const std::shared_ptr<void> finish(nullptr, [this](void*) { m_request.reset(); });
    try {
      put(m_channel, operation);
      m_channel.put_number(request.number);
      talk();
    } catch (const ChannelClosed&) {
      m_worker.end();
      if (request.interrupted || util::cancelled()) throw_interruption();
      throw m_worker.end();
    } catch (const std::exception&) {
      // Nothing else can stop a statement that we have given up on.
      if (!request.refused) m_worker.end();
      throw;
    }
  }

  void supervise() {
    Request& request = *m_request;
    if (util::Clock::now() - request.supervised < util::k_cancel_poll / 2) return;
    request.supervised = util::Clock::now();
    if (!util::cancelled() && !(request.allowance && request.allowance->has_run_out())) return;
    if (!request.interrupted) request.interrupted = request.supervised;
    if (util::seconds_since(*request.interrupted) > k_grace_seconds) throw_interruption();
    // The interrupt is sent again on every check, because the worker loses one that arrives before the request starts.
    m_worker.m_control.post(request.number);
  }

  Status await_reply() {
    m_channel.flush();
    const auto status = get<Status>(m_channel);
    if (status == Status::done || status == Status::chunk) return status;
    const auto kind = get<duck::SqlError::Kind>(m_channel);
    const std::string message = m_channel.get_text();
    m_request->refused = true;
    if (status == Status::interrupted || util::cancelled()) throw_interruption();
    if (status == Status::outage) throw sql::Outage(message);
    throw duck::SqlError(message, kind);
  }

  Worker& m_worker;
  Channel m_channel;
  std::optional<Request> m_request;
};

std::unique_ptr<duck::Connection::Driver> Worker::connect() {
  return std::make_unique<Driver>(*this);
}

}  // namespace datacharter::worker
