// Says how to get out of a cell that does not end.
const PATIENCE_MS = 10_000;
const HTML = `
  <link rel="stylesheet" href="${new URL("stuck.css", import.meta.url)}">
  <span>Python has been busy for more than ${PATIENCE_MS / 1000} seconds. You can wait, or press Stop.
    If that does not help, restart Python. Your code and your answers are kept.</span>
  <button data-does="stop">Stop</button>
  <button data-does="restart">Restart Python</button>
  <button data-does="wait">Wait</button>`;

export function offerWayOut(app, panel, isWanted) {
  const { sessionContext } = panel;
  const note = Object.assign(document.createElement("div"), { className: "hmm-stuck", role: "status", innerHTML: HTML });
  let timer = null;

  function show() {
    if (!panel.isDisposed && isWanted() && !sessionContext.pendingInput) panel.node.append(note);
  }

  sessionContext.statusChanged.connect((_, status) => {
    if (status === "busy") {
      timer ??= setTimeout(show, PATIENCE_MS);
    } else {
      timer = clearTimeout(timer);
      note.remove();
    }
  });
  // A page that is loaded while a cell runs hears nothing from Python, but the server knows.
  setTimeout(async () => {
    const { kernels } = app.serviceManager;
    const kernel = sessionContext.session?.kernel;
    if (kernel?.status !== "unknown") return;
    await kernels.refreshRunning();
    const isBusy = [...kernels.running()].some((one) => one.id === kernel.id && one.execution_state === "busy");
    if (isBusy && kernel.status === "unknown") show();
  }, PATIENCE_MS);
  note.addEventListener("click", ({ target }) => {
    if (target.dataset.does === "stop") app.commands.execute("notebook:interrupt-kernel");
    if (target.dataset.does === "restart") sessionContext.restartKernel();
    if (target.dataset.does === "wait") note.remove();
  });
}
