// Marks that a person types. The browser keeps them, and a download takes them to `grade`.
// homework/classroom/by_hand.py explains the entries and their versions.
const one = (selector) => document.querySelector(selector);
const data = JSON.parse(one("#hmm-data").textContent);
const cards = [...document.querySelectorAll(".hmm-by-hand")];
const box = (card, name) => card.querySelector(`[name="${name}"]`);
const placeOf = ({ student, question }) => `${question} ${student}`;
const identity = (entry) => `${entry.version} ${placeOf(entry.row)}`;
const ITEM = `hmmteach:by-hand:${data.assignment}`;

// `draft` is the version of whatever was typed since the last download. All tabs share it.
let marks = { ...data.marks, draft: "" };
let isStored = true;

// Keeping the marks

// As `MarksByHand.merged` does: an entry stays, unless the other side saw it and has dropped it.
function merged(ours, theirs) {
  const held = new Set(theirs.entries.map(identity));
  const weSaw = new Set(ours.seen);
  const theySaw = new Set(theirs.seen);
  const entries = [
    ...ours.entries.filter((entry) => held.has(identity(entry)) || !theySaw.has(entry.version)),
    ...theirs.entries.filter((entry) => !weSaw.has(entry.version)),
  ];
  return { entries, seen: [...new Set([...weSaw, ...theySaw])], draft: ours.draft };
}

function stored(item) {
  try {
    return localStorage.getItem(item);
  } catch {
    return null;
  }
}

function load() {
  const text = isStored && stored(ITEM);
  if (text) marks = merged(JSON.parse(text), data.marks);
}

function save() {
  if (!isStored) return;
  try {
    localStorage.setItem(ITEM, JSON.stringify(marks));
  } catch {
    isStored = false;
    leaveDraft();
  }
}

// Another tab may go on with the stored draft, so what only this tab holds needs its own version.
function leaveDraft() {
  const shared = marks.draft;
  if (!shared) return;
  marks.draft = "";
  const own = draftVersion();
  for (const entry of marks.entries) {
    if (entry.version === shared) entry.version = own;
  }
}

function draftVersion() {
  if (!marks.draft) {
    const [number] = crypto.getRandomValues(new Uint32Array(1));
    marks.draft = number.toString(16).padStart(8, "0");
    marks.seen = [...marks.seen, marks.draft];
  }
  return marks.draft;
}

// What a person types or chooses takes the place of all that the card showed.
function decide(card, mark, comment) {
  const { student, question, answer } = card.dataset;
  const shown = rowsByPlace().get(placeOf(card.dataset)) ?? [];
  const file = shown.find((row) => row.file)?.file ?? "";
  load();
  const version = draftVersion();
  marks.entries = marks.entries.filter((entry) => placeOf(entry.row) !== placeOf(card.dataset));
  if (mark.trim() || comment.trim() || file) {
    marks.entries.push({ row: { student, question, mark, comment, file, answer }, version });
  }
  save();
  if (isStored) formerItems(card).forEach((item) => localStorage.removeItem(item));
  say("");
}

// The page of hmmteach 0.2 kept each box in an item of its own, perhaps never downloaded.
const formerItems = (card) => ["mark", "comment"].map((name) => `hmmteach:${card.dataset.key}:${name}:`);

// Showing them

const isDecimal = (text) => /^(\d+[.,]?\d*|[.,]\d+)$/.test(text.trim());
const decimal = (text) => Number(text.replace(",", "."));

// As `grade` will read it.
function tidied(row) {
  const mark = isDecimal(row.mark) ? String(decimal(row.mark)) : row.mark.trim();
  const spaced = row.comment.normalize("NFC").trim().replace(/\s+/g, " ");
  return { ...row, mark, comment: spaced.replace(/[\x00-\x1f\u200b]/g, "") };
}

const cellsOf = (row) => [row.student, row.question, row.mark, row.comment, row.file, row.answer];
const textOf = (row) => cellsOf(tidied(row)).join("\n");

// Two people who agree count as one.
function rowsByPlace() {
  const places = new Map();
  for (const { row } of marks.entries) {
    const rows = places.get(placeOf(row)) ?? [];
    if (!rows.some((other) => textOf(other) === textOf(row))) rows.push(row);
    places.set(placeOf(row), rows);
  }
  return places;
}

// A row that was written in a spreadsheet names no answer, so `grade` says whether it is outdated.
function isOutdated(row, card) {
  if (!row.mark && !row.comment) return false;
  return row.answer ? row.answer !== card.dataset.answer : "outdated" in card.dataset;
}

function made(tag, text, onclick) {
  return Object.assign(document.createElement(tag), { textContent: text, onclick });
}

function offer(card, question, rows) {
  const buttons = rows.map(({ mark, comment }) => {
    const label = `Use ${mark || "no mark"}${comment ? `: “${comment}”` : ""}`;
    return made("button", label, () => {
      decide(card, mark, comment);
      showAll();
      box(card, "mark").focus();
    });
  });
  const choice = card.querySelector(".hmm-choice");
  choice.replaceChildren(made("span", question), ...buttons);
  choice.hidden = !rows.length;
}

