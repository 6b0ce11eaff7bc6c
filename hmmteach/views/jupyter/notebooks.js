// What the course does for each open notebook, in JupyterLab and on the live site alike.
import { typed } from "./cells.js";
import { DeletedCells } from "./deleted.js";
import { Saver } from "./saving.js";
import { offerWayOut } from "./stuck.js";

// options.wants(text)      whether to look after a notebook with these cells
// options.isAutosaveOn()   whether the person lets Jupyter save by itself
// options.adopted(panel)   is called once for each notebook, when it has opened
// Gives a Map from each open notebook to its Saver.
export function lookAfterNotebooks(app, { wants, isAutosaveOn, adopted }) {
  const savers = new Map();
  const seen = new WeakSet();

  async function adopt(panel) {
    if (!panel?.model?.cells || seen.has(panel)) return;
    seen.add(panel);
    await panel.context.ready;
    const isWanted = () => wants(typed(panel));
    // Two views of one notebook share a context, and one of them is enough to save it.
    const isSavedHere = () => [...savers.keys()].find(({ context }) => context === panel.context) === panel;
    const isActive = () => isSavedHere() && isWanted() && isAutosaveOn();
    const saver = new Saver(panel, app.serviceManager.contents, isActive);
    savers.set(panel, saver);
    const deleted = new DeletedCells(panel, isActive);
    saver.onMerged = () => deleted.acceptCells(); // the other tab has made its own offer
    saver.resume();
    panel.disposed.connect(() => savers.delete(panel));
    offerWayOut(app, panel, isWanted);
    adopted?.(panel);
  }

  app.shell.currentChanged.connect(() => adopt(app.shell.currentWidget));
  adopt(app.shell.currentWidget);
  return savers;
}
