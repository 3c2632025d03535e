// An end of a channel, as the thread that holds it sees it. lib/internal/messaging/port-handle.ts
// is its JavaScript side.
#pragma once

#include "native/messaging/cloner.hpp"

namespace gyre::messaging {

// What the ports of a runtime share.
struct PortState final : js::State {
  explicit PortState(js::Runtime& /*runtime*/) {}

  js::Held<std::byte> scratch;  // Small messages pass to and from JavaScript here.
  js::Function<> deliver;       // Called with a port's owner and how many messages it may take.
  js::Function<> closed;
  Message taken;  // By the last take().
};

class Port final : public js::Native {
 public:
  static constexpr js::NativeType type{"Port"};
  // What take() returns when it is not the size of a message in the scratch.
  enum Taken : std::int8_t { nothing = 0, farewell = -1, parcel = -2 };

  Port(js::Runtime& runtime, std::unique_ptr<Endpoint> endpoint);
  ~Port() override = default;

  // From here on it calls back, and lives until it is closed.
  void adopt(js::Value owner);
  void post(js::Value value, const std::optional<Transfer>& transfer);
  // JavaScript has written the message into the scratch.
  void post_scratch(std::uint8_t size);
  // With `data` false, only a farewell is taken.
  int take(bool data);
  void subscribe(std::string name);
  std::size_t broadcast(const std::string& name, js::Value value,
                        const std::optional<Transfer>& transfer);
  [[nodiscard]] bool faces(const Port& other) const;

  // Asks for another delivery, in the next poll phase.
  void wake() { wakeup_.send(); }
  void reference(bool referenced) { referenced ? wakeup_.ref() : wakeup_.unref(); }
  // Messages may still be taken until the close phase.
  void close() { wakeup_.close(bind<&Port::on_closed>(this)); }

  // The end leaves this port, which JavaScript has closed, for the one that the replica makes.
  [[nodiscard]] js::Replica replica() const override;
  void shut_down() override { endpoint_.reset(); }
  [[nodiscard]] const char* holds_loop_as() const override {
    return wakeup_.holds_loop() ? "MessagePort" : nullptr;
  }

 private:
  void send(Message&& message);
  void on_mail();
  void on_closed();

  PortState& state_;
  Cloner& cloner_;
  Wakeup wakeup_;
  mutable std::unique_ptr<Endpoint> endpoint_;  // Goes first, so nobody sends to a dead wakeup_.
  bool adopted_ = false;
};

}  // namespace gyre::messaging
