// Saves a text file at each edit, as ../jupyter/saving.js does a notebook. Jupyter's own autosave
// waits for two minutes. The files are in the browser, so saving at once costs nothing.
while (!window.jupyterapp) await new Promise((go) => setTimeout(go, 50));
const { shell } = window.jupyterapp;
const watched = new WeakSet();

async function saveEachEdit(context) {
  if (!context || context.model.cells || watched.has(context)) return;
  watched.add(context);
  await context.ready;
  let saved = context.model.toString();
  let queue = Promise.resolve();

  async function save() {
    if (context.isDisposed || context.model.toString() === saved) return;
    const text = context.model.toString();
    await context.save();
    saved = text;
  }

  // Jupyter itself reports a save that fails.
  context.model.contentChanged.connect(() => (queue = queue.then(save).catch(() => {})));
}

shell.currentChanged.connect(() => saveEachEdit(shell.currentWidget?.context));
saveEachEdit(shell.currentWidget?.context);
