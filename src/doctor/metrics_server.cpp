// As much HTTP as a scrape needs: one request for each connection, on a loop of its own.
#include <future>
#include <list>

#include "gyre/metrics.hpp"
#include "gyre/stream.hpp"
#include "gyre/thread.hpp"

namespace gyre {
namespace {

constexpr std::size_t most_scrapers = 64;
constexpr std::size_t longest_scrape_head = std::size_t{8} * 1024;
constexpr std::chrono::seconds scrape_patience{10};

std::string http_response(std::string_view status, const std::string& body, bool with_body = true) {
  return "HTTP/1.1 " + std::string(status) +
         "\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nAllow: GET, HEAD"
         "\r\nConnection: close\r\nContent-Length: " +
         std::to_string(body.size()) + "\r\n\r\n" + (with_body ? body : "");
}

std::string answer_scrape(std::string_view head, const MetricsServer::Source& source) {
  const bool with_body = !head.starts_with("HEAD ");
  if (with_body && !head.starts_with("GET ")) {
    return http_response("405 Method Not Allowed", "Use GET.\n");
  }
  head.remove_prefix(head.find(' ') + 1);
  if (head.substr(0, head.find_first_of(" ?\r\n")) != "/metrics") {
    return http_response("404 Not Found", "The metrics are at /metrics.\n", with_body);
  }
  return http_response("200 OK", source(), with_body);
}

class Scraper {
 public:
  Scraper(Loop& loop, Connection connection, std::list<Scraper>& all,
          const MetricsServer::Source& source)
      : all_(all), source_(source), stream_(loop), deadline_(loop, bind<&Scraper::drop>(this)) {
    stream_.adopt(connection);
    const bool reading = stream_.read_start(bind<&Scraper::on_read>(this)).has_value();
    deadline_.start(reading ? Duration(scrape_patience) : Duration::zero());
  }

 private:
  // It reads on until the client closes, since unread input would reset the connection.
  void on_read(Result<std::span<std::byte>> bytes) {
    if (!bytes) {
      input_ended_ = true;
      if (response_.empty() || sent_) drop();
      return;
    }
    if (!response_.empty()) return;
    head_.append(reinterpret_cast<const char*>(bytes->data()), bytes->size());
    const std::size_t end = std::min(head_.find("\r\n\r\n"), head_.find("\n\n"));
    if (std::min(end, head_.size()) > longest_scrape_head) {
      send(http_response("431 Request Header Fields Too Large", "The limit is 8 KiB.\n"));
    } else if (end != std::string::npos) {
      send(answer_scrape(head_, source_));
    }
  }

  void send(std::string response) {
    response_ = std::move(response);
    bytes_ = std::as_bytes(std::span(response_));
    write_.buffers = {&bytes_, 1};
    write_.done = bind<&Scraper::on_sent>(this);
    stream_.write(write_);
  }

  void on_sent(Result<void> result) {
    sent_ = true;
    if (!result || input_ended_ || !stream_.shutdown({})) drop();
  }

  void drop() {
    all_.remove_if([this](const Scraper& each) { return &each == this; });
  }

  std::list<Scraper>& all_;
  const MetricsServer::Source& source_;
  std::string head_;
  std::string response_;
  Bytes bytes_;
  WriteRequest write_;
  bool input_ended_ = false;
  bool sent_ = false;
  Stream stream_;
  Timer deadline_;
};

class ThreadedMetricsServer final : public MetricsServer {
 public:
  ThreadedMetricsServer(SocketAddress address, Source source)
      : address_(std::move(address)), source_(std::move(source)) {}
  ~ThreadedMetricsServer() override {
    if (stop_ != nullptr) stop_->send();
    thread_.join();
  }

  Result<void> start() {
    auto listening = listening_.get_future();
    auto started = thread_.start({.name = "gyre-metrics"}, bind<&ThreadedMetricsServer::run>(this));
    return started ? listening.get() : started;
  }

  [[nodiscard]] const SocketAddress& address() const override { return address_; }

 private:
  void run() {
    auto created = Loop::create();
    if (!created) return listening_.set_value(std::unexpected(created.error()));
    Loop& loop = **created;
    std::list<Scraper> scrapers;
    auto accept = [&](Result<Connection> connection) {
      if (!connection) return;
      // Clients that say nothing cannot keep a new one out.
      if (scrapers.size() == most_scrapers) scrapers.pop_front();
      scrapers.emplace_back(loop, *connection, scrapers, source_);
    };
    Listener listener(loop);
    Result<void> outcome = listener.bind(address_);
    if (outcome) outcome = listener.listen(accept);
    if (!outcome) return listening_.set_value(outcome);

    Wakeup stop(loop, bind<&Loop::stop>(&loop));
    stop_ = &stop;
    address_ = listener.local_address().value_or(address_);
    listening_.set_value({});
    loop.run();
  }

  SocketAddress address_;
  const Source source_;
  std::promise<Result<void>> listening_;
  Wakeup* stop_ = nullptr;
  Thread thread_;
};

}  // namespace

Result<std::unique_ptr<MetricsServer>> MetricsServer::start(const SocketAddress& address,
                                                            Source source) {
  auto server = std::make_unique<ThreadedMetricsServer>(address, std::move(source));
  if (auto started = server->start(); !started) return std::unexpected(started.error());
  return server;
}

}  // namespace gyre
