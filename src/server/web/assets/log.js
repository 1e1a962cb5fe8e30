// A run's log, as it is written.
import { get } from "./api.js";
import { element } from "./elements.js";
import { isPassing, messageOf, pause, refresh } from "./live.js";

const WAIT_SECONDS = "20";

/** @type {[RegExp, string][]} */
const LINE_TONES = [
  [/^\s*(-\/\+|\+\/-) /, "risky"],
  [/^\s+\+ |^\s*> |^Apply complete|^Destroy complete/, "good"],
  [/^\s+- |^\s*< |^[│ ]*Error: /, "bad"],
  [/^\s+~ |^[│ ]*Warning: /, "waiting"],
];

/**
 * Colours the lines of plans, differences and errors. Lines of one tone share an element.
 * @param {string} text
 */
export function toned(text) {
  const made = document.createDocumentFragment();
  let last = element("span", {});
  for (const line of text.split(/(?<=\n)/)) {
    const tone = LINE_TONES.find(([pattern]) => pattern.test(line))?.[1] ?? "";
    if (!last.parentNode || last.className !== tone) {
      last = made.appendChild(element("span", { class: tone }));
    }
    last.append(line);
  }
  return made;
}

/**
 * Follows the end, unless the reader has scrolled up.
 * @param {HTMLElement} view
 * @param {string} text
 */
function append(view, text) {
  const isAtEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 8;
  view.append(toned(text));
  if (isAtEnd) view.scrollTop = view.scrollHeight;
}

/**
 * @param {AbortSignal} signal
 * @param {string} run
 */
export function logView(signal, run) {
  const view = element("pre", { role: "log", tabindex: "0", "aria-label": "Log" });
  const status = element("p", { class: "faint", role: "status" }, "Loading…");

  async function follow() {
    let offset = "0";
    for (let waitSeconds = "0"; !signal.aborted; waitSeconds = WAIT_SECONDS) {
      try {
        const piece = await get(`${run}/logs`, { offset, waitSeconds }, signal);
        offset = String(piece.nextOffset ?? offset);
        if (piece.text) append(view, piece.text);
        if (piece.done) return offset === "0" ? "Nothing has been logged." : "End of the log.";
        status.textContent = offset === "0" ? "Waiting for the run to start…" : "Live…";
        if (!piece.text && waitSeconds !== "0") await pause(signal);
      } catch (error) {
        if (!isPassing(error)) return messageOf(error);
        status.textContent = "Reconnecting…";
        await pause(signal);
      }
    }
    return "";
  }

  follow().then((lastWords) => {
    status.textContent = lastWords;
    refresh();
  });
  return element("div", { class: "card log" }, view, status);
}
