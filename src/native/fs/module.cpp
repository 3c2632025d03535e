// gyre:native/fs
#include "engine/module.hpp"

#include <fcntl.h>

#include <bit>

#include "gyre/loop.hpp"
#include "native/fs/cached.hpp"
#include "native/fs/changes.hpp"
#include "native/fs/convert.hpp"

namespace gyre {
namespace {

using files::Links;
using files::Outcome;
using files::Path;
using files::Position;

constexpr auto lane = StandardLane::fs;
constexpr std::size_t largest_file = (std::size_t{1} << 31U) - 1;

// Copying this much takes about as long as waking a thread.
constexpr std::size_t largest_inline_read = std::size_t{128} << 10U;

// Rations the calls that are answered from the kernel's caches on the loop's own thread, so that a
// program which asks for many files at once has the pool read the rest, on other cores.
class Shortcuts final : public js::State {
 public:
  explicit Shortcuts(js::Runtime& runtime) : runtime_(runtime) {}

  bool spend() {
    if (runtime_.pool().mode() != PoolMode::lanes) return false;
    const std::uint64_t now = runtime_.loop().iteration();
    if (std::exchange(iteration_, now) != now) spent_ = 0;
    return ++spent_ <= calls_per_iteration_;
  }

  // For a call that must not overtake those in the lane.
  bool spend_in_turn() {
    if (!spend()) return false;
    const LaneStatistics jobs = runtime_.pool().lane(lane).statistics();
    return jobs.queued + jobs.running == 0;
  }

  files::CachedReader reader;

 private:
  // With no other core, the ration only keeps the loop turning.
  const std::size_t calls_per_iteration_ = usable_cores() > 1 ? 8 : 256;
  js::Runtime& runtime_;
  std::uint64_t iteration_ = 0;
  std::size_t spent_ = 0;
};

template <class T>
void answer(js::Runtime& runtime, js::Request<T> request, T known) {
  auto work = [known = std::move(known)]() mutable { return std::move(known); };
  js::submit(runtime, lane, request, std::move(work), true);
}

void open_later(js::Runtime& runtime, Shortcuts& shortcuts, Path path, int flags,
                std::uint32_t mode, js::Request<Outcome<Descriptor>> request) {
  if (flags == O_RDONLY && shortcuts.spend_in_turn()) {
    if (auto file = files::cached_open(path)) {
      return answer(runtime, request, Outcome<Descriptor>(*file));
    }
  }
  js::submit(runtime, lane, request,
             [=, path = std::move(path)] { return files::open(path, flags, mode); });
}

void close_later(js::Runtime& runtime, Shortcuts& shortcuts, Descriptor file,
                 js::Request<Outcome<void>> request) {
  const bool small = shortcuts.spend_in_turn() && files::closes_at_once(file);
  js::submit(runtime, lane, request, [=] { return files::close(file); }, small);
}

// JavaScript builds its objects from these cells: numbers, or with `exact` the bits of BigInts.
class Cells {
 public:
  Cells(std::span<double> cells, bool exact) : rest_(cells), exact_(exact) {}

  template <class... Integers>
  void put(Integers... values) {
    if (rest_.size() < sizeof...(values)) return;
    std::ranges::copy(
        std::array{(exact_ ? std::bit_cast<double>(values) : static_cast<double>(values))...},
        rest_.begin());
    rest_ = rest_.subspan(sizeof...(values));
  }

  void put_status(const files::Status& found) {
    put(found.device, found.mode, found.links, found.user, found.group, found.represented_device,
        found.block_size, found.inode, found.size, found.blocks);
    for (auto time : {found.accessed, found.modified, found.changed, found.created}) {
      put(time.seconds, time.nanoseconds);
    }
  }

