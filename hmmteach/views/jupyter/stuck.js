// Says how to get out of a cell that does not end.
import { Notice } from "./notice.js";

const PATIENCE_MS = 10_000;
const BUSY =
  `Python has been busy for more than ${PATIENCE_MS / 1000} seconds. You can wait, or press Stop. ` +
  "If that does not help, restart Python. Your code and your answers are kept.";

export function offerWayOut(app, panel, isWanted) {
  const { sessionContext } = panel;
  const notice = new Notice(panel, "hmm-stuck", {
    Stop: () => app.commands.execute("notebook:interrupt-kernel"),
    "Restart Python": () => sessionContext.restartKernel(),
    Wait: () => notice.hide(),
  });
  let timer = null;

  function show() {
    if (!panel.isDisposed && isWanted() && !sessionContext.pendingInput) notice.show(BUSY);
  }

  sessionContext.statusChanged.connect((_, status) => {
    if (status === "busy") {
      timer ??= setTimeout(show, PATIENCE_MS);
    } else {
      timer = clearTimeout(timer);
      notice.hide();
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
}
