// A libFuzzer entry point for the URL parser. The input is lines: a URL, a base, and values for
// setters, each led by a byte that picks the setter.
#include "native/url/url.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "native/url/serialized.hpp"

namespace {

using gyre::url::Part;
using gyre::url::Url;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

void require(bool holds, const char* promise, const std::string& href) {
  if (holds) return;
  std::fprintf(stderr, "%s: %s\n", promise, href.c_str());
  std::abort();
}

// The library slices by the offsets, reads the text as Latin-1, and parses it again for a setter.
void check(const Url& url, bool freshly_parsed) {
  std::string href;
  const auto at = url.serialize(href);
  const std::size_t offsets[] = {at.scheme_end, at.username_end, at.host_start,     at.host_end,
                                 at.path_start, at.query_start,  at.fragment_start, href.size()};
  require(std::ranges::is_sorted(offsets), "the offsets are in order", href);
  require(std::ranges::all_of(href, [](char c) { return c >= ' ' && c <= '~'; }),
          "a URL is printable ASCII", href);
  Url again;
  require(again.parse(href), "a URL parses", href);
  std::string second;
  again.serialize(second);
  // By the standard, a change of scheme to "file" can leave what its parser would rewrite.
  const bool may_differ = !freshly_parsed && href.starts_with("file:");
  require(second == href || may_differ, "a URL parses to itself", href);
}

void check_shortcut(std::string_view input) {
  const auto known = gyre::url::offsets_if_serialized(input);
  if (!known) return;
  Url url;
  std::string href;
  const bool agrees = url.parse(input) && url.serialize(href) == *known && href == input;
  require(agrees, "the shortcut agrees with the parser", std::string(input));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string_view input = take_line(text);
  check_shortcut(input);
  for (const char* start : {"http://a", "https://1.0.3."})
    check_shortcut(start + std::string(input));
  Url base;
  const bool has_base = base.parse(take_line(text));
  Url url;
  if (!url.parse(input, has_base ? &base : nullptr)) return 0;
  check(url, true);
  constexpr int part_count = static_cast<int>(Part::hash) + 1;
  for (std::string_view line; !(line = take_line(text)).empty();) {
    url.set(static_cast<Part>(static_cast<std::uint8_t>(line[0]) % part_count), line.substr(1));
    check(url, false);
  }
  return 0;
}
