// How messages get from one thread to another: a mailbox for each end of a channel.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gyre/loop.hpp"

namespace gyre::messaging {

struct Parcel;

// A serialised value. A small one that refers to nothing outside itself costs no allocation.
struct Message {
  static constexpr std::size_t capacity = 239;

  Message() = default;
  Message(const Message&) = default;
  // A move leaves out the unused bytes, whose cache lines would otherwise travel between cores.
  Message(Message&& other) noexcept { *this = std::move(other); }
  Message& operator=(Message&& other) noexcept {
    parcel = std::move(other.parcel);
    size = other.size;
    std::memmove(bytes.data(), other.bytes.data(), size);
    return *this;
  }

  [[nodiscard]] std::span<const std::uint8_t> small() const { return {bytes.data(), size}; }
  // An empty message is the last: the other end has gone.
  [[nodiscard]] bool is_farewell() const { return size == 0 && parcel == nullptr; }

  std::shared_ptr<const Parcel> parcel;
  std::uint8_t size = 0;
  std::array<std::uint8_t, capacity> bytes;
};

// Any thread may put. The rest is for its one reader, who takes the lock once for a whole batch.
class Mailbox {
 public:
  // False if it is closed.
  bool put(Message&& message);
  [[nodiscard]] bool is_read_on(const Loop& loop);

  // Sent to when the mailbox stops being empty. Null while its end is on the way to a thread.
  void set_reader(Wakeup* reader);
  // Null if there is none. Valid until the next call.
  Message* peek();
  void pop() { next_++; }
  std::size_t backlog();
  // Drops what it holds, and whatever comes later.
  void close();

 private:
  std::vector<Message> taken_;
  std::size_t next_ = 0;

  alignas(64) std::mutex mutex_;  // Guards what follows.
  std::vector<Message> arrived_;
  bool closed_ = false;

  // A lock of its own, or the reader would wake only to wait for the call that woke it.
  std::mutex reader_mutex_;
  Wakeup* reader_ = nullptr;
};

// One end of a channel. It belongs to one thread at a time, and closes when it is destroyed.
class Endpoint {
 public:
  Endpoint() = default;
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint();

  static void entangle(Endpoint& one, Endpoint& other);
  // From here on it also receives what is broadcast to this name, from anywhere in the process.
  void subscribe(std::string name);
  // Reaches every subscriber but itself. Returns how many those were.
  std::size_t broadcast(const std::string& name, const Message& message) const;

  [[nodiscard]] Mailbox& own() const { return *own_; }
  [[nodiscard]] Mailbox* peer() const { return peer_.get(); }

 private:
  std::shared_ptr<Mailbox> own_ = std::make_shared<Mailbox>();
  std::shared_ptr<Mailbox> peer_;
  std::optional<std::string> name_;
};

}  // namespace gyre::messaging
