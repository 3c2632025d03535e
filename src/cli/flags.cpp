#include "cli/flags.hpp"

#include <algorithm>

namespace gyre::cli {
namespace {

constexpr bool command_line_only = true;

constexpr Command commands[] = {
    {"doctor", "say what held the loop or the pool, and where"},
    {"explain", "print the run as a timeline of the loop"},
    {"explore", "search the orders that a real machine allows for one that fails"},
    {"compare", "run it under both hosts, and explain where they differ"},
};

constexpr Flag flags[] = {
    {"--eval", "CODE", "run CODE instead of a file", "-e", command_line_only},
    {"--print", "", "like --eval, and print the result", "-p", command_line_only},
    {"--check", "", "check the file's syntax and do not run it", "-c", command_line_only},
    {"--interactive", "", "start the REPL even without a terminal", "-i", command_line_only},
    {"--version", "", "print the version of Node that gyre matches", "-v", command_line_only},
    {"--help", "", "print this text", "-h", command_line_only},

    {"--backend", "auto|epoll|io_uring", "how the loop talks to the kernel"},
    {"--list-backends", "", "print the back ends that work here", "", command_line_only},
    {"--pool", "lanes|shared", "a lane for each kind of job, or Node's one queue"},

    {"--stall-ms", "N", "warn of every stall longer than this; 0 for none"},
    {"--trace", "OUT", "write a trace that Perfetto opens"},
    {"--metrics", "[HOST:]PORT", "serve Prometheus metrics, on loopback by default"},
    {"--json", "OUT", "write the report as JSON too", "", command_line_only, "doctor"},
    {"--html", "OUT", "write it as a self-contained page too", "", command_line_only, "doctor"},

    {"--host", "node|browser", "whose event loop and globals the program gets"},
    {"--fps", "N", "the browser host's frames a second (60)"},
    {"--input", "FILE", "play input events in the browser host, from JSON lines"},
    {"--virtual-time", "", "skip the time in which the program only waits for timers"},
    {"--replay", "TOKEN", "repeat a run that `gyre explore` found", "", command_line_only},
    {"--runs", "N", "how many schedules to try (200)", "", command_line_only, "explore"},
    {"--outputs", "", "list each distinct output, with a token", "", command_line_only, "explore"},
    {"--seed", "N", "try another series of schedules (1)", "", command_line_only, "explore"},
    {"--max-delay", "MS", "the most delay to add to a run", "", command_line_only, "explore"},
    {"--max-steps", "N", "a run with more callbacks has hung", "", command_line_only, "explore"},
    {"--timeout", "SECONDS", "a run that takes longer has hung", "", command_line_only, "explore"},

    {"--time-limit", "MS", "how long each host may run (10000)", "", command_line_only, "compare"},
    {"--timeline", "FILE", "", "", command_line_only, "compare"},  // For the runs that it starts.

    {"--require", "MODULE", "load a CommonJS module first", "-r"},
    {"--import", "MODULE", "load an ES module first"},
    {"--experimental-loader", "MODULE", "register a module's import hooks first", "--loader"},
    {"--conditions", "NAME", "add a condition for package exports", "-C"},
    {"--input-type", "TYPE", "read --eval or stdin as commonjs or module"},
    {"--preserve-symlinks", "", "do not resolve links in modules' paths"},
    {"--preserve-symlinks-main", "", "do not resolve links in the entry file's path"},
    {"--no-addons", "", "refuse to load native add-ons"},
    {"--enable-source-maps", "", "show original positions in stack traces"},
    {"--env-file", "FILE", "read environment variables from a file", "", command_line_only},
    {"--env-file-if-exists", "FILE", "the same, if the file exists", "", command_line_only},
    {"--title", "TEXT", "set process.title"},

    {"--unhandled-rejections", "throw|strict|warn|warn-with-error-code|none",
     "what an unhandled rejection does"},
    {"--no-warnings", "", "print no warnings"},
    {"--disable-warning", "CODE", "print no warnings of this code or type"},
    {"--trace-warnings", "", "print stacks with warnings"},
    {"--redirect-warnings", "FILE", "append warnings to a file"},
    {"--no-deprecation", "", "print no deprecation warnings"},
    {"--pending-deprecation", "", "warn of deprecations to come too"},
    {"--trace-deprecation", "", "print stacks with deprecation warnings"},
    {"--throw-deprecation", "", "throw deprecation warnings"},
    {"--trace-uncaught", "", "print where an uncaught exception was thrown"},
    {"--trace-exit", "", "print a stack when process.exit() is called"},
    {"--abort-on-uncaught-exception", "", "abort instead of exiting, for a core file"},
    {"--report-uncaught-exception", "", "write a process.report on an uncaught exception"},
    {"--report-on-signal", "", "write one on SIGUSR2, or on --report-signal"},
    {"--report-signal", "NAME"},
    {"--report-dir", "FOLDER"},
    {"--report-filename", "FILE"},
    {"--report-compact"},
    {"--report-exclude-env"},
    {"--report-exclude-network"},

    {"--dns-result-order", "verbatim|ipv4first|ipv6first", "the order of dns.lookup()'s addresses"},
    {"--no-network-family-autoselection", "", "connect only to a host's first address"},
    {"--network-family-autoselection-attempt-timeout", "MS", "how long each address is tried"},

    {"--max-http-header-size", "BYTES", "the limit on the head of an HTTP message (16384)"},
    {"--insecure-http-parser", "", "accept HTTP messages that are malformed or ambiguous"},
    {"--use-env-proxy", "", "send requests through HTTP_PROXY and HTTPS_PROXY, but for NO_PROXY"},

    {"--tls-cipher-list", "LIST", "set tls.DEFAULT_CIPHERS"},
    {"--tls-keylog", "FILE", "append every connection's secrets to a file, for Wireshark"},
    {"--tls-min-v1.0", "", "set tls.DEFAULT_MIN_VERSION; also v1.1, v1.2 and v1.3"},
    {"--tls-min-v1.1"},
    {"--tls-min-v1.2"},
    {"--tls-min-v1.3"},
    {"--tls-max-v1.2", "", "set tls.DEFAULT_MAX_VERSION; also v1.3"},
    {"--tls-max-v1.3"},
    {"--trace-tls", "", "print every TLS message"},
    {"--use-system-ca"},
    {"--use-openssl-ca"},
    {"--use-bundled-ca"},

    {"--test", "", "run the test files that the arguments match", "", command_line_only},
    {"--test-name-pattern", "REGEXP", "run only the tests whose names match"},
    {"--test-skip-pattern", "REGEXP", "skip the tests whose names match"},
    {"--test-only", "", "run only the tests marked `only`"},
    {"--test-reporter", "NAME", "spec, tap, dot, junit or a module"},
    {"--test-reporter-destination", "FILE", "where a reporter writes"},
    {"--test-concurrency", "N", "how many test files run at once"},
    {"--test-timeout", "MS", "fail a test that takes longer"},
    {"--test-force-exit", "", "end a file's process once its tests have ended"},
    {"--test-global-setup", "FILE", "a module with globalSetup and globalTeardown"},
    {"--test-isolation", "MODE", "process, or none to run every file in this one"},
    {"--test-shard", "I/N", "run one of N shares of the files"},
    {"--test-update-snapshots", "", "write snapshots instead of comparing with them"},

    {"--experimental-eventsource"},
    {"--experimental-vm-modules"},
    {"--experimental-strip-types"},
    {"--experimental-require-module"},
    {"--experimental-detect-module"},
    {"--experimental-json-modules"},
    {"--experimental-modules"},
    {"--experimental-abortcontroller"},
    {"--experimental-fetch"},
    {"--experimental-global-customevent"},
    {"--experimental-global-navigator"},
    {"--experimental-global-webcrypto"},
    {"--experimental-import-meta-resolve"},
    {"--experimental-repl-await"},
    {"--experimental-report"},
    {"--experimental-specifier-resolution", "MODE"},
    {"--experimental-top-level-await"},
    {"--experimental-wasm-modules"},
    {"--experimental-websocket"},
    {"--experimental-worker"},
    {"--no-experimental-sqlite"},
    {"--no-experimental-webstorage"},
    {"--async-context-frame"},
    {"--force-node-api-uncaught-exceptions-policy"},
    {"--napi-modules"},
    {"--network-family-autoselection"},
    {"--require-module"},
    {"--strip-types"},
};

// The beginnings of Node's flags for what gyre lacks.
constexpr std::string_view missing[] = {
    "--allow-",      "--cpu-prof",      "--experimental-", "--frozen-intrinsics",
    "--heap-prof",   "--heapsnapshot-", "--inspect",       "--openssl-",
    "--permission",  "--run",           "--secure-heap",   "--test-",
    "--trace-event", "--watch"};

}  // namespace

std::span<const Flag> known_flags() { return flags; }

const Flag* find_flag(std::string_view name) {
  const Flag* found = std::ranges::find_if(
      flags, [&](const Flag& flag) { return flag.name == name || flag.alias == name; });
  return found != std::end(flags) ? found : nullptr;
}

std::string unknown_flag_text(const std::string& word) {
  const auto begins = [&word](std::string_view start) { return word.starts_with(start); };
  const char* why = std::ranges::any_of(missing, begins)
                        ? " (gyre does not implement it; see docs/compatibility.md)"
                        : "";
  return "bad option: " + word + why;
}

const Command* find_command(std::string_view name) {
  const Command* found = std::ranges::find(commands, name, &Command::name);
  return found != std::end(commands) ? found : nullptr;
}

std::string help_text() {
  static constexpr std::size_t column = 36;
  std::string text = "gyre " GYRE_VERSION R"(: runs Node.js programs

Usage: gyre [flags] FILE [arguments]
       gyre [flags]                 a script on stdin, or the REPL on a terminal
)";
  const auto add_row = [&text](std::string usage, std::string_view help) {
    if (usage.size() >= column) usage.append("\n").append(column, ' ');
    usage.resize(std::max(usage.size(), column), ' ');
    text.append(usage).append(help).append("\n");
  };
  for (const Command& command : commands) {
    add_row("       gyre " + std::string(command.name) + " [flags] FILE", command.help);
  }
  text += '\n';
  for (const Flag& flag : flags) {
    if (flag.help.empty()) continue;
    std::string usage = "  ";
    if (!flag.alias.empty()) usage.append(flag.alias).append(", ");
    usage.append(flag.name).append(" ").append(flag.value);
    const std::string owner = flag.command.empty() ? "" : std::string(flag.command) + ": ";
    add_row(std::move(usage), owner + std::string(flag.help));
  }
  return text + R"(
A flag takes `--name value` or `--name=value`, also from GYRE_OPTIONS and NODE_OPTIONS.
V8's flags, such as --max-old-space-size=MB and --expose-gc, work too.
UV_THREADPOOL_SIZE (1 to 1024) fixes the number of threads in each lane.
)";
}

}  // namespace gyre::cli
