#include <fmt/core.h>

#include <utility>
#include <vector>

#include "base/hash.h"
#include "server/forge/comment.h"
#include "server/forge/errands.h"
#include "server/forge/rest.h"
#include "server/model/codec.h"
#include "server/store/notes.h"

namespace loam::server::forge {
namespace {

/// What the forge shows, as far as Loam knows. Nothing is sent that it shows already.
struct Shown {
  std::int64_t comment = 0;
  bool comment_begun = false;  // Then there may be one, even if its id is not known.
  std::string comment_digest;
  std::string status_digest;
  std::optional<CommitStatus> pending;  // To be ended, should its commit be left behind.
};

Shown read_shown(Transaction& tx, const std::string& key) {
  const JsonDocument document = parse_json(find_note(tx, key).value_or("{}"));
  const Json& json = document.root();
  Shown shown;
  shown.comment = number_of(json["comment"]);
  shown.comment_begun = json["commentBegun"].is_true();
  shown.comment_digest = text_of(json["commentDigest"]);
  shown.status_digest = text_of(json["statusDigest"]);
  if (const Json& pending = json["pending"]; !pending.is_null()) {
    shown.pending.emplace();
    shown.pending->commit = text_of(pending["commit"]);
    shown.pending->ref = text_of(pending["ref"]);
    shown.pending->name = text_of(pending["name"]);
  }
  return shown;
}

std::string shown_text(const Shown& shown) {
  JsonWriter out;
  out.begin_object();
  out.key("comment").integer(shown.comment);
  out.key("commentBegun").boolean(shown.comment_begun);
  out.key("commentDigest").string(shown.comment_digest);
  out.key("statusDigest").string(shown.status_digest);
  if (shown.pending) {
    out.key("pending").begin_object();
    out.key("commit").string(shown.pending->commit);
    out.key("ref").string(shown.pending->ref);
    out.key("name").string(shown.pending->name);
    out.end_object();
  }
  return out.end_object().take();
}

/// Before each request it forgets what that one replaces, as the request may take effect without
/// an answer.
class Reporter {
 public:
  Reporter(const Errand& errand, const Trigger& trigger)
      : errand_(errand),
        trigger_(trigger),
        key_("shown/" + subject_of(trigger)),
        shown_(errand.store.read([&](Transaction& tx) { return read_shown(tx, key_); })) {}

  [[nodiscard]] bool has_commented() const { return shown_.comment_begun; }

  void show_comment(const std::string& text, const std::string& marker) {
    std::string text_digest = to_hex(digest(Digest::sha256, text));
    if (text_digest == shown_.comment_digest) return;
    shown_.comment_digest.clear();
    shown_.comment_begun = true;
    save();
    if (!edit(text)) {
      shown_.comment = find_own_comment(marker);
      if (!edit(text)) {
        shown_.comment =
            errand_.forge.add_comment(trigger_.repository, trigger_.pull_request, text);
      }
    }
    shown_.comment_digest = std::move(text_digest);
    save();
  }

  void show_status(const std::optional<CommitStatus>& status) {
    if (shown_.pending && (!status || status->commit != shown_.pending->commit ||
                           status->name != shown_.pending->name)) {
      end_pending_status();
    }
    if (!status) return;
    std::string status_digest =
        to_hex(digest(Digest::sha256, fmt::format("{} {} {} {} {}", status->commit, status->name,
                                                  static_cast<int>(status->state), status->url,
                                                  status->description)));
    if (status_digest == shown_.status_digest) return;
    const bool pending = status->state == CommitStatus::State::pending;
    shown_.status_digest.clear();
    if (pending) shown_.pending = status;
    save();
    errand_.forge.set_status(trigger_.repository, *status);
    shown_.status_digest = std::move(status_digest);
    if (!pending) shown_.pending.reset();
    save();
  }

 private:
  void save() const {
    errand_.store.write([&](Transaction& tx) { put_note(tx, key_, shown_text(shown_), memory); });
  }

  [[nodiscard]] bool edit(const std::string& text) const {
    return shown_.comment != 0 &&
           errand_.forge.edit_comment(trigger_.repository, trigger_.pull_request, shown_.comment,
                                      text);
  }

  /// Anybody can copy the marker, so the author counts too. Zero if there is none.
  [[nodiscard]] std::int64_t find_own_comment(const std::string& marker) const {
    std::optional<User> self;
    std::int64_t found = 0;
    errand_.forge.visit_comments(trigger_.repository, trigger_.pull_request,
                                 [&](const Comment& comment) {
                                   if (found != 0 || !comment.body.starts_with(marker)) return;
                                   if (!self) self = errand_.forge.own_user();
                                   if (comment.author.id == self->id) found = comment.id;
                                 });
    return found;
  }

  void end_pending_status() {
    CommitStatus ended = *std::exchange(shown_.pending, std::nullopt);
    ended.pull_request = trigger_.pull_request;
    ended.state = CommitStatus::State::cancelled;
    ended.description = "No longer needed";
    shown_.status_digest.clear();
    // Tried once: after a force push, the commit may be gone.
    save();
    errand_.forge.set_status(trigger_.repository, ended);
  }

  const Errand& errand_;
  const Trigger& trigger_;
  const std::string key_;
  Shown shown_;
};

}  // namespace

void report(const Errand& errand, const Trigger& trigger, const std::string& public_url) {
  std::optional<Tracked> tracked;
  std::vector<Standing> standings;
  errand.store.read([&](Transaction& tx) {
    tracked = find_tracked(tx, trigger);
    if (tracked) standings = standings_of(tx, *tracked);
  });
  if (!tracked) return;

  // The comment goes first, so that no status lets a merge through before the plan can be read.
  Reporter reporter(errand, tracked->trigger);
  if (trigger.pull_request != 0 && (!standings.empty() || reporter.has_commented())) {
    reporter.show_comment(
        comment_text(*tracked, standings, public_url, errand.forge.comment_limit()),
        comment_marker(public_url));
  }
  reporter.show_status(status_of(*tracked, standings, public_url));
}

}  // namespace loam::server::forge
