// A worksheet with no Python behind it. The browser keeps the answers, until they are downloaded.
const one = (selector) => document.querySelector(selector);
const data = JSON.parse(one("#hmm-data").textContent);
const paper = one("#hmm-paper");
const problemOf = (field) => field.closest("[data-id]").dataset.id;
const NOT_STORED =
  "This browser will not keep your answers: they go when this page is closed or reloaded. " +
  "Download them as you work, and carry on later with “Open answers”.";
const FRAMED =
  "This worksheet is shown inside another page, which may stop you from downloading your answers. " +
  "Before you start, open the worksheet in a tab of its own, or download it and open that file.";
let owner, file, warned, kept = true, downloaded = "{}";

function say(selector, ...content) {
  one(selector).replaceChildren(...content);
  one(selector).hidden = !content.length;
}

function made(tag, text, onclick) {
  return Object.assign(document.createElement(tag), { textContent: text, onclick });
}

function typed() {
  const answers = Object.create(null);
  for (const field of boxesIn(paper)) {
    if (field.value.trim()) (answers[problemOf(field)] ??= {})[field.dataset.box] = field.value;
  }
  return answers;
}

// One item for each box, so that two tabs never undo each other. The code is this paper's alone.
const item = (field) => `hmmteach:${owner.code}:${problemOf(field)}:${field.dataset.box}`;

function storing(action) {
  try {
    action(localStorage);
  } catch {
    kept = false;
    say("#hmm-storage", NOT_STORED);
  }
}

function store(field) {
  storing((storage) => (field.value ? storage.setItem(item(field), field.value) : storage.removeItem(item(field))));
}

function count() {
  const fields = boxesIn(paper), filled = fields.filter((field) => field.value.trim()).length;
  one("#hmm-count").textContent = `${filled} of ${fields.length} boxes filled${kept && filled ? ", and kept in this browser" : ""}.`;
  warned = false;
  say("#hmm-message");
}

function restore() {
  storing((storage) => {
    for (const field of boxesIn(paper)) {
      const saved = storage.getItem(item(field)) ?? "";
      if (field.value !== saved) field.value = saved;
    }
  });
  count();
}

function begin(whose, name) {
  [owner, file] = [whose, name];
  one(".hmm-bar").hidden = false;
  restore();
}

// The page to hand in, as homework/answers_page.py makes it. The text of a box is what is marked.
function answersPage() {
  const page = document.implementation.createHTMLDocument(`${document.title}: answers`);
  const element = (tag, attributes) => {
    const created = page.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
    return created;
  };
  const fields = boxesIn(paper);
  const label = { format: 1, worksheet: owner, boxes: fields.length };
  const problems = element("div", { "data-hmm-label": JSON.stringify(label) });
  problems.append(...page.importNode(paper, true).childNodes);
  boxesIn(problems).forEach((copy, index) => {
    const field = fields[index], name = `${problemOf(field)}/${field.dataset.box}`;
    const box = element("span", { "data-hmm-box": name, class: "hmm-box", translate: "no" });
    box.textContent = field.value;
    copy.closest(".hmm-cell").replaceWith(box);
  });
  for (const unwanted of problems.querySelectorAll(".hmm-data, .hmm-printed, .hmm-on-screen")) unwanted.remove();

  const main = element("main", {});
  main.append(page.importNode(one("#hmm-heading").content, true), problems);
  main.querySelector("b").textContent = owner.student;
  const copies = (selector) => [...document.querySelectorAll(selector)].map((node) => page.importNode(node, true));
  page.head.prepend(element("meta", { charset: "utf-8" }));
  page.head.append(...copies('meta[name="viewport"], link[rel="icon"], style'));
  page.documentElement.lang = "en";
  page.body.className = "hmm hmm-page";
  page.body.append(main);
  return `<!doctype html>\n${page.documentElement.outerHTML}\n`;
}

