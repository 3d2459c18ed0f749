#include "datacharter/util/parallel.hpp"

#include <atomic>
#include <thread>
#include <vector>

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/resources.hpp"

namespace datacharter::util {

void in_parallel(size_t count, const std::function<void(size_t)>& work, size_t threads) {
  const Cancellation cancellation;
  std::atomic<size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto take_turns = [&] {
    const Cancellation::Scope scope(cancellation);
    try {
      for (size_t index = next++; index < count; index = next++) {
        throw_if_cancelled();
        work(index);
      }
    } catch (const std::exception&) {
      if (!failed.test_and_set()) failure = std::current_exception();
      cancellation.cancel();
    }
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min<size_t>(count, threads > 0 ? threads : cores())) others.emplace_back(take_turns);
  take_turns();
  others.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace datacharter::util
