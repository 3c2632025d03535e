// A stream's sending direction: the queue of writes, and the shutdown that follows them.
#include <utility>

#include "backend/network.hpp"
#include "gyre/stream.hpp"
#include "loop/core.hpp"

namespace gyre {
namespace {

// A peer that reads as fast as we write must not keep the loop here.
constexpr int max_writes_per_turn = 32;

std::size_t total_size(std::span<const Bytes> buffers) {
  std::size_t size = 0;
  for (const Bytes buffer : buffers) size += buffer.size();
  return size;
}

// Drops the buffers that `skip` covers, and empty ones after them. Leaves it within the first.
void advance(std::span<const Bytes>& buffers, std::size_t& skip) {
  while (!buffers.empty() && skip >= buffers.front().size()) {
    skip -= buffers.front().size();
    buffers = buffers.subspan(1);
  }
}

}  // namespace

Result<std::size_t> Stream::try_write(std::span<const Bytes> buffers, Descriptor descriptor) {
  if (this->descriptor() == no_descriptor) return fail(Errc::ebadf, "write");
  if (ending_ != Ending::no) return fail(Errc::epipe, "write");
  if (connecting_ || !queued_.empty()) return 0;
  return send(buffers, 0, descriptor);
}

void Stream::write(WriteRequest& request) {
  GYRE_CHECK(!closed());
  request.size = total_size(request.buffers);
  GYRE_CHECK(request.written <= request.size);
  request.next_buffer = 0;
  request.next_buffer_start = 0;

  const bool first = queued_.empty();
  queued_.push_back(request);
  bytes_queued_ += request.size - request.written;
  request.result = {};
  if (descriptor() == no_descriptor) request.result = fail(Errc::ebadf, "write");
  if (ending_ != Ending::no) request.result = fail(Errc::epipe, "write");

  if (first || blocking_) flush();
  if (!finished_.empty()) defer();
  update();
}

void Stream::withdraw(WriteRequest& request) {
  // One that has finished is off the count already.
  for (const WriteRequest& queued : queued_) {
    if (&queued == &request) bytes_queued_ -= request.size - request.written;
  }
  request.unlink();
  if (ending_ == Ending::asked) defer();
  update();
}

Result<void> Stream::shutdown(Done done) {
  if (descriptor() == no_descriptor || ending_ != Ending::no) {
    return fail(Errc::enotconn, "shutdown");
  }
  ending_ = Ending::asked;
  ended_ = done;
  if (!connecting_ && queued_.empty()) defer();
  update();
  return {};
}

// One system call, or as many as it takes if the stream is blocking. 0 if the kernel is full.
Result<std::size_t> Stream::send(std::span<const Bytes> buffers, std::size_t skip,
                                 Descriptor descriptor) {
  if (descriptor != no_descriptor && kind() != DescriptorKind::local) {
    return fail(Errc::einval, "write");
  }
  Network& network = this->network();
  std::size_t sent = 0;
  for (advance(buffers, skip); !buffers.empty(); advance(buffers, skip)) {
    const auto size = network.write(channel(), buffers, skip, descriptor);
    if (size) {
      descriptor = no_descriptor;
      bytes_written_ += *size;
      sent += *size;
      skip += *size;
    } else if (size.error() != Errc::eagain) {
      return size;
    } else if (blocking_) {
      network.wait_until_writable(this->descriptor());
    }
    if (!blocking_) break;
  }
  return sent;
}

void Stream::flush() {
  if (connecting_) return;
  for (int writes = 0; !queued_.empty() && (blocking_ || writes < max_writes_per_turn); ++writes) {
    WriteRequest& request = queued_.front();
    // One that was refused has waited its turn, so that writes complete in order.
    if (!request.result) {
      finish_write(request, request.result);
      continue;
    }

    std::span<const Bytes> rest = request.buffers.subspan(request.next_buffer);
    std::size_t skip = request.written - request.next_buffer_start;
    advance(rest, skip);
    request.next_buffer = request.buffers.size() - rest.size();
    request.next_buffer_start = request.written - skip;

    const auto sent = send(rest, skip, request.written == 0 ? request.descriptor : no_descriptor);
    if (!sent) {
      finish_write(request, std::unexpected(sent.error()));
      continue;
    }
    request.written += *sent;
    bytes_queued_ -= *sent;
    if (request.written < request.size) return;
    finish_write(request, {});
  }
}

void Stream::finish_write(WriteRequest& request, Result<void> result) {
  bytes_queued_ -= request.size - request.written;
  request.result = result;
  request.unlink();
  finished_.push_back(request);
}

void Stream::cancel_writes() {
  while (!queued_.empty()) finish_write(queued_.front(), fail(Errc::ecanceled, "write"));
}

// Calls back the writes finished so far, and then the shutdown if its turn has come.
bool Stream::report_writes() {
  LoopCore& loop = core();
  const bool closing = closed();
  List<WriteRequest> batch;
  batch.take_all(finished_);
  update();
  while (WriteRequest* request = batch.pop_front()) {
    const Done done = request->done;
    done(request->result);
    if (!survived(loop)) return false;
    if (closed() && !closing) {  // The close phase reports the rest.
      batch.take_all(finished_);
      finished_.take_all(batch);
      return false;
    }
  }

  const bool due = ending_ == Ending::canceled || (ending_ == Ending::asked && !connecting_);
  if (!due || !queued_.empty() || !finished_.empty()) return true;
  const bool canceled = ending_ == Ending::canceled || closing;
  ending_ = Ending::done;
  update();
  const Done done = ended_;
  done(canceled ? fail(Errc::ecanceled, "shutdown") : network().shutdown(descriptor()));
  return survived(loop) && !closed();
}

}  // namespace gyre