 private:
  std::span<double> rest_;
  bool exact_;
};

// False for a file that is missing but `optional`, which saves making an error to ignore.
Outcome<bool> stat(const Path& path, Links links, bool optional, std::span<double> into,
                   bool exact) {
  auto found = files::status(path, links);
  if (found) {
    Cells(into, exact).put_status(*found);
    return true;
  }
  const Error error = found.error().error;
  const bool missing = error == Errc::enoent || (error == Errc::enotdir && links == Links::follow);
  if (optional && missing) return false;
  return std::unexpected(std::move(found.error()));
}

void stat_later(js::Runtime& runtime, Shortcuts& shortcuts, Path path, Links links, bool optional,
                js::Held<double> into, bool exact, js::Request<Outcome<bool>> request) {
  if (auto found = shortcuts.spend() ? files::cached_status(path, links) : std::nullopt) {
    Cells(into.span(), exact).put_status(*found);
    return answer(runtime, request, Outcome<bool>(true));
  }
  js::submit(runtime, lane, request, [=, path = std::move(path), into = std::move(into)] {
    return stat(path, links, optional, into.span(), exact);
  });
}

Outcome<void> fstat(Descriptor file, std::span<double> into, bool exact) {
  return files::status_of(file).transform(
      [&](const files::Status& found) { Cells(into, exact).put_status(found); });
}

Outcome<void> statfs(const Path& path, std::span<double> into, bool exact) {
  return files::volume_status(path).transform([&](const files::VolumeStatus& found) {
    Cells(into, exact)
        .put(found.type, found.block_size, found.fragment_size, found.blocks, found.free_blocks,
             found.available_blocks, found.files, found.free_files);
  });
}

Outcome<WholeFile> whole_file(Outcome<files::Contents> read, bool as_text) {
  return std::move(read).transform(
      [&](files::Contents&& contents) { return WholeFile{std::move(contents), as_text}; });
}

Outcome<WholeFile> read_file(const files::Source& source, int flags, bool as_text) {
  return whole_file(files::read_file(source, flags, largest_file), as_text);
}

void read_file_later(js::Runtime& runtime, Shortcuts& shortcuts, files::Source source, int flags,
                     bool as_text, js::Request<Outcome<WholeFile>> request) {
  const Path* path = std::get_if<Path>(&source);
  if (path != nullptr && flags == O_RDONLY && shortcuts.spend()) {
    auto reached = shortcuts.reader.read(*path, largest_inline_read);
    if (auto* contents = std::get_if<files::Contents>(&reached)) {
      return answer(runtime, request, whole_file(std::move(*contents), as_text));
    }
    if (auto& opened = std::get<files::File>(reached)) {
      return js::submit(runtime, lane, request, [=, opened = std::move(opened)]() mutable {
        const files::File file = std::move(opened);  // To be closed on this thread.
        return whole_file(files::finish_reading(file, largest_file), as_text);
      });
    }
  }
  js::submit(runtime, lane, request,
             [=, source = std::move(source)] { return read_file(source, flags, as_text); });
}

Outcome<void> write_file(const files::Source& target, int flags, std::uint32_t mode,
                         const Payload& data) {
  return files::write_file(target, flags, mode, data.bytes());
}

// A view may have shrunk since JavaScript checked the range.
iovec part(Bytes memory, std::size_t offset = 0, std::size_t length = SIZE_MAX) {
  memory = memory.subspan(std::min(offset, memory.size()));
  return {const_cast<std::byte*>(memory.data()), std::min(length, memory.size())};
}

template <class Byte>
std::vector<iovec> parts(const std::vector<js::Held<Byte>>& views) {
  std::vector<iovec> all;
  all.reserve(views.size());
  for (const auto& view : views) all.push_back(part(view.span()));
  return all;
}

Outcome<std::size_t> read(Descriptor file, std::span<std::byte> into, std::size_t offset,
                          std::size_t length, Position position) {
  const iovec range = part(into, offset, length);
  return files::read(file, {&range, 1}, position);
}

void read_later(js::Runtime& runtime, Shortcuts& shortcuts, Descriptor file,
                js::Held<std::byte> into, std::size_t offset, std::size_t length, Position position,
                js::Request<Outcome<std::size_t>> request) {
  const iovec range = part(into.span(), offset, length);
  std::size_t done = 0;
  if (range.iov_len <= largest_inline_read && shortcuts.spend()) {
    if (auto cached = files::cached_read(file, range, position)) {
      if (cached->complete) return answer(runtime, request, Outcome<std::size_t>(cached->count));
      done = cached->count;
      if (position.offset >= 0) position.offset += static_cast<std::int64_t>(done);
    }
  }
  js::submit(runtime, lane, request, [=, into = std::move(into)]() -> Outcome<std::size_t> {
    auto rest = read(file, into.span(), offset + done, length - done, position);
    if (!rest && done == 0) return rest;
    return done + rest.value_or(0);
  });
}

Outcome<std::size_t> write(Descriptor file, Bytes from, std::size_t offset, std::size_t length,
                           Position position) {
  iovec range = part(from, offset, length);
  return files::write(file, {&range, 1}, position);
}

Outcome<std::size_t> write_text(Descriptor file, const std::string& text, Position position) {
  return write(file, std::as_bytes(std::span(text)), 0, text.size(), position);
}

Outcome<std::size_t> readv(Descriptor file, const std::vector<js::Held<std::byte>>& into,
                           Position position) {
  return files::read(file, parts(into), position);
}

Outcome<std::size_t> writev(Descriptor file, const std::vector<js::Held<const std::byte>>& from,
                            Position position) {
  auto ranges = parts(from);
  return files::write(file, ranges, position);
}

using OnChange = js::Function<files::WatchId, unsigned, Path>;

// A runtime makes one, at its first fs.watch, and keeps it.
class Changes final : public js::Native {
 public:
  static constexpr js::NativeType type{"FileChanges"};

