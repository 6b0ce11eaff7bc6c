// Saves a text file at each edit, as ../jupyter/saving.js does a notebook. Jupyter's own autosave
// waits for two minutes. The files are in the browser, so saving at once costs nothing.
import { started } from "./app.js";
import { exists, hasChangedElsewhere } from "./files.js";
import { Notice } from "./notice.js";

const { shell, serviceManager } = await started;
const { contents } = serviceManager;
const watched = new WeakSet();

async function saveEachEdit(editor) {
  const context = editor?.context;
  if (!context || context.model.cells || watched.has(context)) return;
  watched.add(context);
  await context.ready;
  let saved = context.model.toString();
  let queue = Promise.resolve();
  const hasEdits = () => context.model.toString() !== saved;
  // Jupyter itself reports a save that fails.
  const inTurn = (job) => (queue = queue.then(() => !context.isDisposed && job()).catch(() => {}));

  async function save() {
    if (!hasEdits()) return;
    const text = context.model.toString();
    await context.save();
    saved = text;
  }

  // The same file may be open in two tabs.
  async function catchUp() {
    const hasChanged = await hasChangedElsewhere(contents, context);
    if (!hasChanged || hasEdits()) return;
    await context.revert();
    saved = context.model.toString();
  }

  // Jupyter's save would open a dialog, in which the next key overwrites the other tab's text.
  const notice = new Notice(editor, "hmm-two-versions", { OK: () => notice.hide() });
  context._raiseConflict = async (_, ours) => {
    const copy = await keepCopy(context.path);
    notice.show(`This file was also changed in another tab. That version is kept as ${copy}.`);
    return contents.save(context.path, ours);
  };

  context.model.contentChanged.connect(() => inTurn(save));
  addEventListener("focus", () => inTurn(catchUp));
}

// Under the name that loading a zip would give it. Resolves to that name.
async function keepCopy(path) {
  const { type, format, content } = await contents.get(path, { content: true, format: "text" });
  for (let number = 1; ; number++) {
    const copy = path.replace(/(\.[^./]*)?$/, (ending) => ` (yours ${number})${ending}`);
    if (await exists(contents, copy)) continue;
    await contents.save(copy, { type, format, content });
    return copy;
  }
}

shell.currentChanged.connect(() => saveEachEdit(shell.currentWidget));
saveEachEdit(shell.currentWidget);
