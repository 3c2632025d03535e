#include "native/zlib/segmenter.hpp"

#include <zlib-ng.h>

#include <algorithm>
#include <atomic>

#include "gyre/pool.hpp"
#include "native/zlib/match_finder.hpp"

namespace gyre::compression {
namespace {

// Bounds a stream's memory. One thread could hardly feed more.
constexpr unsigned most_segments_at_once = 4;

// In memory that this thread keeps, since malloc would give so much back to the kernel each time.
MatchFinder& fresh_finder() {
  thread_local const auto place = std::make_unique<std::optional<MatchFinder>>();
  return place->emplace();
}

}  // namespace

// Its stream fills it, whichever thread claims it compresses it, and its stream takes the output.
class Segmenter::Segment {
 public:
  explicit Segment(std::span<const std::uint8_t> history) : start_(history.size()) {
    text_.reserve(start_ + segment_size);
    text_.append_range(history);
  }

  [[nodiscard]] std::size_t size() const { return text_.size() - start_; }
  [[nodiscard]] std::span<const std::uint8_t> window() const {
    return std::span(text_).last(std::min(text_.size(), deflate_window));
  }

  std::size_t gather(std::span<const std::byte> input) {
    const std::size_t count = std::min(input.size(), segment_size - size());
    text_.append_range(std::span(reinterpret_cast<const std::uint8_t*>(input.data()), count));
    return count;
  }
  void make_last() { last_ = true; }

  // True for the first to ask.
  bool claim() { return !claimed_.test_and_set(); }
  [[nodiscard]] bool is_compressed() const { return compressed_.test(); }
  void wait() const { compressed_.wait(false); }

  void compress() {
    MatchFinder& finder = fresh_finder();
    BlockWriter writer;
    finder.resume_after(std::span(text_).first(start_));
    auto rest = std::as_bytes(std::span(text_).subspan(start_));
    do {
      rest = rest.subspan(finder.gather(rest));
      writer.write(finder.block(), finder.search(), last_ && rest.empty());
      finder.next_block();
      output_.append_range(writer.take_all());
    } while (!rest.empty());
    if (!last_) {
      writer.write_sync_marker();  // The next segment starts on a whole byte.
      output_.append_range(writer.take_all());
    }
    compressed_.test_and_set();
    compressed_.notify_one();
  }

  // False if some output is left over.
  bool write_to(Cursor& cursor) {
    written_ += cursor.write(std::span(output_).subspan(written_));
    return written_ == output_.size();
  }

 private:
  std::vector<std::uint8_t> text_;
  std::size_t start_;  // What comes before is history.
  bool last_ = false;
  std::atomic_flag claimed_;
  std::atomic_flag compressed_;
  std::vector<std::uint8_t> output_;
  std::size_t written_ = 0;
};

// An offer that the stream never waits for: what no helper has begun, it does itself.
class Segmenter::Help final : public Job {
 public:
  explicit Help(const std::shared_ptr<Segment>& segment) : segment_(segment) {}

  void run() noexcept override {
    if (const auto segment = segment_.lock(); segment && segment->claim()) segment->compress();
  }
  void complete(bool /*canceled*/) noexcept override { delete this; }

 private:
  std::weak_ptr<Segment> segment_;
};

Segmenter::Segmenter(std::span<const std::uint8_t> history)
    : open_(std::make_shared<Segment>(history)) {}

Progress Segmenter::advance(Cursor& cursor, int flush) {
  Lane* const helpers = usable_cores() > 1 ? cursor.sharing.helpers : nullptr;
  while (!ended_) {
    if (!write_closed(cursor, most_segments_at_once)) return Progress::needs_room;
    cursor.input = cursor.input.subspan(open_->gather(cursor.input));
    if (open_->size() == segment_size) {
      // Never the last, as it could not be if the end came in a call of its own.
      close_segment(false, helpers);
    } else if (flush == Z_NO_FLUSH && cursor.sharing.more_follows) {
      return Progress::needs_input;
    } else if (flush == Z_FINISH || (flush != Z_NO_FLUSH && open_->size() > 0)) {
      close_segment(flush == Z_FINISH, helpers);
    } else {
      break;
    }
  }
  if (!write_closed(cursor, 0)) return Progress::needs_room;
  return ended_ ? Progress::ended : Progress::needs_input;
}

bool Segmenter::only_gathers(std::size_t size) const {
  return closed_.empty() && open_->size() + size < segment_size;
}

// Text and output, at most.
std::size_t Segmenter::memory() const { return (closed_.size() + 1) * 2 * segment_size; }

std::span<const std::uint8_t> Segmenter::history() const { return open_->window(); }

void Segmenter::close_segment(bool last, Lane* helpers) {
  const auto& segment =
      closed_.emplace_back(std::exchange(open_, std::make_shared<Segment>(open_->window())));
  if (last) segment->make_last();
  ended_ = last;
  if (helpers != nullptr) {
    helpers->post(*new Help(segment));
  } else if (segment->claim()) {
    segment->compress();
  }
}

// Writes no more than it must. A burst of output would hold up the input until it had been read,
// and leave the helpers with nothing to do. False if it ran out of room.
bool Segmenter::write_closed(Cursor& cursor, std::size_t may_remain) {
  for (; closed_.size() > may_remain; closed_.pop_front()) {
    finish_oldest();
    if (!closed_.front()->write_to(cursor)) return false;
  }
  return true;
}

void Segmenter::finish_oldest() {
  const Segment& oldest = *closed_.front();
  for (const auto& segment : closed_) {
    if (oldest.is_compressed()) return;
    if (segment->claim()) segment->compress();
  }
  oldest.wait();
}

}  // namespace gyre::compression
