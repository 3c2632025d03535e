// The URL standard's hosts: domains, IPv4 and IPv6 addresses, and opaque names.
#pragma once

#include <string>
#include <string_view>

namespace gyre::url {

// Leaves the serialised host in `out`. False if the text is not a host.
bool parse_host(std::string_view text, bool special, std::string& out);

// UTS 46, with the standard's options. Both are empty for a domain that they refuse.
std::string domain_to_ascii(std::string_view domain);
std::string domain_to_unicode(std::string_view domain);

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace gyre::url
