// Starts the course's additions to a JupyterLite page.
import { started } from "./app.js";
import { at, bar, note, progress, reload, showEarlierNotes } from "./bar.js";
import { connectButtons } from "./buttons.js";
import { request, Restarted } from "./calls.js";
import { cellsIn, textOf, typed } from "./cells.js";
import { helpGettingAbout } from "./getting_about.js";
import { lookAfterNotebooks } from "./notebooks.js";
import { guardMessages, untilFree } from "./queue.js";
import { serve } from "./requests.js";
import site from "./site.js";
import { prepareStorage } from "./storage.js";

const DELIVERED = `hmmteach delivered ${at(".")}`;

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

const saveAll = () => Promise.all([...savers.values()].map((saver) => saver.save()));

// Once for each edition of the site, as `hmmteach lab` does at each start.
async function deliver(app, panel) {
  if (stores && localStorage[DELIVERED] === site.packs.published) return;
  const before = typed(panel);
  const { notes } = await request(panel, "deliver");
  if (!stores) return;
  localStorage[DELIVERED] = site.packs.published;
  const stored = await app.serviceManager.contents.get(panel.context.path, { content: true, format: "json" });
  if (typed(panel) === before && textOf(cellsIn(stored.content)) !== before) reload(notes);
  else notes.forEach(note);
}

async function runToFirstPicture(panel) {
  const { content, sessionContext } = panel;
  for (const cell of content.widgets.filter(({ model }) => model.type === "code")) {
    await untilFree(panel);
    const reply = await cell.constructor.execute(cell, sessionContext);
    if (cell.model.outputs.length || (reply && reply.content.status !== "ok")) return;
  }
}

async function adopt(app, panel) {
  guardMessages(panel);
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

progress("Starting Python…", 0);
const stores = await prepareStorage();
startPython();
if (stores) showEarlierNotes();

const app = await started;
const savers = lookAfterNotebooks(app, {
  isOurs: () => true,
  isAutosaveOn: () => true,
  adopted: (panel) => adopt(app, panel).catch((error) => error instanceof Restarted || note(error.message)),
});
connectButtons(app, savers, saveAll);
app.shell.collapseTop?.();
helpGettingAbout(app, saveAll);
