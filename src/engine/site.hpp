// Where an exception was thrown, for the line of source that is printed above an uncaught one.
#pragma once

#include <v8-message.h>

#include "engine/convert.hpp"

namespace gyre::js {

struct Site {
  std::string file;
  int line = 0;           // From 1.
  std::u16string source;  // That line.
  int start = 0;          // Columns, from 0.
  int end = 0;

  static constexpr auto fields() {
    return std::tuple{Field{"file", &Site::file}, Field{"line", &Site::line},
                      Field{"source", &Site::source}, Field{"start", &Site::start},
                      Field{"end", &Site::end}};
  }
};

std::optional<Site> site_of(Runtime& runtime, v8::Local<v8::Message> message);

}  // namespace gyre::js
