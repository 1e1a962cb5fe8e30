#include "cli/line_editor.h"

#include <fmt/core.h>
#include <histedit.h>

#include <cstdio>
#include <stdexcept>

#include "base/os/program.h"
#include "base/shared_library.h"
#include "base/unicode.h"

namespace loam::cli {

/// Loaded on first use, as linking it would slow the start of every command.
class LineEditor::Libedit {
 public:
  explicit Libedit(Terminal& terminal) : terminal_(terminal) {
    HistEventW event;
    history_ = symbol<decltype(history_winit)>("history_winit")();
    remember_(history_, &event, H_SETSIZE, history_size);
    remember_(history_, &event, H_SETUNIQUE, 1);
    editor_ = symbol<decltype(el_init)>("el_init")("loam", stdin, stdout, stderr);
    const auto set = symbol<decltype(el_wset)>("el_wset");
    set(editor_, EL_EDITOR, L"emacs");
    set(editor_, EL_HIST, remember_, history_);
    set(editor_, EL_PROMPT, +[](EditLine*) { return active->prompt_.data(); });
    // Reading through the terminal lets an interrupt end the wait.
    set(editor_, EL_GETCFN, +[](EditLine*, wchar_t* out) { return active->read_character(*out); });
  }
  Libedit(const Libedit&) = delete;
  Libedit& operator=(const Libedit&) = delete;
  ~Libedit() {
    symbol<decltype(el_end)>("el_end")(editor_);
    symbol<decltype(history_wend)>("history_wend")(history_);
  }

  std::optional<std::string> read(const std::string& prompt) {
    prompt_.assign(prompt.begin(), prompt.end());
    active = this;
    int size = 0;
    const wchar_t* typed = symbol<decltype(el_wgets)>("el_wgets")(editor_, &size);
    if (typed == nullptr || size <= 0) return std::nullopt;
    std::wstring wide(typed);
    if (wide.ends_with(L'\n')) wide.pop_back();
    HistEventW event;
    if (!wide.empty()) remember_(history_, &event, H_ENTER, wide.c_str());
    std::string line;
    for (const wchar_t character : wide) append_code_point(line, static_cast<char32_t>(character));
    return line;
  }

 private:
  static constexpr int history_size = 1000;
  static inline thread_local Libedit* active = nullptr;  // For the callbacks.

  template <typename Function>
  Function* symbol(const char* name) const {
    return library_.function<Function*>(name);
  }

  /// Gives how many characters were read.
  int read_character(wchar_t& character) {
    constexpr std::size_t longest = 4;
    std::string bytes;
    do {
      const std::optional<char> byte = terminal_.read_byte();
      if (!byte) return 0;
      bytes += *byte;
    } while (!is_valid_utf8(bytes) && bytes.size() < longest);
    std::size_t offset = 0;
    character = static_cast<wchar_t>(next_code_point(bytes, offset));
    return 1;
  }

  SharedLibrary library_{{"libedit.so.2", "editing and history", "libedit2"}};
  Terminal& terminal_;
  decltype(&history_w) remember_ = symbol<decltype(history_w)>("history_w");
  os::Utf8Locale utf8_;
  HistoryW* history_ = nullptr;
  EditLine* editor_ = nullptr;
  std::wstring prompt_;
};

LineEditor::LineEditor(Terminal& terminal) : terminal_(terminal) {
  if (!terminal.input_is_terminal() || !terminal.output_is_terminal()) return;
  try {
    libedit_ = std::make_unique<Libedit>(terminal);
  } catch (const std::runtime_error& missing) {
    terminal.err(fmt::format("{}\n", missing.what()));  // Plain lines can still be read.
  }
}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(const std::string& prompt) {
  if (!terminal_.input_is_terminal()) return terminal_.read_line();
  if (!libedit_) terminal_.err(prompt);
  std::optional<std::string> line = libedit_ ? libedit_->read(prompt) : terminal_.read_line();
  if (!line) terminal_.err("\n");
  return line;
}

}  // namespace loam::cli
