// What answer boxes do, in a notebook and on a plain page alike.
const REACH = 60; // pixels from a box, within which a click means that box

const boxesIn = (within) => [...within.querySelectorAll("[data-box]")];

// Enter goes down a column, as the work does. From a question's last box it calls `finished`.
function easeTyping(root, finished) {
  offerRules(root);
  root.addEventListener("keydown", (event) => {
    const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing);
    if (event.key !== "Enter" || !plain || !event.target.matches("input[data-box]")) return;
    const question = event.target.closest("[data-part]");
    const order = (field) => field.dataset.box.match(/\d+/g).reduce((r, c) => r * 1000 + +c, 0);
    const fields = boxesIn(question).sort((x, y) => order(x) - order(y));
    const next = fields[fields.indexOf(event.target) + 1];
    event.preventDefault();
    if (next) next.focus();
    else finished(question);
  });
  root.addEventListener("click", ({ target, clientX: x, clientY: y }) => {
    if (target.closest("[data-box], button, a, summary, label, input")) return;
    if (!getSelection().isCollapsed) return;
    const distance = (field) => {
      const { left, right, top, bottom } = field.getBoundingClientRect();
      return Math.hypot(Math.max(left - x, 0, x - right), 3 * Math.max(top - y, 0, y - bottom));
    };
    const [nearest] = boxesIn(root).sort((a, b) => distance(a) - distance(b));
    if (nearest && distance(nearest) < REACH) nearest.focus({ preventScroll: true });
  });
}

// A proof's box has a menu of rules under it, which shows and sets the rule of the cursor's line.
function offerRules(root) {
  const MENU = "select[data-rules]";
  const boxOf = (menu) => menu.closest(".hmm-text, .hmm-form").querySelector("textarea");
  let byPointer = false;

  function showRule({ target }) {
    const menu = target.closest(".hmm-rules")?.querySelector(MENU);
    if (menu) menu.value = lineAtCursor(boxOf(menu), menu).rule;
  }

  root.addEventListener("focusin", showRule);
  root.addEventListener("pointerdown", (event) => ((byPointer = true), showRule(event)));
  root.addEventListener("keydown", () => (byPointer = false));
  root.addEventListener("focusout", ({ target }) => target.matches(MENU) && (target.value = ""));
  root.addEventListener("input", (event) => {
    if (!event.target.matches(MENU)) return;
    event.stopImmediatePropagation(); // the menu is no answer: the box reports its own change
    const menu = event.target, box = boxOf(menu);
    const { start, end, mathematics, remark } = lineAtCursor(box, menu);
    const reason = [menu.value, remark].filter(Boolean).join(": ");
    box.setRangeText(reason ? `${mathematics}  # ${reason}` : mathematics, start, end, "end");
    box.dispatchEvent(new Event("input", { bubbles: true }));
    if (byPointer) box.focus(); // arrow keys choose as they move, so they must stay in the menu
  }, true);
}

// The cursor's line or, if nothing is on it yet, the one before. Free words are kept as a remark.
function lineAtCursor(box, menu) {
  const text = box.value;
  const lineEnd = `${text}\n`.indexOf("\n", box.selectionStart);
  const upToLine = text.slice(0, lineEnd).replace(/(\n[ \t=]*)+$/, "");
  const start = upToLine.lastIndexOf("\n") + 1, end = upToLine.length;
  const [, mathematics, reason] = upToLine.slice(start).match(/^([^#]*)#?(.*)$/s);
  const plain = (words) => words.trim().toLowerCase().replace(/^the /, "");
  const [opening, ...rest] = reason.split(":");
  const rules = [...menu.options].map((option) => option.value).filter(Boolean);
  const rule = rules.find((name) => plain(name) === plain(opening)) ?? "";
  const isNameBegun = rules.some((name) => plain(name).startsWith(plain(opening)));
  const remark = (isNameBegun ? rest.join(":") : reason).trim();
  return { start, end, mathematics: mathematics.trimEnd(), rule, remark };
}

function saveAs(name, text, type) {
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(new Blob([text], { type })), download: name });
  link.click();
}
