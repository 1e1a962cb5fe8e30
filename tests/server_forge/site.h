#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/support.h"

namespace loam::test {

using Files = std::map<std::string, std::string>;

struct Account {
  std::int64_t id;
  const char* login;
  bool may_write;
};
inline constexpr Account bot{1, "loam-bot", true};  // The token's.
inline constexpr Account maintainer{2, "maintainer", true};
inline constexpr Account stranger{3, "stranger", false};

/// One repository on a forge, in no forge's terms: a real git repository and what is kept beside
/// it.
struct Site {
  enum class Merge : std::uint8_t { commit, squash, rebase };

  struct Pull {
    std::int64_t number = 0;
    std::string state = "open";  // Or "closed", or "merged".
    std::string branch;
    std::string base = "main";
    std::string head;
    std::string fork_point;
    bool from_fork = false;
    Merge method = Merge::commit;
    std::string landed_as;
    std::vector<std::string> landed_commits;
    std::int64_t version = 0;
  };
  struct Note {
    std::int64_t id = 0;
    std::int64_t pull = 0;
    Account author = bot;
    std::string body;
  };
  struct Status {
    std::string commit;
    std::string name;
    std::string state;  // In GitHub's words.
    std::string description;
    std::string url;
  };
  struct Event {
    enum class Kind : std::uint8_t { pull, push, note };
    Kind kind = Kind::pull;
    std::string action;  // In GitHub's words.
    Pull pull;
    Note note;
    std::string branch;
    std::string commit;
  };
  struct Change {
    std::string path;
    std::string old_path;  // Empty unless it was renamed.
  };

  Site();

  /// To clone it by.
  [[nodiscard]] std::string address() const { return folder.path("infra.git"); }
  /// Empty if there is no such branch or commit.
  [[nodiscard]] std::string resolve(const std::string& ref) const;
  /// Each is a commit and its parents. Oldest first.
  [[nodiscard]] std::vector<std::vector<std::string>> log(const std::string& from,
                                                          const std::string& to) const;
  /// Since the two parted.
  [[nodiscard]] std::vector<Change> changes(const std::string& from, const std::string& to) const;
  [[nodiscard]] std::vector<Pull> pulls_with(const std::string& commit) const;
  [[nodiscard]] Note* note(std::int64_t id);

  // What people do. A file with no content is removed.
  std::string push(const std::string& branch, const Files& files);
  void force_push(const std::string& branch, const std::string& commit);
  std::int64_t open(const Files& files, bool from_fork, const std::string& base);
  std::string update(std::int64_t number, const Files& files);
  void retarget(std::int64_t number, const std::string& base);
  void set_state(std::int64_t number, const std::string& state);
  std::string merge(std::int64_t number, Merge method);
  std::int64_t say(std::int64_t number, const Account& author, const std::string& body);

  TemporaryDirectory folder;
  std::map<std::int64_t, Pull> pulls;
  std::vector<Note> notes;
  std::vector<Status> statuses;
  std::vector<Event> events;
  std::size_t most_listed_files = 1000;

 private:
  std::string git(const std::string& where, std::vector<std::string> words,
                  bool may_fail = false) const;
  std::string commit_on(const std::string& parent, const Files& files);
  void announce(Pull& pull, const std::string& action);

  std::int64_t last_note_ = 100;
};

}  // namespace loam::test
