// What the course does for each open notebook, in JupyterLab and on the live site alike.
import { typed } from "./cells.js";
import { DeletedCells } from "./deleted.js";
import { Saver } from "./saving.js";
import { offerWayOut } from "./stuck.js";

// options.isOurs(path)     resolves to whether to look after a notebook that does not mention hmmteach
// options.isAutosaveOn()   whether the person lets Jupyter save by itself
// options.adopted(panel)   is called once for each notebook, when it has opened
// Gives a Map from each open notebook to its Saver.
export function lookAfterNotebooks(app, { isOurs, isAutosaveOn, adopted }) {
  const savers = new Map();
  const seen = new WeakSet();

  async function adopt(panel) {
    if (!panel?.model?.cells || seen.has(panel)) return;
    seen.add(panel);
    await panel.context.ready;
    let isInOurFolder = false;
    const isWanted = () => isInOurFolder || typed(panel).includes("hmmteach");
    // Two views of one notebook share a context, and one of them is enough to save it.
    const isSavedHere = () => [...savers.keys()].find(({ context }) => context === panel.context) === panel;
    const isActive = () => isSavedHere() && isWanted() && isAutosaveOn();
    const saver = new Saver(panel, app.serviceManager.contents, isActive);
    savers.set(panel, saver);
    const deleted = new DeletedCells(panel, isActive);
    saver.onMerged = () => deleted.acceptCells(); // the other tab has made its own offer
    panel.disposed.connect(() => savers.delete(panel));
    offerWayOut(app, panel, isWanted);
    putCursorInAddedCells(panel, isWanted);
    isInOurFolder = await isOurs(panel.context.path);
    if (panel.isDisposed) return;
    saver.resume();
    adopted?.(panel);
  }

  app.shell.currentChanged.connect(() => adopt(app.shell.currentWidget));
  adopt(app.shell.currentWidget);
  return savers;
}

// Jupyter gives a new cell no cursor, so the next sentence would run as shortcuts, such as x for Cut.
function putCursorInAddedCells({ node, content }, isWanted) {
  const ADDS_A_CELL = '.jp-Notebook-footer, [data-command^="notebook:insert-cell-"]';
  const edit = async () => {
    await content.activeCell?.ready;
    requestAnimationFrame(() => (content.mode = "edit"));
  };
  const onClick = ({ target }) => {
    if (target.closest(ADDS_A_CELL) && isWanted()) setTimeout(edit);
  };
  node.addEventListener("click", onClick, { capture: true });
}
