#include "base/thread.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>

namespace loam {

Thread::Thread(std::function<void()> body) : body_(std::move(body)) {
  // Only the pages that are touched cost memory, but all count against a cap on address space.
  constexpr std::size_t stack_bytes = std::size_t{16} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const auto run = [](void* self) -> void* {
    static_cast<Thread*>(self)->body_();
    return nullptr;
  };
  const int error = pthread_create(&handle_, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

Thread::~Thread() { pthread_join(handle_, nullptr); }

std::size_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return static_cast<std::size_t>(std::max(1, CPU_COUNT(&allowed)));
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) body(index);
    } catch (...) {
      next = count;
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    std::list<Thread> others;
    const std::size_t workers = count > 1 ? std::min(count, core_count()) : 1;
    for (std::size_t i = 1; i < workers; ++i) others.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace loam

// Here, and not in TSAN_OPTIONS, since tests start programs with an environment of their own.
// The system's gRPC is not instrumented, so TSan sees its calls of the C library but not its locks.
// `main` ends without joining its threads.
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
extern "C" const char* __tsan_default_options() {
  return "ignore_interceptors_accesses=1:report_thread_leaks=0:atexit_sleep_ms=0";
}
#endif
#endif
