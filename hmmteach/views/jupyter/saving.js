// Saves a notebook at each edit. Jupyter's own autosave waits for two minutes.
const DELAY_MS = 500;
const RETRY_MS = 30_000; // Jupyter shows a dialog for each save that fails

// The cells' text. Outputs alone are no edit, so that a lesson that was only run can be updated.
export const typed = ({ model }) => JSON.stringify([...model.cells].map((cell) => cell.sharedModel.getSource()));

const codeCells = ({ model }) => [...model.cells].filter(({ type }) => type === "code");

export class Saver {
  constructor(panel, contents, isActive) {
    Object.assign(this, { panel, contents, isActive });
    this.saved = typed(panel);
    this.queue = Promise.resolve();
    this.timer = null;

    const { signal } = (this.listening = new AbortController());
    panel.context.model.contentChanged.connect(() => this.saveIn(DELAY_MS), this);
    document.addEventListener("visibilitychange", () => this.saveIn(0), { signal });
    addEventListener("focus", () => this.inTurn(() => this.catchUp()).catch(() => {}), { signal });
    panel.disposed.connect(() => this.listening.abort());
  }

  get hasEdits() {
    return typed(this.panel) !== this.saved;
  }

  inTurn(job) {
    const result = this.queue.then(() => !this.panel.isDisposed && this.isActive() && job());
    this.queue = result.catch(() => {});
    return result;
  }

  saveIn(delay) {
    if (this.timer && delay > 0) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = null;
      this.save().catch(() => {
        this.timer = clearTimeout(this.timer);
        this.saveIn(RETRY_MS);
      });
    }, delay);
  }

  // Resolves when every edit so far is in the file.
  save() {
    return this.inTurn(async () => {
      const { context } = this.panel;
      const now = typed(this.panel);
      if (now !== this.saved && context.contentsModel.writable) {
        await context.save();
        this.saved = now;
      }
      // Jupyter asks before it closes a "dirty" notebook. That is right while an edit is unsaved.
      if (this.hasEdits) context.model.dirty = true;
      this.onSaved?.();
    });
  }

  // The same notebook may be open in two tabs. With no edit of its own, this one takes the other's.
  async catchUp() {
    const { context } = this.panel;
    const { last_modified } = await this.contents.get(context.path, { content: false });
    if (this.hasEdits || last_modified === context.contentsModel.last_modified) return;
    const ran = new Map(codeCells(this.panel).map((cell) => [cell.id, cell.toJSON()]));
    await context.revert();
    // The file's outputs are those of the other tab's Python, and its live views would be dead here.
    for (const cell of codeCells(this.panel)) {
      const here = ran.get(cell.id);
      if (here?.source !== cell.sharedModel.getSource() || !here.outputs.length) continue;
      cell.trusted = Boolean(here.metadata.trusted);
      cell.outputs.fromJSON(here.outputs);
      cell.executionCount = here.execution_count;
    }
    this.saved = typed(this.panel);
  }
}