function show(card, rows) {
  const outdated = rows.some((row) => isOutdated(row, card));
  const agreed = (name) => (new Set(rows.map((row) => tidied(row)[name])).size === 1 ? rows[0][name] : "");
  const values = outdated ? { mark: "", comment: "" } : { mark: agreed("mark"), comment: agreed("comment") };
  for (const [name, value] of Object.entries(values)) {
    if (box(card, name).value !== value) box(card, name).value = value;
  }
  const [mark, comment] = formerItems(card).map((item) => stored(item) ?? "");
  if (rows.length > 1) {
    offer(card, "This answer was marked in different ways. Choose one, or type a new mark.", rows);
  } else if (outdated) {
    offer(card, "This was given for another answer, or out of other marks. Confirm it, or type a new mark.", rows);
  } else if (!rows.length && (mark || comment)) {
    offer(card, "This was typed on an earlier page in this browser, and does not count yet.", [{ mark, comment }]);
  } else {
    offer(card, "", []);
  }
}

function showAll() {
  const places = rowsByPlace();
  for (const card of cards) show(card, places.get(placeOf(card.dataset)) ?? []);
  count();
}

function isValid(card) {
  const field = box(card, "mark");
  const fits = !field.value.trim() || (isDecimal(field.value) && decimal(field.value) <= Number(card.dataset.most) + 1e-9);
  field.setCustomValidity(fits ? "" : `Give a mark from 0 to ${card.dataset.most}.`);
  return fits;
}

function isDone(card) {
  const valid = isValid(card);
  if ("overruled" in card.dataset) return true;
  const isChosen = card.querySelector(".hmm-choice").hidden;
  return valid && isChosen && (box(card, "mark").value.trim() !== "" || "optional" in card.dataset);
}

function differsFromPage() {
  const read = new Set(data.marks.entries.map(identity));
  return marks.entries.length !== read.size || marks.entries.some((entry) => !read.has(identity(entry)));
}

function count() {
  const sentences = [`${cards.filter(isDone).length} of ${cards.length} marked.`];
  if (marks.draft) sentences.push("Your latest changes are not downloaded yet.");
  else if (differsFromPage()) sentences.push("Some changes came after the run that made this page.");
  if (!isStored) sentences.push("This browser will not keep them: download often.");
  one("#hmm-count").textContent = sentences.join(" ");
}

function say(message) {
  one("#hmm-message").textContent = message;
  one("#hmm-message").hidden = !message;
}

// Downloading them

// CRC-32, which must agree with `_checksum` in by_hand.py.
function checksum(row) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(textOf(row))) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return (~crc >>> 0).toString(16);
}

// A spreadsheet would run "=1+1", and turn "1/2" into a date. `grade` takes one apostrophe off again.
const asText = (comment) => (/^'|^\d\P{L}*$/u.test(comment) ? `'${comment}` : comment);

function csvLine(cells) {
  const quoted = cells.map((text) => `"${text.replace(/^[=+@-]/, "'$&").replaceAll('"', '""')}"`);
  return `${quoted.join(",")}\r\n`;
}

// Each download has a name of its own, so that saving it replaces nobody's work.
function fileName(version) {
  const now = new Date();
  const local = new Date(now - 60_000 * now.getTimezoneOffset()).toISOString();
  return `by-hand-${local.slice(0, 10)}-${local.slice(11, 19).replaceAll(":", "")}-${version.slice(0, 4)}.csv`;
}

function download() {
  load();
  showAll();
  if (!cards.every((card) => box(card, "mark").reportValidity())) return;
  const version = draftVersion();
  marks.draft = "";
  save();
  const stamp = ["version", `#${data.assignment}`, version, ...marks.seen.filter((other) => other !== version)];
  const lines = [[...data.header, "answer", stamp.join(" ")]];
  for (const entry of marks.entries) {
    const row = tidied(entry.row);
    // The # keeps a spreadsheet from taking a code for a number.
    const cells = cellsOf({ ...row, comment: asText(row.comment), answer: `#${row.answer}` });
    lines.push([...cells, `#${entry.version}-${checksum(row)}`]);
  }
  const name = fileName(version);
  saveAs(name, `\ufeff${lines.map(csvLine).join("")}`, "text/csv");
  say(`Move ${name} from your downloads into the folder that holds overrides.csv. Then run hmmteach grade again.`);
  count();
}

function goToUnmarked() {
  const card = cards.find((card) => !isDone(card));
  if (card) box(card, "mark").focus();
  else say("Every answer has a mark.");
}

function refresh() {
  load();
  showAll();
}

for (const [index, card] of cards.entries()) {
  card.addEventListener("input", () => {
    decide(card, box(card, "mark").value, box(card, "comment").value);
    offer(card, "", []);
    count();
  });
  card.addEventListener("keydown", ({ key, target, isComposing }) => {
    if (key === "Enter" && !isComposing && target.matches("input")) box(cards[index + 1] ?? card, "mark").focus();
  });
}
one("#hmm-download").onclick = download;
one("#hmm-next").onclick = goToUnmarked;
addEventListener("storage", refresh);
addEventListener("pageshow", refresh);
addEventListener("beforeunload", (event) => {
  if (!isStored && marks.draft) event.preventDefault();
});
load();
save();
showAll();
