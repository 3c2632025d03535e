// A loop's side of the pool: it knows its jobs from submission until it completes them.
#include <thread>

#include "loop/core.hpp"

namespace gyre {

void LoopCore::enrol(Lane& lane, Job& job) {
  detail::JobTicket& ticket = job.ticket();
  jobs_.push_back(ticket);
  ticket.lane = &lane;
  ticket.loop = this;
  ticket.canceled = false;
  ticket.id = ++last_job_id_;
  ticket.thread = 0;
  ticket.waited = ticket.ran = {};
  for (LoopObserver* observer : observers_) observer->on_submit({ticket.id, lane});
}

bool LoopCore::cancel(Job& job) {
  detail::JobTicket& ticket = job.ticket();
  if (!ticket.linked() || ticket.lane == nullptr || !backend_->withdraw_job(job)) return false;
  ticket.canceled = true;
  inbox_.deliver(job);
  return true;
}

void LoopCore::complete_jobs() {
  while (Job* job = finished_jobs_.pop_front()) {
    detail::JobTicket& ticket = job->ticket();
    ticket.unlink();
    count_callback();
    if (ticket.lane != nullptr) {
      const JobRecord record{ticket.id, *ticket.lane, ticket.thread, ticket.waited, ticket.ran};
      for (LoopObserver* observer : observers_) observer->on_complete(record);
    }
    job->complete(ticket.canceled);
  }
}

// It naps rather than polls: a ready descriptor that nobody serves would end every poll at once.
bool LoopCore::settle_jobs(Duration patience) {
  constexpr std::chrono::microseconds nap{200};
  const Instant deadline = after(real_now(), patience);
  for (;;) {
    inbox_.take_jobs(finished_jobs_);
    for (Job& job : finished_jobs_) job.ticket().lane = nullptr;  // Its pool may be gone.
    for (detail::JobTicket& ticket : jobs_) cancel(ticket.job);
    backend_->finish_jobs();
    inbox_.take_jobs(finished_jobs_);
    complete_jobs();
    if (jobs_.empty()) return true;
    if (real_now() >= deadline) return false;
    std::this_thread::sleep_for(nap);
  }
}

}  // namespace gyre
