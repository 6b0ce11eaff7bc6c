// Saves a notebook at each edit. Jupyter's own autosave waits for two minutes.
import { typed, Unsaved } from "./unsaved.js";

const DELAY_MS = 500;
const NO_SERVER_MS = 3000;
const REFUSED_MS = 30_000; // Jupyter shows a dialog for each save that is refused

class NoServer extends Error {}

const codeCells = ({ model }) => [...model.cells].filter(({ type }) => type === "code");

export class Saver {
  constructor(panel, contents, isActive) {
    Object.assign(this, { panel, contents, isActive });
    this.saved = typed(panel);
    this.queue = Promise.resolve();
    this.timer = null;
    this.saving = this.saved; // the text of the latest save, which may not have ended
    this.unsaved = new Unsaved(panel);

    const { signal } = (this.listening = new AbortController());
    panel.context.model.contentChanged.connect(() => this.onChange(), this);
    document.addEventListener("visibilitychange", () => this.saveIn(0), { signal });
    addEventListener("focus", () => this.inTurn(() => this.catchUp()).catch(() => {}), { signal });
    panel.disposed.connect(() => {
      this.listening.abort();
      this.unsaved.forget(); // Jupyter has asked whether to discard the edits
    });
  }

  // Go on from any edits that an earlier visit could not save.
  resume() {
    if (this.isActive()) this.unsaved.restore();
    this.onChange();
  }

  onChange() {
    this.keepCopy();
    this.saveIn(DELAY_MS);
  }

  keepCopy() {
    if (this.panel.isDisposed) return;
    if (this.hasEdits && this.isActive()) this.unsaved.keep([this.saved, this.saving]);
    else this.unsaved.forget();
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
      this.save().catch((error) => {
        this.timer = clearTimeout(this.timer);
        this.saveIn(error instanceof NoServer ? NO_SERVER_MS : REFUSED_MS);
      });
    }, delay);
  }

  // Resolves when every edit so far is in the file.
  save() {
    return this.inTurn(async () => {
      const { context } = this.panel;
      if (this.hasEdits && context.contentsModel.writable) {
        await this.checkServer();
        this.saving = typed(this.panel);
        this.keepCopy();
        await context.save();
        this.saved = this.saving;
        this.keepCopy();
      }
      // Jupyter asks before it closes a "dirty" notebook. That is right while an edit is unsaved.
      if (this.hasEdits) context.model.dirty = true;
      this.onSaved?.();
    });
  }

  // Jupyter says by itself that the server has gone. A dialog for each edit would add nothing.
  async checkServer() {
    try {
      await this.contents.get(this.panel.context.path, { content: false });
    } catch (error) {
      if (error instanceof TypeError) throw new NoServer("Jupyter's server does not answer.");
    }
  }

  // The same notebook may be open in two tabs. With no edit of its own, this one takes the other's.
  async catchUp() {
    const { context } = this.panel;
    const { last_modified } = await this.contents.get(context.path, { content: false });
    if (this.hasEdits || last_modified === context.contentsModel.last_modified) return;
    const ran = new Map(codeCells(this.panel).map((cell) => [cell.id, cell.toJSON()]));
    await context.revert();
    this.saved = this.saving = typed(this.panel);
    this.keepCopy();
    // The file's outputs are those of the other tab's Python, and its live views would be dead here.
    for (const cell of codeCells(this.panel)) {
      const here = ran.get(cell.id);
      if (here?.source !== cell.sharedModel.getSource() || !here.outputs.length) continue;
      cell.trusted = Boolean(here.metadata.trusted);
      cell.outputs.fromJSON(here.outputs);
      cell.executionCount = here.execution_count;
    }
  }
}
