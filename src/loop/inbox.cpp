// Finished jobs reach their loop on a lock-free stack, which it takes whole.
#include "loop/inbox.hpp"

#include <thread>

namespace gyre {

Inbox::~Inbox() {
  while (visitors_ != 0) std::this_thread::yield();
}

void Inbox::deliver(Job& job) noexcept {
  const Visit visit(*this);
  Job* previous = newest_job_.load(std::memory_order_relaxed);
  do {
    job.ticket().next_finished = previous;
  } while (!newest_job_.compare_exchange_weak(previous, &job));
  // Even if the stack was not empty: whoever filled it may not have got this far, and a job that
  // the loop delivers to itself must be seen by the very next poll.
  if ((state_.load() & jobs) == 0) notify(jobs);
}

void Inbox::take_jobs(List<Job>& finished) {
  List<Job> batch;
  for (Job* job = newest_job_.exchange(nullptr); job != nullptr;
       job = job->ticket().next_finished) {
    batch.push_front(*job);
  }
  finished.take_all(batch);
}

}  // namespace gyre
