// The course's additions to a JupyterLite page: an early start, a bar of buttons, and saving.
import { at, bar, note, progress } from "./bar.js";
import { helpGettingAbout } from "./getting_about.js";
import { Journal, wholeJournal } from "./journal.js";
import { lookAfterNotebooks } from "./notebooks.js";
import { serve } from "./requests.js";
import { typed } from "./saving.js";
import site from "./site.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const NOTES = `hmmteach notes ${at(".")}`;
const DELIVERED = `hmmteach delivered ${at(".")}`;
const ANSWERS = "/drive/answers.json";
const NOT_IN_FILES =
  "Some typing in a model editor or a worksheet is kept in this browser, but is not in its file yet. " +
  "Run that cell again to save it.";
const IN_A_FRAME =
  "This page is inside another site. Your browser keeps the work that you do here apart from work " +
  "that you do at the course's own address, and may delete it sooner. Use “Download my work” before you leave.";

function reload(notes) {
  sessionStorage[NOTES] = JSON.stringify(notes);
  location.reload();
}

// Python reaches the stored files through the service worker, which must be in charge first.
async function canStore() {
  const workers = navigator.serviceWorker;
  try {
    const url = at("../service-worker.js?enableCache=false");
    localStorage[`${url}-version`] = site.version; // or JupyterLite unregisters the host's workers
    if (workers.controller?.scriptURL !== url) (await workers.register(url)).active?.postMessage("");
    while (workers.controller?.scriptURL !== url) await pause(10);
    return true;
  } catch {
    return false;
  }
}

// JupyterLite starts its worker only after its own interface. This one starts beside it.
function startPython() {
  const Plain = Worker;
  const start = (url, options) => {
    const worker = new Plain(url, { ...options, name: stores ? serve(started) : "" });
    worker.addEventListener("message", ({ data: { hmmteach: news } }) => {
      if (news?.done < 0) note(news.text);
      if (news) progress(news.done < 0 ? "" : news.text, news.done);
    });
    return worker;
  };
  let early = start(at(crossOriginIsolated ? "coincident.js" : "comlink.js"), { type: "module" });
  window.Worker = function (url, options) {
    if (!/(comlink|coincident)\.worker/.test(url)) return new Plain(url, options);
    const worker = early ?? start(url, options);
    early = null;
    return worker;
  };
}

// Call a function of the course. Gives what it prints.
async function call({ sessionContext }, module, name, ...values) {
  const code = `__import__("importlib").import_module("hmmteach.${module}").${name}(*${JSON.stringify(values)})`;
  const future = sessionContext.session.kernel.requestExecute({ code, store_history: false });
  let printed = "";
  future.onIOPub = ({ content }) => (printed += content.name === "stdout" ? content.text : "");
  const { content } = await future.done;
  if (content.status !== "ok") throw new Error(content.evalue ?? "a cell before it failed. Try again.");
  return printed;
}

async function ask(panel, ...request) {
  const reply = JSON.parse(await call(panel, "browser", "answer", ...request));
  if ("error" in reply) throw new Error(reply.error);
  return reply;
}

const sources = (cells) => JSON.stringify(cells.map((cell) => [cell.source].flat().join("")));
const saveAll = () => Promise.all([...savers.values()].map((saver) => saver.save()));

// Once for each edition of the site, as `hmmteach lab` does at each start.
async function deliver(app, panel) {
  if (stores && localStorage[DELIVERED] === site.packs.published) return;
  const before = typed(panel);
  const { notes } = await ask(panel, "deliver");
  if (!stores) return;
  localStorage[DELIVERED] = site.packs.published;
  const stored = await app.serviceManager.contents.get(panel.context.path, { content: true, format: "json" });
  if (typed(panel) === before && sources(stored.content.cells) !== before) reload(notes);
  else notes.forEach(note);
}

