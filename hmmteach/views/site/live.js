// The course's additions to a JupyterLite page: an early start, a bar of buttons, and saving.
import { at, bar, note, progress } from "./bar.js";
import { helpGettingAbout } from "./getting_about.js";
import site from "./site.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const NOTES = `hmmteach notes ${at(".")}`;
const DELIVERED = `hmmteach delivered ${at(".")}`;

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
    const worker = new Plain(url, options);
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

async function ask({ sessionContext }, ...request) {
  const code = `__import__("hmmteach").browser.answer(*${JSON.stringify(request)})`;
  const future = sessionContext.session.kernel.requestExecute({ code, store_history: false });
  let printed = "";
  future.onIOPub = ({ content }) => (printed += content.name === "stdout" ? content.text : "");
  const { content } = await future.done;
  const reply = content.status === "ok" ? JSON.parse(printed) : { error: content.evalue };
  if ("error" in reply) throw new Error(reply.error ?? "a cell before it failed. Try again.");
  return reply;
}

const sources = (cells) => JSON.stringify(cells.map((cell) => [cell.source].flat().join("")));
const typed = ({ model }) => JSON.stringify([...model.cells].map((c) => c.sharedModel.getSource()));
const savers = new Map();
const saveAll = () => Promise.all([...savers.values()].map((save) => save()));

// An edit is stored at once. Outputs alone are not, so that an unedited lesson stays the site's.
function keepSaved(panel) {
  const { context } = panel;
  let saved = typed(panel);
  let saving = Promise.resolve();
  let timer = null;
  const write = async () => {
    const now = typed(panel);
    if (now !== saved) await context.save();
    saved = now;
    context.model.dirty = typed(panel) !== saved;
  };
  const save = () => {
    timer = null;
    saving = saving.then(write).catch((error) => note(`Your edit is not saved: ${error.message}`));
    return saving;
  };
  context.model.contentChanged.connect(() => (timer ??= setTimeout(save, 200)));
  savers.set(panel, save);
  panel.disposed.connect(() => savers.delete(panel));
}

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
  if (!panel?.model?.cells || panel.adopted) return;
  panel.adopted = true;
  await panel.context.ready;
  keepSaved(panel);
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.info;
  if (!stores) await deliver(app, panel);
  await runToFirstPicture(panel);
  for (const button of bar.querySelectorAll(stores ? "button" : "[data-does=run]")) button.disabled = false;
  if (stores) await deliver(app, panel);
}

function connectButtons(app) {
  const withNotebook = (doing, action) => async () => {
    const panel = savers.has(app.shell.currentWidget) ? app.shell.currentWidget : [...savers.keys()][0];
    progress(`${doing}…`);
    try {
      if (!panel) throw new Error("open a notebook first.");
      await saveAll();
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
const stores = await canStore();
startPython();
if (stores) {
  JSON.parse(sessionStorage[NOTES] ?? "[]").forEach(note);
  delete sessionStorage[NOTES];
} else {
  note("Your answers cannot be stored here: that needs an https address, and no private window.");
}

while (!window.jupyterapp) await pause(10);
const app = window.jupyterapp;
const adoptCurrent = () => adopt(app, app.shell.currentWidget).catch((error) => note(error.message));
app.shell.currentChanged.connect(adoptCurrent);
adoptCurrent();
connectButtons(app);
document.addEventListener("visibilitychange", saveAll);
app.shell.collapseTop?.();
helpGettingAbout(app, saveAll);
