// gyre:native/locks: the one table of Web Locks that all threads of the process share.
#include "engine/module.hpp"

#include <list>
#include <map>
#include <mutex>

#include "gyre/loop.hpp"

namespace gyre {
namespace {

class LockClient;

struct Claim {
  LockClient* client;
  int ticket;  // The client's own number for it.
  bool exclusive;
  bool held = false;
};

// The claims to a name, oldest first, and so with its holders in front.
using Claims = std::list<Claim>;

struct LockTable {
  std::mutex mutex;  // Guards every client's news too.
  std::map<std::string, Claims> by_name;
};

LockTable& lock_table() {
  static LockTable table;
  return table;
}

class LockClient final : public js::State {
 public:
  // A ticket, and true if it has been granted or false if it has been stolen.
  using News = std::vector<std::pair<int, bool>>;

  struct Entry {
    std::string name;
    bool exclusive;
    bool held;
    int thread;

    static constexpr auto fields() {
      return std::tuple{js::Field{"name", &Entry::name}, js::Field{"exclusive", &Entry::exclusive},
                        js::Field{"held", &Entry::held}, js::Field{"thread", &Entry::thread}};
    }
  };

  explicit LockClient(js::Runtime& runtime)
      : runtime_(runtime), wakeup_(runtime.loop(), bind<&LockClient::on_wakeup>(this)) {
    wakeup_.unref();
  }

  void listen(js::Function<> on_news) { on_news_ = std::move(on_news); }

  // False if it would have to wait and may not.
  bool request(const std::string& name, int ticket, bool exclusive, bool steal, bool may_wait) {
    const std::scoped_lock lock(lock_table().mutex);
    Claims& claims = lock_table().by_name[name];
    for (; steal && !claims.empty() && claims.front().held; claims.pop_front()) {
      claims.front().client->tell(claims.front().ticket, false);
    }
    const auto made =
        claims.insert(steal ? claims.begin() : claims.end(), {this, ticket, exclusive});
    grant(claims);
    if (made->held || may_wait) return true;
    claims.erase(made);
    return false;
  }

  // Whether it is held, still waits, or has been stolen.
  void release(const std::string& name, int ticket) {
    const std::scoped_lock lock(lock_table().mutex);
    const auto found = lock_table().by_name.find(name);
    if (found == lock_table().by_name.end()) return;
    Claims& claims = found->second;
    const auto own = std::ranges::find_if(
        claims, [&](const Claim& claim) { return claim.client == this && claim.ticket == ticket; });
    if (own != claims.end()) claims.erase(own);
    grant(claims);
    if (claims.empty()) lock_table().by_name.erase(found);
  }

  News take_news() {
    const std::scoped_lock lock(lock_table().mutex);
    return std::exchange(news_, {});
  }

  static std::vector<Entry> entries() {
    std::vector<Entry> all;
    const std::scoped_lock lock(lock_table().mutex);
    for (const auto& [name, claims] : lock_table().by_name) {
      for (const Claim& claim : claims) {
        all.push_back({name, claim.exclusive, claim.held, claim.client->runtime_.thread_id()});
      }
    }
    return all;
  }

  void before_exit() override {
    const std::scoped_lock lock(lock_table().mutex);
    for (auto& [name, claims] : lock_table().by_name) {
      claims.remove_if([this](const Claim& claim) { return claim.client == this; });
      grant(claims);
    }
    std::erase_if(lock_table().by_name, [](const auto& named) { return named.second.empty(); });
  }

 private:
  static void grant(Claims& claims) {
    for (Claim& claim : claims) {
      if (&claim != &claims.front() && (claim.exclusive || claims.front().exclusive)) return;
      if (!std::exchange(claim.held, true)) claim.client->tell(claim.ticket, true);
    }
  }

  void tell(int ticket, bool granted) {
    news_.emplace_back(ticket, granted);
    wakeup_.send();
  }

  void on_wakeup() {
    const v8::HandleScope scope(runtime_.isolate());
    runtime_.enter(on_news_.get(runtime_));
  }

  js::Runtime& runtime_;
  js::Function<> on_news_;
  News news_;
  Wakeup wakeup_;
};

}  // namespace

void define_locks(js::Module& module) {
  module.function<&LockClient::listen>("listen");
  module.function<&LockClient::request>("request");
  module.function<&LockClient::release>("release");
  module.function<&LockClient::take_news>("takeNews");
  module.function<&LockClient::entries>("entries");
}

}  // namespace gyre
