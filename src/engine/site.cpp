#include "engine/site.hpp"

namespace gyre::js {

std::optional<Site> site_of(Runtime& runtime, v8::Local<v8::Message> message) {
  v8::Local<v8::String> source;
  if (message.IsEmpty() || !message->GetSourceLine(runtime.context()).ToLocal(&source)) return {};
  Site site{.file = "<anonymous_script>",
            .line = message->GetLineNumber(runtime.context()).FromMaybe(0),
            .start = message->GetStartColumn(),
            .end = message->GetEndColumn()};
  if (site.line <= 0 || site.start < 0) return {};
  from_js(runtime, message->GetScriptResourceName(), site.file);
  from_js(runtime, source, site.source);
  // V8 counts a script's column offset into the columns of its first line.
  const v8::ScriptOrigin origin = message->GetScriptOrigin();
  if (site.line - origin.LineOffset() == 1 && site.start >= origin.ColumnOffset()) {
    site.start -= origin.ColumnOffset();
    site.end -= origin.ColumnOffset();
  }
  return site;
}

}  // namespace gyre::js