  Changes(js::Runtime& runtime, OnChange on_change)
      : Native(runtime, type),
        on_change_(std::move(on_change)),
        feed_(runtime.loop(), bind<&Changes::deliver>(this)) {
    pin();
  }

  Outcome<files::WatchId> add(const Path& path) { return feed_.add(path); }
  void remove(files::WatchId watch) { feed_.remove(watch); }
  void hold_loop(bool hold) { feed_.hold_loop(hold); }

  [[nodiscard]] const char* holds_loop_as() const override {
    return feed_.holds_loop() ? "FSEventWrap" : nullptr;
  }
  void shut_down() override { feed_.hold_loop(false); }

 private:
  void deliver(const files::Change& change) {
    on_change_.dispatch(*this, change.watch, change.bits, change.name);
  }

  OnChange on_change_;
  files::ChangeFeed feed_;
};

std::unique_ptr<Changes> make_changes(js::Runtime& runtime, js::Value owner, OnChange on_change) {
  auto changes = std::make_unique<Changes>(runtime, std::move(on_change));
  changes->set_owner(owner);
  return changes;
}

// The flags of open() whose values depend on the processor.
std::vector<int> open_flags() { return {O_DIRECTORY, O_NOFOLLOW, O_DIRECT}; }

}  // namespace

void define_fs(js::Module& module) {
  module.function<&files::open>("openSync");
  module.function<&open_later>("open");
  module.function<&files::close>("closeSync");
  module.function<&close_later>("close");
  module.function<&read>("readSync");
  module.function<&read_later>("read");
  module.blocking<&readv, lane>("readv");
  module.blocking<&write, lane>("write");
  module.blocking<&write_text, lane>("writeText");
  module.blocking<&writev, lane>("writev");
  module.blocking<&files::truncate, lane>("truncate");
  module.blocking<&files::truncate_open, lane>("ftruncate");
  module.blocking<&files::flush, lane>("fsync");
  module.blocking<&files::flush_data, lane>("fdatasync");

  module.function<&read_file>("readFileSync");
  module.function<&read_file_later>("readFile");
  module.blocking<&write_file, lane>("writeFile");
  module.blocking<&files::copy_file, lane>("copyFile");

  module.function<&stat>("statSync");
  module.function<&stat_later>("stat");
  module.blocking<&fstat, lane>("fstat");
  module.blocking<&statfs, lane>("statfs");
  module.blocking<&files::access, lane>("access");
  module.blocking<&files::exists, lane>("exists");
  module.blocking<&files::set_mode, lane>("chmod");
  module.blocking<&files::set_mode_of, lane>("fchmod");
  module.blocking<&files::set_owner, lane>("chown");
  module.blocking<&files::set_owner_of, lane>("fchown");
  module.blocking<&files::set_times, lane>("utimes");
  module.blocking<&files::set_times_of, lane>("futimes");

  module.blocking<&files::rename, lane>("rename");
  module.blocking<&files::link, lane>("link");
  module.blocking<&files::symlink, lane>("symlink");
  module.blocking<&files::unlink, lane>("unlink");
  module.blocking<&files::read_link, lane>("readlink");
  module.blocking<&files::real_path, lane>("realpath");

  module.blocking<&files::list_directory, lane>("listDirectory");
  module.blocking<&files::open_directory, lane>("openDirectory");
  module.blocking<&files::next_entries, lane>("nextEntries");
  module.blocking<&files::make_directory, lane>("mkdir");
  module.blocking<&files::make_directories, lane>("makeDirectories");
  module.blocking<&files::make_temporary_directory, lane>("mkdtemp");
  module.blocking<&files::remove_directory, lane>("rmdir");
  module.blocking<&files::remove_tree, lane>("removeTree");

  module.function<&make_changes>("makeChanges");
  module.function<&Changes::add>("addWatch");
  module.function<&Changes::remove>("removeWatch");
  module.function<&Changes::hold_loop>("holdLoop");
  module.function<&open_flags>("openFlags");
}

}  // namespace gyre