// This must agree with `parse_answers` in answers.py. A parsed page runs no script, and loads nothing.
function parseAnswers(text) {
  if (!text.trimStart().startsWith("<")) return JSON.parse(text);
  const page = new DOMParser().parseFromString(text, "text/html");
  const label = JSON.parse(page.querySelector("[data-hmm-label]").dataset.hmmLabel);
  const boxes = page.querySelectorAll("[data-hmm-box]"), answers = Object.create(null);
  if (boxes.length !== label.boxes) throw new Error("Some boxes are missing.");
  for (const box of boxes) {
    const [, problem, name] = box.dataset.hmmBox.match(/(.*)\/(.*)/s);
    (answers[problem] ??= {})[name] = box.textContent;
  }
  return { ...label, answers };
}

function answersIn(text) {
  try {
    const saved = parseAnswers(text);
    return saved.answers && saved.format === 1 ? saved : null;
  } catch {
    return null;
  }
}

// A page is never told that its download was blocked, so the student can carry the answers out.
function showAnswersToCopy() {
  downloaded = "{}";
  const text = made("textarea", JSON.stringify({ format: 1, worksheet: owner, answers: typed() }));
  Object.assign(text, { readOnly: true, ariaLabel: "Your answers, to copy" });
  say(
    "#hmm-message",
    "Copy all of this text. Then download the worksheet itself, open it from your downloads, and " +
      "paste the text into any answer box. Download your answers from there.",
    text,
  );
  text.focus();
  text.select();
}

function download() {
  const empty = boxesIn(paper).filter((field) => !field.value.trim());
  if (empty.length && !warned) {
    warned = true;
    const problems = [...paper.querySelectorAll("[data-id]")], links = new Map();
    for (const field of empty) {
      const name = problems.indexOf(field.closest("[data-id]")) + 1 + field.dataset.box[0];
      const link = made("a", name, (event) => (event.preventDefault(), field.focus()));
      if (!links.has(name)) links.set(name, Object.assign(link, { href: "#" }));
    }
    const boxes = empty.length > 1 ? `${empty.length} boxes are` : "1 box is";
    const zeros = "An empty box in a table can stand for a zero.";
    return say("#hmm-message", `${zeros} ${boxes} still empty, in `, ...links.values(), " ", made("button", "Download anyway", download));
  }
  downloaded = JSON.stringify(typed());
  saveAs(file, answersPage(), "text/html");
  say(
    "#hmm-message",
    `Hand in ${file}, from your downloads. If you change an answer, download it again. `,
    made("button", "I got no file", showAnswersToCopy),
  );
}

// `source` names where the answers came from.
function openAnswers(saved, source) {
  if (!saved) return say("#hmm-message", `${source} is not an answers file, or it is damaged.`);
  if (saved.worksheet?.code !== owner.code) {
    return say("#hmm-message", `${source} holds the answers to another worksheet, so nothing was changed.`);
  }
  const inFile = (field) => String(saved.answers[problemOf(field)]?.[field.dataset.box] ?? "");
  const changing = boxesIn(paper).filter((field) => inFile(field) && inFile(field) !== field.value);
  const take = (fields) => {
    for (const field of fields) (field.value = inFile(field)), store(field);
    count();
    say("#hmm-message", `${source} has been opened.`);
  };
  const clashes = changing.filter((field) => field.value.trim()).length;
  if (!clashes) return take(changing);
  say(
    "#hmm-message",
    `${source} differs from this page in ${clashes} of the boxes that you have filled. `,
    made("button", "Use the file’s", () => take(changing)),
    " ",
    made("button", "Keep the page’s", () => take(changing.filter((field) => !field.value.trim()))),
  );
}

// Browsers offer their own SHA-256 only to pages from https, and a course's page may not be one.
const PRIMES = [...Array(312).keys()].filter((n) => n > 1 && [...Array(n).keys()].every((d) => d < 2 || n % d));
const bits = (root) => ((root % 1) * 2 ** 32) | 0;
const ROUND = PRIMES.map((p) => bits(Math.cbrt(p))), START = PRIMES.slice(0, 8).map((p) => bits(Math.sqrt(p)));

