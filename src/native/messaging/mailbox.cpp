#include "native/messaging/mailbox.hpp"

#include <map>

#include "pool/spinner.hpp"

namespace gyre::messaging {
namespace {

// Room for more messages than this is given back after a flood.
constexpr std::size_t resting_capacity = 1024;

struct Subscribers {
  std::mutex mutex;
  std::multimap<std::string, Mailbox*> by_name;
};

Subscribers& subscribers() {
  static Subscribers all;
  return all;
}

// A message may hold a port whose mailbox holds the next, to any depth, so this must not recurse.
void discard(std::vector<Message> messages) {
  static thread_local std::vector<std::vector<Message>> waiting;
  static thread_local bool discarding = false;
  waiting.push_back(std::move(messages));
  if (discarding) return;
  discarding = true;
  while (!waiting.empty()) {
    const std::vector<Message> dropped = std::move(waiting.back());
    waiting.pop_back();
  }
  discarding = false;
}

}  // namespace

bool Mailbox::put(Message&& message) {
  {
    const auto lock = acquire_briefly(mutex_);
    if (closed_) return false;
    arrived_.push_back(std::move(message));
    if (arrived_.size() > 1) return true;
  }
  const std::scoped_lock lock(reader_mutex_);
  if (reader_ != nullptr) reader_->send();
  return true;
}

bool Mailbox::is_read_on(const Loop& loop) {
  const std::scoped_lock lock(reader_mutex_);
  return reader_ != nullptr && &reader_->loop() == &loop;
}

void Mailbox::set_reader(Wakeup* reader) {
  const std::scoped_lock lock(reader_mutex_);
  reader_ = reader;
  if (reader != nullptr && backlog() > 0) reader->send();
}

Message* Mailbox::peek() {
  if (next_ == taken_.size()) {
    taken_.clear();
    if (taken_.capacity() > resting_capacity) taken_.shrink_to_fit();
    next_ = 0;
    const auto lock = acquire_briefly(mutex_);
    taken_.swap(arrived_);
  }
  return next_ < taken_.size() ? &taken_[next_] : nullptr;
}

std::size_t Mailbox::backlog() {
  const auto lock = acquire_briefly(mutex_);
  return taken_.size() - next_ + arrived_.size();
}

void Mailbox::close() {
  set_reader(nullptr);
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  discard(std::move(taken_));
  discard(std::move(arrived_));
}

Endpoint::~Endpoint() {
  if (name_) {
    const std::scoped_lock lock(subscribers().mutex);
    auto entry = subscribers().by_name.lower_bound(*name_);
    while (entry->second != own_.get()) ++entry;
    subscribers().by_name.erase(entry);
  }
  own_->close();
  if (peer_) peer_->put({});
}

void Endpoint::entangle(Endpoint& one, Endpoint& other) {
  one.peer_ = other.own_;
  other.peer_ = one.own_;
}

void Endpoint::subscribe(std::string name) {
  GYRE_CHECK(!name_);
  const std::scoped_lock lock(subscribers().mutex);
  subscribers().by_name.emplace(name, own_.get());
  name_ = std::move(name);
}

std::size_t Endpoint::broadcast(const std::string& name, const Message& message) const {
  std::size_t reached = 0;
  const std::scoped_lock lock(subscribers().mutex);
  for (auto [entry, end] = subscribers().by_name.equal_range(name); entry != end; ++entry) {
    if (entry->second != own_.get() && entry->second->put(Message(message))) reached++;
  }
  return reached;
}

}  // namespace gyre::messaging
