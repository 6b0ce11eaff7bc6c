// Getting from one notebook to another on a live site, and bringing a file beside one.
import { ask, at } from "./bar.js";
import { exists } from "./files.js";
import { offerUploads } from "./upload.js";

const PAGE = at("../notebooks/index.html");
const RENAMED = `hmmteach renamed ${at(".")}`; // followed by the path that a notebook had
const addressOf = (path) => `${PAGE}?path=${encodeURIComponent(path)}`;

// Each new tab would keep a Python of its own, so a plain click on a lesson opens it in this one.
function keepLinksHere(goTo) {
  const open = window.open;
  window.open = (url, ...rest) => {
    const { pathname, searchParams } = new URL(url ?? "", location.href);
    if (!/\/tree\/?$/.test(pathname) || !searchParams.get("path")?.endsWith(".ipynb")) {
      return open(url, ...rest);
    }
    goTo(searchParams.get("path"));
  };
}

// Jupyter takes every click on a link for a plain one. These are the browser's to handle.
function leaveNewTabsToTheBrowser() {
  const onClick = (event) => {
    const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (wantsNewTab && event.target.closest?.("a")?.href?.startsWith?.(PAGE)) event.stopPropagation();
  };
  document.addEventListener("click", onClick, { capture: true });
}

// Jupyter gives a link the address of the raw file, which a middle click would download.
function linkToPages({ context, content }) {
  const resolver = context.urlResolver;
  const rawAddress = resolver.getDownloadUrl.bind(resolver);
  resolver.getDownloadUrl = async (path) =>
    path.endsWith(".ipynb") ? addressOf(decodeURIComponent(path)) : rawAddress(path);

  // In a background tab this script is slowed down, so the text may be drawn already.
  for (const { model, renderer } of content.widgets) {
    const text = model.sharedModel.getSource();
    if (model.type === "markdown" && text.includes(".ipynb") && renderer.node.querySelector("a")) {
      renderer.renderModel({ trusted: false, data: { "text/markdown": text }, metadata: {} });
    }
  }
}

// In a background tab Jupyter does not learn that there is a Python, and asks which kernel to use.
function startAgainWhenSeen(app, saveAll) {
  let hasHadKernel = false;
  document.addEventListener("visibilitychange", () => {
    hasHadKernel ||= Boolean(app.shell.currentWidget?.sessionContext?.session);
    if (!document.hidden && !hasHadKernel) saveAll().then(() => location.reload());
  });
}

// After a rename Jupyter moves to notebooks/NAME, a page that only its own server would have.
function stayOnThisPage() {
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const isThisPage = new URL(url ?? "", location.href).pathname === location.pathname;
    if (isThisPage) push(state, title, url);
  };
}

// Only a person's command counts, since loading a zip also renames files.
function followRenames({ commands, shell }, showsOneNotebook) {
  commands.commandExecuted.connect(async (_, { id, result }) => {
    const context = shell.currentWidget?.context;
    if (!context || !id.endsWith(":rename")) return;
    const before = context.path;
    await Promise.allSettled([result]);
    if (context.path === before) return;
    if (showsOneNotebook) history.replaceState(history.state, "", addressOf(context.path));
    rememberRename(before, context.path);
  });
}

// A renamed lesson's old name gives a fresh copy, which would look as if the work were lost.
function rememberRename(before, after) {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(RENAMED) && localStorage[key] === before) localStorage[key] = after;
  }
  localStorage[RENAMED + before] = after;
  delete localStorage[RENAMED + after];
}

async function offerRenamedCopy(contents, path, goTo) {
  const renamed = localStorage[RENAMED + path];
  if (!renamed || !(await exists(contents, renamed))) return;
  const question = `You renamed your copy of this notebook to ${renamed}. The edits that you made before that are there.`;
  if ((await ask(question, "Open my copy", "Stay here")) === "Open my copy") goTo(renamed);
  else delete localStorage[RENAMED + path];
}

// `saveAll()` resolves when every edit is stored.
export function helpGettingAbout(app, saveAll) {
  const { contents } = app.serviceManager;
  const showsOneNotebook = Boolean(app.shell.collapseTop); // as JupyterLab does not
  const goTo = (path) => saveAll().then(() => location.assign(addressOf(path)));
  const helped = new WeakSet();
  const helpCurrent = () => {
    const panel = app.shell.currentWidget;
    if (!panel?.context?.path.endsWith(".ipynb") || !panel.content.widgets || helped.has(panel)) return;
    helped.add(panel);
    linkToPages(panel);
    offerRenamedCopy(contents, panel.context.path, goTo).catch(() => {}); // as with no storage
  };
  if (showsOneNotebook) {
    keepLinksHere(goTo);
    startAgainWhenSeen(app, saveAll);
    stayOnThisPage();
  }
  leaveNewTabsToTheBrowser();
  followRenames(app, showsOneNotebook);
  offerUploads(app, saveAll);
  app.shell.currentChanged.connect(helpCurrent);
  helpCurrent();
}