function sha256(bytes) {
  const padded = new Uint8Array((bytes.length + 72) & ~63), view = new DataView(padded.buffer);
  padded.set([...bytes, 128]);
  view.setUint32(padded.length - 4, bytes.length * 8);
  const turn = (x, n) => (x >>> n) | (x << (32 - n));
  let state = START;
  for (let at = 0; at < padded.length; at += 64) {
    const w = [];
    let [a, b, c, d, e, f, g, h] = state;
    for (let i = 0; i < 64; i++) {
      const x = w[i - 15], y = w[i - 2];
      w[i] = i < 16 ? view.getInt32(at + 4 * i)
        : (w[i - 16] + (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + w[i - 7] + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10))) | 0;
      const t = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + ROUND[i] + w[i];
      const u = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      [a, b, c, d, e, f, g, h] = [(t + u) | 0, a, b, c, (d + t) | 0, e, f, g];
    }
    state = [a, b, c, d, e, f, g, h].map((x, i) => (x + state[i]) | 0);
  }
  return state.flatMap((x) => [x >>> 24, (x >>> 16) & 255, (x >>> 8) & 255, x & 255]);
}

// This must agree with `_hashed` in class_page.py.
function digest(id) {
  const plain = id.normalize("NFC").toLowerCase().replace(/\s+/g, "").replace(/^0+(?=.)/, "");
  let bytes = new TextEncoder().encode(`${data.salt}/${plain}`);
  for (let round = 0; round < data.rounds; round++) bytes = sha256(bytes);
  return bytes.slice(0, 10).map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function enter(id) {
  const found = data.papers[data.ids[digest(id)]];
  if (!found) {
    return say("#hmm-unknown", `No worksheet has the id “${id}”. Check it, or try the email address or login that the course knows you by.`);
  }
  const [code, pieces] = found;
  paper.innerHTML = pieces.map((piece) => data.pieces[piece]).join("");
  say("#hmm-unknown");
  one("#hmm-entry").hidden = true;
  say("#hmm-whose", "This is the worksheet for ", made("b", id), ". Check that this is your id. ", made("button", "Change id", leave));
  begin({ assignment: data.name, student: id, code }, `${data.name}-${id.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}${data.ending}`);
  remembered(id);
}

// In this tab alone, so that the next person at a shared computer is asked for their own.
function remembered(id) {
  try {
    return id === undefined ? sessionStorage.getItem(data.salt) : sessionStorage.setItem(data.salt, id);
  } catch {}
}

function leave() {
  remembered("");
  location.reload();
}

storing((storage) => (storage.setItem("hmmteach", "1"), storage.removeItem("hmmteach")));
easeTyping(paper, (question) => {
  const fields = boxesIn(paper);
  fields[fields.indexOf(boxesIn(question).at(-1)) + 1]?.focus();
});
paper.addEventListener("input", ({ target }) => (store(target), count()));
paper.addEventListener("paste", (event) => {
  const saved = answersIn(event.clipboardData.getData("text"));
  if (!saved) return;
  event.preventDefault();
  openAnswers(saved, "The pasted text");
});
// The browser's own Save would give a copy of the worksheet, which cannot be marked.
addEventListener("keydown", (event) => {
  if (!owner || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
  event.preventDefault();
  download();
});
addEventListener("storage", () => owner && kept && restore());
addEventListener("pageshow", ({ persisted }) => persisted && owner && kept && restore());
addEventListener("beforeunload", (event) => kept || JSON.stringify(typed()) === downloaded || event.preventDefault());
one("#hmm-download").onclick = download;
one("#hmm-open").onclick = () => one("#hmm-file").click();
one("#hmm-file").onchange = async ({ target }) => {
  if (target.files[0]) openAnswers(answersIn(await target.files[0].text()), target.files[0].name);
  target.value = "";
};
if (window.top === window) say("#hmm-framed");
else say("#hmm-framed", FRAMED);
customElements.define("hmm-preview", class extends HTMLElement {}); // which hides it: see worksheet.css
if (data.owner) begin(data.owner, data.file);
else {
  // A copy that the browser saved may still show somebody's worksheet.
  paper.replaceChildren();
  say("#hmm-whose");
  one(".hmm-bar").hidden = true;
  one("#hmm-entry").hidden = false;
  const submit = () => enter(one("#hmm-id").value.trim());
  one("#hmm-enter").onclick = submit;
  one("#hmm-id").addEventListener("keydown", ({ key }) => key === "Enter" && submit());
  if (remembered()) enter(remembered());
}
