// The standard library as the executable carries it: sources, their code caches and the snapshot.
#pragma once

#include <v8-snapshot.h>

#include <deque>
#include <vector>

#include "engine/archive.hpp"
#include "engine/values.hpp"

namespace gyre::js {

class Library {
 public:
  static constexpr std::string_view snapshot_entry = "#snapshot";
  static constexpr std::string_view cache_prefix = "#cache:";

  // The archive must outlive every isolate, whose strings point into it.
  explicit Library(std::string_view archive);
  Library(const Library&) = delete;

  // Such as "gyre:node/fs", in order.
  [[nodiscard]] std::vector<std::string_view> names() const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  // A module as a function of `require`. With no cache for it, the functions within are compiled
  // too, but for a bundled package's: most of those never run.
  v8::MaybeLocal<v8::Function> compile(v8::Local<v8::Context> context, std::string_view name) const;

  // What an isolate needs to start from the snapshot, or to make it.
  [[nodiscard]] v8::Isolate::CreateParams isolate_parameters() const;
  void use_snapshot(std::string_view snapshot);

 private:
  // Registered with the snapshot, which then holds a reference instead of a copy of the text.
  struct Source final : v8::String::ExternalOneByteStringResource {
    explicit Source(ArchiveEntry entry) : name(entry.name), text(entry.content) {}
    [[nodiscard]] const char* data() const override { return text.data(); }
    [[nodiscard]] std::size_t length() const override { return text.size(); }
    [[nodiscard]] bool IsCacheable() const override { return true; }
    void Dispose() override {}

    std::string_view name;
    std::string_view text;
    std::string_view cache;
  };

  [[nodiscard]] Source* find(std::string_view name) const;

  mutable std::deque<Source> sources_;  // V8 wants them mutable, and changes none.
  std::vector<std::intptr_t> external_references_;
  v8::StartupData snapshot_{nullptr, 0};
  std::shared_ptr<v8::ArrayBuffer::Allocator> allocator_;
};

}  // namespace gyre::js