async function runToFirstPicture({ content, sessionContext }) {
  for (const cell of content.widgets.filter(({ model }) => model.type === "code")) {
    const reply = await cell.constructor.execute(cell, sessionContext);
    if (cell.model.outputs.length || (reply && reply.content.status !== "ok")) return;
  }
}

async function adopt(app, panel) {
  // Outputs are not worth a question when the tab is closed.
  const saver = savers.get(panel);
  saver.onSaved = () => (panel.context.model.dirty = saver.hasEdits);
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.info;
  if (!stores) await deliver(app, panel);
  await runToFirstPicture(panel).catch(() => {}); // as when Python is restarted meanwhile
  for (const button of bar.querySelectorAll(stores ? "button" : "[data-does=run]")) button.disabled = false;
  if (stores) await deliver(app, panel);
}

// A zip is made from the files, and merged into them, so first they get what is still in the journal.
async function keepJournal(panel) {
  const journal = new Journal(ANSWERS);
  const entries = journal.entries();
  if (entries.length) await call(panel, "views.keeping.answers", "keep_journal", ANSWERS, JSON.stringify(entries));
  const kept = new Set(entries.map(({ id }) => id));
  for (const entry of journal.entries()) if (kept.has(entry.id)) journal.strike(entry);
  if (wholeJournal().some(({ store }) => store !== ANSWERS)) note(NOT_IN_FILES);
}

// A browser may clear a site's storage when the disk is full, unless it has agreed not to. Firefox
// asks the person, so wait until there is some work to keep.
function askToKeepStorage() {
  addEventListener("input", () => navigator.storage?.persist?.(), { once: true, capture: true });
}

// Browsers keep the storage of a page inside another site's frame apart from its usual storage.
function isInAnotherSite() {
  try {
    return top.location.origin !== location.origin;
  } catch {
    return true;
  }
}

async function jupyterApp() {
  while (!window.jupyterapp) await pause(10);
  return window.jupyterapp;
}

function connectButtons(app) {
  const withNotebook = (doing, action) => async () => {
    const panel = savers.has(app.shell.currentWidget) ? app.shell.currentWidget : [...savers.keys()][0];
    progress(`${doing}…`);
    try {
      if (!panel) throw new Error("open a notebook first.");
      await saveAll();
      await keepJournal(panel);
      await action(panel);
    } catch (error) {
      note(`${doing} failed: ${error.message}`);
    }
    progress("");
  };
  const [run, download, load, chooser] = ["run", "download", "load", "choose-zip"].map((name) =>
    bar.querySelector(`[data-does="${name}"]`),
  );
  run.onclick = () => app.commands.execute("notebook:run-all-cells");
  download.onclick = withNotebook("Packing your work", async (panel) => {
    const { zip, notes } = await ask(panel, "download");
    notes.forEach(note);
    const bytes = Uint8Array.from(atob(zip), (c) => c.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
    Object.assign(document.createElement("a"), { href, download: "hmm-work.zip" }).click();
  });
  load.onclick = () => chooser.click();
  chooser.onchange = withNotebook("Loading your work", async (panel) => {
    const reader = new FileReader();
    await new Promise((done) => ((reader.onloadend = done), reader.readAsDataURL(chooser.files[0])));
    chooser.value = "";
    reload((await ask(panel, "load", reader.result.split(",")[1] ?? "")).notes);
  });
}

progress("Starting Python…", 0);
const started = jupyterApp();
const stores = await canStore();
startPython();
if (stores) {
  JSON.parse(sessionStorage[NOTES] ?? "[]").forEach(note);
  delete sessionStorage[NOTES];
  askToKeepStorage();
  if (isInAnotherSite()) note(IN_A_FRAME);
} else {
  note("Your answers cannot be stored here: that needs an https address, and no private window.");
}

const app = await started;
const savers = lookAfterNotebooks(app, {
  wants: () => true,
  isAutosaveOn: () => true,
  adopted: (panel) => adopt(app, panel).catch((error) => note(error.message)),
});
connectButtons(app);
app.shell.collapseTop?.();
helpGettingAbout(app, saveAll);
