#include "datacharter/worker/worker.hpp"

namespace datacharter::worker {

namespace {

// A statement that was only just in time must not be late when it is repeated.
constexpr double k_replay_allowance = 4;

class RecoveringDriver : public duck::Connection::Driver {
public:
  RecoveringDriver(Worker::Options options, std::function<void()> reset)
      : m_options(std::move(options)), m_reset(std::move(reset)), m_process(std::make_unique<Process>(m_options)) {}

  void execute(const std::string& sql, const duck::Limits& limits) override {
    try {
      run_or_repeat([&](Driver& driver) { driver.execute(sql, limits); });
    } catch (const duck::SqlError& error) {
      // A failed statement is replayed too, because it may have ended a transaction or used up a sequence's numbers.
      if (error.is_of_statement()) m_journal.push_back({sql, limits, true});
      throw;
    }
    m_journal.push_back({sql, limits});
  }

  record::Table query(const std::string& sql, const duck::Limits& limits) override {
    record::Table table;
    run_or_repeat([&](Driver& driver) { table = driver.query(sql, limits); });
    return table;
  }

  std::string call(const std::string& function, const std::string& argument) override {
    std::string value;
    run_or_repeat([&](Driver& driver) { value = driver.call(function, argument); });
    return value;
  }

  void read(const std::string& sql, const duck::Limits& limits, const TakeChunk& take) override {
    run([&](Driver& driver) { driver.read(sql, limits, take); });
  }

  void append(const util::Strings& /*table*/, const std::function<void(const TakeChunk&)>& /*feed*/) override {
    throw std::logic_error("rows that are appended could not be recovered");
  }

private:
  using Use = std::function<void(Driver&)>;

  struct Process {
    explicit Process(const Worker::Options& options) : worker(options) {}

    Worker worker;
    std::unique_ptr<Driver> driver = worker.connect();
  };

  struct Executed {
    std::string sql;
    duck::Limits limits;
    bool failed = false;
  };

  void run(const Use& use) {
    if (m_process->worker.has_ended()) recover();
    try {
      use(*m_process->driver);
    } catch (const WorkerEnded& ended) {
      if (ended.for_memory()) throw past_memory_limit();
      throw;
    } catch (const duck::SqlError& error) {
      if (error.kind() == duck::SqlError::Kind::memory) throw past_memory_limit();
      if (error.is_of_storage()) throw sql::Outage("the private copy cannot be used: {}", error.what());
      throw;
    }
  }

  /// Something else may have ended the worker, even before the statement began.
  void run_or_repeat(const Use& use) {
    try {
      run(use);
    } catch (const WorkerEnded&) {
      run(use);
    }
  }

  void recover() {
    m_reset();
    auto process = std::make_unique<Process>(m_options);
    for (Executed earlier : m_journal) {
      earlier.limits.seconds *= k_replay_allowance;
      try {
        process->driver->execute(earlier.sql, earlier.limits);
      } catch (const Error& error) {
        if (!earlier.failed || process->worker.has_ended())
          throw sql::Outage("the private copy cannot be made again: {}", error.what());
      }
    }
    m_process = std::move(process);
  }

  Worker::Options m_options;
  std::function<void()> m_reset;
  std::unique_ptr<Process> m_process;
  std::vector<Executed> m_journal;
};

}  // namespace

std::unique_ptr<duck::Connection::Driver> recovering_driver(Worker::Options options, std::function<void()> reset) {
  return std::make_unique<RecoveringDriver>(std::move(options), std::move(reset));
}

}  // namespace datacharter::worker
